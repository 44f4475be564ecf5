#!/usr/bin/env bats
# groundwork export and tune. GROUNDWORK_FACTORY names the folder of llamafactory-cli and its python.
# shellcheck disable=SC2016 # text that looks like shell is the point
# shellcheck disable=SC2154 # explained.bash sets $why and $peers
load common
load runs
load explained

setup_file() {
    make_explanation
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
    kill "${started:-}" 2>/dev/null || true
}

@test "an export has the training cases alone, and is the same whatever the others' labels" {
    groundwork export "$why" --out tuning --pixels 4096
    [ "$(jq length tuning/train.json)" -eq 48 ]
    [ "$(find tuning/images -type f | wc -l)" -eq 48 ]
    write_cases | sed -E '/,test,/ { s/,ill$/,WELL/; s/,well$/,ill/; s/WELL$/well/ }' >flipped.csv
    explain_cases flipped.csv flipped
    groundwork export flipped --out twin --pixels 4096
    diff -r --exclude origin.json tuning twin
    run -1 grep -r CLEVR_ tuning
    run -2 groundwork export "$why" --out tuning

    write_cases | sed 's/,train,1/,test,1/; 2s/,test,/,train,/' >resplit.csv
    explain_cases resplit.csv flipped
    run -2 groundwork tune twin
    [[ $output == *"other training cases"* ]]
}

@test "export refuses words that a model would take for an image, and cases without one" {
    write_cases '<image>' >marked.csv
    explain_cases marked.csv marked
    run -2 groundwork export marked --out tuning
    [[ $output == *"holds '<image>'"* ]]
    cp -r "$why" blind
    jq -c '.image = null' "$why/chains.jsonl" >blind/chains.jsonl
    run -2 groundwork export blind --out tuning
    [[ $output == *"has no image"* ]]
    [ ! -e tuning ]
}

@test "the batch script runs tune on a folder of any name" {
    folder='it'\''s $(touch planted) "x"'
    groundwork export "$why" --out "$folder" --pixels 1024
    groundwork submit "$folder" --time 8:00:00 --dry-run >script
    grep -qxF '#SBATCH --gres=gpu:1' script
    mkdir bin
    printf '#!/bin/sh\npwd >"%s/where"\nexit 3\n' "$PWD" >bin/llamafactory-cli
    chmod +x bin/llamafactory-cli
    PATH=$PWD/bin:$PATH SLURM_JOB_ID=1 run -1 bash script
    [[ $output == *"train exited with status 3"* ]]
    [ "$(cat where)" = "$(realpath "$folder")" ]
    [ ! -e planted ]
    run -2 groundwork submit "$folder" --array 2 --dry-run
}

@test "Slurm's warning ends the trainer, and gives the status on which the script requeues" {
    groundwork export "$why" --out tuning --pixels 1024
    mkdir bin
    printf '#!/bin/sh\necho $$ >trainer\nexec sleep 600\n' >bin/llamafactory-cli
    chmod +x bin/llamafactory-cli
    PATH=$PWD/bin:$PATH start tune tuning
    await test -s tuning/trainer
    kill -USR1 "$started"
    finish "$started"
    unset started
    [ "$status" -eq 75 ]
    [ ! -e "/proc/$(cat tuning/trainer)" ]
}

@test "LLaMA-Factory tunes a tiny Qwen3-VL on the export, and the best checkpoint is tested" {
    [ -n "${GROUNDWORK_FACTORY:-}" ] || skip "\$GROUNDWORK_FACTORY is not set"
    export PATH=$PATH:$GROUNDWORK_FACTORY HF_HOME=$PWD/hub HF_HUB_OFFLINE=1 OMP_NUM_THREADS=1
    export CUDA_VISIBLE_DEVICES=''
    "$GROUNDWORK_FACTORY/python" -B "$peers/tiny_qwen.py" qwen
    groundwork export "$why" --out tuning --model qwen --pixels 4096 --set num_train_epochs=2 \
        --set bf16=false
    mkdir -p tuning/adapter/checkpoint-3 # as a kill leaves it
    groundwork tune tuning 2>log || { tail -n 40 log tuning/server.log && false; }
    grep -Eq 'Num examples = 48$' log
    grep -A 3 '^labels:' log | grep -q 'Diagnosis: ill.<|im_end|>'
    metrics_are tuning/val/checkpoint-6 cases=4 unanswered=0
    metrics_are tuning/test cases=20 unanswered=0
    [ "$(cat tuning/test/checkpoint.txt)" = adapter/checkpoint-12 ]

    # With other stored answers the first checkpoint wins, and only its test is left to do.
    jq -cs '.[:4][].text = "Diagnosis: well." | .[]' tuning/answers.jsonl >answers
    mv answers tuning/answers.jsonl
    groundwork tune tuning 2>log
    [ "$(cat tuning/test/checkpoint.txt)" = adapter/checkpoint-6 ]
    [ "$(wc -l <tuning/answers.jsonl)" -eq 48 ]
    echo 'weight_decay: 0.1' >>tuning/lora.yaml
    run -2 groundwork tune tuning
    [[ $output == *"has changed since training began"* ]]
}
