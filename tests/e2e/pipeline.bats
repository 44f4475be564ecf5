# Whole jobs, from images to results.csv, with real mpirun and a tiny network.
# shellcheck disable=SC2154 # start sets $started
load common
load runs

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    export XDG_CACHE_HOME=$BATS_FILE_TMPDIR/cache
    cat >job.yaml <<'END'
pool: 32
held_out: 10
train_size: 40
test_size: 20
supervision: [8, 16]
seeds: [1]
device: cpu
ranks: 2
model: {width: 48, height: 32, encoder: "1x1:16 2x2/2:16", slots: 6, slot_hidden: 16, steps: 12, batch: 8}
rules:
  red: exists red sphere
  "=metal, twice": exactly 2 metal
reasoners: [ilp, tree]
END
    groundwork run job.yaml --out first --workers 2 >first.txt
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    first=$BATS_FILE_TMPDIR/first
    cp "$BATS_FILE_TMPDIR/job.yaml" .
}

teardown() {
    end_processes
}

# plans COUNT KIND ARGUMENT...: whether so many tasks of a kind would be added to the first run.
plans() {
    [ "$(groundwork plan job.yaml --out "$first" --json "${@:3}" | jq ".kinds.$2.to_run")" -eq "$1" ]
}

start_long_training() {
    long=(run job.yaml --out out --workers 2 --set supervision=8 --set 'rules=[]' --set "steps=$1")
    start "${long[@]}" "${@:2}"
    await grep -rq ', loss' out/logs
}

retry_is_training() {
    # Each attempt logs its first report straight after its command line.
    [ "$(grep -h -A1 ' mpirun --' out/logs/*.log | grep -c ', loss')" -ge 2 ]
}

