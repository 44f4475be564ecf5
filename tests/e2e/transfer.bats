# Jobs over several data sets and models: transfer, the choice of a model, and labels in a column.
load common
load runs

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export XDG_CACHE_HOME=$BATS_FILE_TMPDIR/cache
    cat >job.yaml <<'END'
pool: 24
held_out: 12
supervision: 16
device: cpu
ranks: 1
model: {width: 48, height: 32, encoder: "1x1:16 2x2/2:16", slots: 6, slot_hidden: 16, steps: 6, batch: 8}
END
}

# value METRIC: its value in the one line of the results that has it.
value() {
    awk -F, -v metric="$1" '$(NF - 1) == metric { print $NF }' out/results.csv
}

@test "a transfer has its stages and a control, and trains the source model once" {
    cat >>job.yaml <<'END'
transfer:
  to: rendered-2d
  stage: [zero_shot, probe, fine_tune, scratch]
  labels: 16
  probe_steps: 3
  tuning_steps: 4
  target_pool: 24
  target_held_out: 12
END
    groundwork run job.yaml --out out
    status_says out '.kinds.train.total == 4 and .kinds.transfer.total == 1'
    grep -q '^rendered,slotvae,16,0,,,,rendered-2d,zero_shot,h_mean,' out/results.csv
    grep -q ',rendered-2d,probe,accuracy.shape,' out/results.csv
    grep -q ',rendered-2d,fine_tune,accuracy.shape,' out/results.csv

    # The control is the model that the target alone would give.
    groundwork run job.yaml --out alone --set data=rendered-2d --set steps=4 --set stage=zero_shot
    cmp out/models/*scratch*.safetensors alone/models/*.safetensors
    groundwork plan job.yaml --out out --set probe_steps=5 --json | jq -e '.kinds.train.to_run == 1'

    run -2 groundwork plan job.yaml --set 'mapping=["shape=cub -> shape=cube"]'
    [[ $output == *"unknown shape 'cub'; did you mean 'cube'?"* ]]
    groundwork plan job.yaml --out out --set 'mapping=["size=small -> size=large"]' --json |
        jq -e '.tasks.to_run == 1'
}

@test "a job can start from a model file, and notices when that changes" {
    groundwork run job.yaml --out first --set 'seeds=[1,2]'
    cp first/models/*seed1* start.safetensors
    groundwork run job.yaml --out out --set from=start.safetensors
    cp first/models/*seed2* start.safetensors
    groundwork plan job.yaml --out out --set from=start.safetensors --json |
        jq -e '.kinds.train.to_run == 1'
}

@test "auto keeps the candidate that is best on validation images" {
    groundwork run job.yaml --out out --set 'model=[auto,slotvae,global_vae]' --set steps=40 \
        --set 'candidates=[global_vae,slotvae]' --set choose_by=ap.inf
    status_says out '.kinds.train.total == 2'
    best=$(awk -v a="$(value validation.global_vae)" -v b="$(value validation.slotvae)" \
        'BEGIN { print (b > a ? "slotvae" : "global_vae") }')
    [ "$(value "chosen.$best")" = 1 ]
    cmp out/models/*-auto-* out/models/*-"$best"-*
    run -2 groundwork plan job.yaml --set model=auto --set candidates=slotvae --set choose_by=ap.infty
    [[ $output == *"unknown metric to choose by"* ]]
}

@test "labels can come from a column that the reasoners do not see" {
    need_data ham10000
    printf 'data: %s\ntarget: malignant\nfacts: truth\nreasoners: ilp\nrules: [malignant=yes]\n' \
        "$GROUNDWORK_DATA/ham10000" >job.yaml
    groundwork run job.yaml --out out
    [ "$(value f1)" = 1 ]
    grep -q 'dx=' out/rules/*.rule
    run -1 grep -q malignant out/rules/*.rule
}
