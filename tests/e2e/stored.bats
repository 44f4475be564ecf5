# What a release has stored opens, whole, in every later one. tests/stored/make made the folder.
load common

setup() {
    stored=$BATS_TEST_DIRNAME/../stored/format1
    cd "$BATS_TEST_TMPDIR" || return
    export XDG_CACHE_HOME=$PWD/cache
    cp -a "$stored/run" "$stored/job.yaml" .
}

# same_numbers FILE FILE: two files of JSON lines agree, but for how processors round.
same_numbers() {
    # shellcheck disable=SC2016 # the variables are jq's
    jq -en --slurpfile old "$1" --slurpfile new "$2" '
        ($old | map(.objects | length)) == ($new | map(.objects | length)) and
        all($old | paths(numbers); . as $at | ($old | getpath($at)) - ($new | getpath($at)) | fabs < 0.15) and
        all($old | paths(numbers) | select(index("probabilities")); . as $at |
            ($old | getpath($at)) - ($new | getpath($at)) | fabs < 0.002)'
}

# same_algorithms FOLDER: the copy of a stored run was resumed by the versions that began it.
same_algorithms() {
    [ "$(jq '.build | sub("^[^ ]*"; "")' "$1/run.json" "$stored/$1/run.json" | uniq | wc -l)" = 1 ]
}

@test "status finds every task of a stored run done" {
    [ "$(groundwork status run --json | jq -c '[.state, .tasks.done, .tasks.total]')" = \
        "[\"finished\",$(wc -l <run/tasks.jsonl),$(wc -l <run/tasks.jsonl)]" ]
    groundwork status run --log "$(jq -r 'select(.kind == "train").id' run/tasks.jsonl)" | grep -q loss
}

@test "a stored model sees what it saw" {
    groundwork synth clevr --count 2 --seed 5 --out scenes
    groundwork perceive run/models/*.safetensors scenes/images --doubtful >facts.jsonl
    same_numbers "$stored/facts.jsonl" facts.jsonl
}

@test "stored rules of every reasoner still judge" {
    echo '{"image": "red", "objects": [{"color": "red", "shape": "cube", "size": "large", "material": "metal"}]}
          {"image": "blue", "objects": [{"color": "blue", "shape": "cube", "size": "large", "material": "metal"}]}' >facts.jsonl
    for reasoner in ilp tree bayes; do
        [ "$(groundwork apply run/rules/*-"$reasoner"-*.json facts.jsonl | cut -f2 | xargs)" = "yes no" ]
    done
}

@test "a stored explainer explains new cases and takes corrections" {
    cp -a "$stored/why" .
    printf '%s\n' id,size,colour a,large,red b,large,blue >new.csv
    [ "$(groundwork explain --using why new.csv | jq -r .prediction | xargs)" = "yes no" ]
    [ "$(groundwork correct why 3 colour=blue --json | jq -r '.before.prediction, .after.prediction' | xargs)" = "yes no" ]
    groundwork report why --out page.html
    grep -q 'Diagnosis' page.html
}

@test "a stored run is reported with its scores, rules and pictures" {
    groundwork report run --out page.html
    for text in 'there is a red object' 'data:image' '<svg' \
        "$(awk -F, '$(NF - 1) == "accuracy.presence" { printf "%.3f", $NF }' run/results.csv)"; do
        grep -qF "$text" page.html
    done
}

@test "a stored run is resumed and grown, and loses nothing" {
    groundwork run run/job.json --out run --workers 1 --set 'reasoners=[ilp,tree,bayes,nscl]'
    cmp -n "$(wc -c <"$stored/run/journal")" "$stored/run/journal" run/journal
    (cd "$stored" && find run/store -type f -exec sha256sum {} +) | sha256sum --check --quiet
    grep -q ',nscl,' run/results.csv
    # Once an algorithm's version has risen, its tasks are new ones. Until then all are reused,
    # so a new setting must leave the ids of tasks that do not use it as they were.
    if same_algorithms run; then
        [ "$(groundwork status run --json | jq .ran)" = 1 ]
        run -1 grep -vxFf run/results.csv "$stored/run/results.csv"
    fi
}

@test "a stored run that was stopped in training goes on from its checkpoint" {
    cp -a "$stored/stopped" .
    groundwork run stopped/job.json --out stopped --workers 1
    grep -q accuracy.presence stopped/results.csv
    if same_algorithms stopped; then
        [ -z "$(ls stopped/store/checkpoints)" ]
        # That run would also end well if it ignored the file. This one shows that it is read.
        cp -a "$stored/stopped" damaged
        truncate --size 100 damaged/store/checkpoints/*
        run -1 groundwork run damaged/job.json --out damaged --workers 1
        [[ $output == *store/checkpoints/* ]]
    fi
}