@test "a run gives tidy results, tables, rules and models" {
    [ "$(head -1 "$first/results.csv")" = dataset,model,supervision,seed,rule,reasoner,facts,train_size,metric,value ]
    grep -qx 'rendered,,,1,red,ilp,truth,40,f1,1' "$first/results.csv"
    grep -q "^rendered,slotvae,16,1,\"'=metal, twice\",tree,predicted,40,rule_f1," "$first/results.csv"
    grep -q '^rendered,slotvae,8,1,,,,,accuracy.color,' "$first/results.csv"
    [ "$(grep -c ',f1,' "$first/results.csv")" -eq 12 ]
    grep -q 'red  *truth  *1/1  there is a red sphere' "$BATS_FILE_TMPDIR/first.txt"
    grep -q 'mpirun .* -n 2 ' "$first"/logs/*.log
    [ "$(cat "$first"/rules/*-red-ilp-truth-*.rule)" = "exists red sphere" ]
    groundwork synth clevr --count 1 --out shapes
    groundwork perceive "$first"/models/*-8-*.safetensors shapes | jq -e .objects
}

@test "results and models do not depend on ranks or workers" {
    groundwork run "$first/job.json" --out out --workers 1 --set ranks=1
    cmp out/results.csv "$first/results.csv"
    cmp out/models/*-16-*.safetensors "$first"/models/*-16-*.safetensors
}

@test "a grown grid runs only what is new, and changed settings or data reuse nothing stale" {
    plans 0 reason
    plans 1 train --set 'supervision=[8,12,16]'
    plans 4 reason --set 'supervision=[8,12,16]'
    plans 0 train --set 'rules=[{cubes: no cube}, red]'
    plans 6 reason --set 'rules=[{cubes: no cube}, red]'
    plans 12 reason --set 'seeds=[2,1]'
    plans 2 train --set 'slots=[6,7]'
    plans 0 train --set 'max_depth=3'
    plans 12 reason --set 'max_depth=3'
    plans 12 reason --set data_seed=1
}

@test "a cache lends models to another run, where a swept setting has its column" {
    run -0 groundwork run job.yaml --out out --cache "$first/store" --set 'features=[bound,flat]'
    run -1 grep -r 'started (train)\|started (perceive)\|started (decode)' out/logs
    [[ $(head -1 out/results.csv) == *,train_size,features,metric,value ]]
    [ "$(grep -c ',flat,f1,' out/results.csv)" -eq 12 ]
}

@test "ranks that are killed, frozen or stopped go on to the model of an unbroken run" {
    start_long_training 1500 --set patience=1 --set attempts=9
    [ -n "$(listeners)" ]
    run -1 grep -v '^127\.0\.0\.1:\|^\[::1\]:' <<<"$(listeners)"
    kill -USR1 "$started"
    finish "$started"
    [ "$status" -eq 75 ]
    no_processes
    [ -n "$(ls out/store/checkpoints)" ]

    rm -r out/logs
    start_long_training 1500 --set patience=1 --set attempts=9
    kill -KILL "$(processes '^[^ ]*groundwork-rank' | tail -1)"
    await retry_is_training
    kill -STOP "$(processes '^[^ ]*groundwork-rank' | tail -1)"
    finish "$started"
    [ "$status" -eq 0 ]
    status_says out '.retries >= 2'
    no_processes

    groundwork "${long[@]}" --out unbroken --set ranks=1
    cmp out/models/*.safetensors unbroken/models/*.safetensors
    diff -r out/diagnostics/*/ unbroken/diagnostics/*/
}

@test "an external reasoner gets each test set alone, on true and on predicted facts" {
    cat >judge <<'END'
[ "$1" = learn ] || jq 'any(.objects[]; .color == "red" and .shape == "sphere")' "$2/test.jsonl"
END
    groundwork run job.yaml --out out --workers 2 --set ranks=1 --set supervision=8 --set attempts=1 \
        --set 'rules=[exists red sphere]' --set reasoners=external --set "command=sh $PWD/judge"
    [ "$(grep -c ',external,.*,rule_f1,1$' out/results.csv)" = 2 ]
    grep -q ',external,predicted,.*,swapped_f1.presence,' out/results.csv
}

@test "a killed coordinator takes its ranks with it" {
    start_long_training 1000000
    kill -KILL "$started"
    await no_processes
}

@test "a model that diverges fails alone" {
    run -1 groundwork run job.yaml --out out --set ranks=1 --set attempts=1 --set supervision=8 \
        --set 'model.rate=[0.003,1e6]' --set 'model.muon_rate=1e6' --set steps=200 \
        --set 'exclude=[]' --set 'include=[{model.rate: 0.003, model.muon_rate: 0.004, steps: 12}]'
    [[ $output == *missing* ]]
    status_says out '.tasks.failed >= 1 and .tasks.blocked > 0 and .kinds.score.done >= 1'
}

@test "a user's own predictions stand in for a model" {
    groundwork synth clevr --count 120 --out shapes
    jq -c '.scenes[] | {image: .image_filename, objects: [.objects[] |
        {shape, color, size, material, x: .pixel_coords[0], y: .pixel_coords[1]}]}' \
        shapes/scenes/CLEVR_train_scenes.json >own.jsonl
    printf 'data: shapes\npredictions: own.jsonl\nfolds: 2\nrules: [exists red metal]\nreasoners: ilp\n' >own.yaml
    groundwork run own.yaml --out out
    grep -qx 'shapes,own.jsonl,,0,,,,,accuracy.color,1' out/results.csv
    [ "$(grep 'predicted,.*,f1,' out/results.csv | cut -d, -f10)" = "$(grep 'truth,.*,f1,' out/results.csv | cut -d, -f10)" ]
    sed -i 1d own.jsonl
    run -2 groundwork plan own.yaml
    [[ $output == *"own.yaml:2:14: "*"no line is about"*"CLEVR_train_000000.png"* ]]
}

@test "mistakes are found with their place before anything runs" {
    sed 's/red sphere/red spere/' job.yaml >bad.yaml
    run -2 groundwork run bad.yaml --out out
    [[ $output == *"bad.yaml:11:8: rule 'red': column 12: unknown word 'spere'"* ]]
    sed 's/width: 48/width: 50/' job.yaml >bad.yaml
    run -2 groundwork run bad.yaml --out out
    [[ $output == *"bad.yaml:9:16: width 50"* ]]
    sed 's/\[8, 16\]/[8, lots]/' job.yaml >bad.yaml
    run -2 groundwork run bad.yaml --out out
    [[ $output == *"bad.yaml:5:18: "* ]]
    GROUNDWORK_DATA=nowhere run -2 groundwork run clevr --out out
    [[ $output == *"is published at"* ]]
    [ ! -e out ]
}

@test "the shipped jobs are sound" {
    for job in quickstart table1 table3; do
        groundwork plan "$job" --set seeds=1 --set supervision=0.1% --set train_size=20 \
            --set test_size=20 --set pool=100 --set held_out=10
    done
}

@test "the CLEVR job runs on real images" {
    need_data clevr
    groundwork run clevr --out out --set device=cpu --set supervision=100% --set folds=2 \
        --set width=48 --set height=32 --set steps=5 --set reasoners=ilp
    grep -q '^clevr,,,1,red_metal,ilp,truth,[0-9]*,f1,1$' out/results.csv
}
