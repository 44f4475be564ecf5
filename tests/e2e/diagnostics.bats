#!/usr/bin/env bats
# What a run stores beside its scores, and what perceive exports and draws. GROUNDWORK_PYTHON names
# an interpreter that has numpy, and for one test umap-learn.
load common

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    export XDG_CACHE_HOME=$BATS_FILE_TMPDIR/cache
    cat >job.yaml <<'END'
pool: 48
held_out: 12
train_size: 40
test_size: 20
supervision: 48
device: cpu
ranks: 1
model: {width: 96, height: 64, encoder: "1x1:16 2x2/2:16", slots: 8, slot_hidden: 16, steps: 150, batch: 8}
rules: {red: exists red sphere}
reasoners: [ilp, tree, bayes, nscl]
END
    groundwork run job.yaml --out first --workers 2
    groundwork synth clevr --count 3 --out shapes
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    first=$BATS_FILE_TMPDIR/first
    images=$BATS_FILE_TMPDIR/shapes/images/train
    model=$(echo "$first"/models/*.safetensors)
    cp "$BATS_FILE_TMPDIR/job.yaml" .
}

peer() {
    [ -n "${GROUNDWORK_PYTHON:-}" ] || skip "\$GROUNDWORK_PYTHON is not set"
    "$GROUNDWORK_PYTHON" -B "$BATS_TEST_DIRNAME/../peers/$1" "${@:2}"
}

# Rendered images with made-up concepts of the whole image, one of them under an unsafe name.
write_table() {
    local file number=0
    groundwork synth clevr --count 24 --out made
    mv made/images/train data
    echo 'image,../odd name,level' >labels.csv
    for file in data/*.png; do
        echo "${file#data/},kind$((number % 2)),$((number++)).5" >>labels.csv
    done
    mv labels.csv data
}

@test "a run keeps losses, maps, a gallery, confusions and the cost of each concept" {
    cd "$first"/diagnostics/*/
    jq -e '[.maps[].name] == ["shape", "color", "size", "material"]
        and (.gallery | length >= 8 and (map(.mistakes) | . == (sort | reverse)))' diagnostics.json
    jq -r '.gallery[] | .picture, .slots, .reconstruction' diagnostics.json | xargs ls
    [ "$(head -1 losses.csv)" = step,loss,image,kl,concepts,position,presence,heat ]
    [ "$(cut -d, -f1 losses.csv | xargs)" = "step 20 40 60 80 100 120 140 150" ]
    cut -f5 "$first/journal" | jq -es 'map(.concepts // empty)[0] | map(.confusion | length) == [3, 8, 2, 2, 2]'
    [ "$(grep -c ',predicted,40,swapped_f1\.' "$first/results.csv")" -eq $((4 * 6)) ]
    run -1 grep ',truth,40,swapped_f1' "$first/results.csv"
}

@test "diagnostics are the same in another run, and a cache lends them" {
    groundwork run job.yaml --out again --workers 1 --set 'rules=[]' --cache shared
    diff -r "$first"/diagnostics/*/ again/diagnostics/*/
    [ "$(jq -r .cache again/run.json)" = "$(pwd -P)/shared" ]
    groundwork run job.yaml --out lent --set 'rules=[]' --cache shared
    run -1 grep -r 'started (diagnose)' lent/logs
    diff -r "$first"/diagnostics/*/ lent/diagnostics/*/
}

@test "whole-image concepts have them too, over all folds, and NumPy finds the scores in them" {
    write_table
    groundwork run job.yaml --out out --set data=data --set 'rules=[]' --set folds=2 --set pool=0 \
        --set held_out=0 --set supervision=100% --set steps=10 --set model=global_vae
    jq -e '.losses == ["losses-1.csv", "losses-2.csv"] and (.images | unique | length) == 24
        and (.maps | length) == 2 and (.gallery[0] | .objects == [] and .slots == null
        and .reconstruction and any(.facts[]; .wrong))' out/diagnostics/*/diagnostics.json
    peer check_arrays.py run out/diagnostics/*/ out/results.csv
}

@test "perceive --npy holds what perceive prints, with any number of threads" {
    groundwork perceive "$model" "$images" --doubtful >plain.jsonl
    groundwork perceive "$model" "$images" --doubtful --npy one --umap --threads 1 >facts.jsonl
    groundwork perceive "$model" "$images" --doubtful --npy three --umap --threads 3
    cmp plain.jsonl facts.jsonl
    diff -r one three
    peer check_arrays.py perceive one facts.jsonl
}

@test "perceive --npy replaces its own export and nothing else" {
    groundwork perceive "$model" "$images" --npy out --umap
    cp -r out before
    echo broken >broken.png
    run -2 groundwork perceive "$model" "$images" broken.png --npy out
    diff -r before out
    groundwork perceive "$model" "$images" --npy out
    [ -e out/color.latent.npy ]
    [ ! -e out/color.umap.npy ]
    echo mine >out/color.umap.npy
    run -2 groundwork perceive "$model" "$images" --npy out --umap
    [[ $output == *"holds color.umap.npy"* ]]
    [ "$(cat out/color.umap.npy)" = mine ]
    run -2 groundwork perceive "$model" "$images" --umap
    [[ $output == *"needs --npy"* ]]
}

@test "perceive --overlay draws a picture for each image, whatever its name" {
    [ -e "$(dirname "$(command -v groundwork)")/libgroundwork-cairo.so" ] || skip "built without Pango"
    # Fontconfig keeps its patterns by offsets, which the leak checker cannot follow.
    echo leak:libfontconfig >leaks
    export LSAN_OPTIONS=suppressions=$PWD/leaks:print_suppressions=0
    mkdir a b
    cp "$images"/*0.png a/x.png
    cp "$images"/*1.png b/x.png
    cp "$images"/*0.png 'b/<b> é.PNG'
    groundwork perceive "$model" a b --doubtful >plain.jsonl
    groundwork perceive "$model" a b --doubtful --overlay a --threads 2 >facts.jsonl
    cmp plain.jsonl facts.jsonl
    cmp a/x.png "$images"/*0.png
    cmp a/x.overlay.png a/_b__é.overlay.png
    run -1 cmp a/x.overlay.png a/x-3.overlay.png
    # The header's width, and a height that has room for the facts under the 640 rows of the image.
    read -r width height < <(od -An -j16 -N8 -tu4 --endian=big a/x.overlay.png)
    [ "$width" -eq 960 ]
    [ "$height" -gt 680 ]
    run -2 groundwork perceive "$model" --overlay a/x.png b/x.png
    [[ $output == *"takes a folder"* ]]
}

@test "UMAP is as trustworthy as umap-learn's" {
    "${GROUNDWORK_PYTHON:-false}" -c 'import importlib.util as u; exit(not u.find_spec("umap"))' ||
        skip "\$GROUNDWORK_PYTHON does not have umap-learn"
    peer embedding.py bench_embedding
}
