# groundwork submit: its scripts, and what a real Slurm makes of them.
# shellcheck disable=SC2016 # text that looks like shell is the point
load common
load runs

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cluster=$BATS_TEST_DIRNAME/../cluster
    export XDG_CACHE_HOME=$PWD/cache
}

@test "a script takes its settings from the job file, then from flags, and writes nothing" {
    cat >job.yaml <<'END'
drill: {tasks: 2}
slurm:
  partition: short
  account: lab 7
  time: 1-12:00:00
  nodes: 3
  modules: [gcc/12, "$(reboot)"]
  directives: [--qos=long, --contiguous]
END
    groundwork submit job.yaml --partition gpu --gpus a100:4 --module cuda --dry-run >script
    for line in --partition=gpu '--account="lab 7"' --time=1-12:00:00 --nodes=3 --exclusive \
        --gres=gpu:a100:4 --qos=long --contiguous --signal=B:USR1@60; do
        grep -qxF -- "#SBATCH $line" script
    done
    [ "$(awk '/^module/ { printf "%s ", $3 }' script)" = "gcc/12 '\$(reboot)' cuda " ]
    bash -n script
    [ ! -e runs ]
}

@test "settings that Slurm would misread are refused with their place" {
    printf 'drill: {tasks: 2}\nslurm:\n  time: 2 hours\n' >job.yaml
    run -2 groundwork submit job.yaml --dry-run
    [[ $output == *"job.yaml:3:9: slurm.time: expected"* ]]
    run -2 groundwork submit drill --dry-run --time 1:30
    [[ $output == *"no time to work"* ]]
    run -2 groundwork submit drill --dry-run --account $'lab\nreboot'
    run -2 groundwork submit drill --dry-run --directive=$'--qos=a\nreboot'
    run -2 groundwork submit drill --dry-run --directive=--signal=TERM
    run -2 groundwork submit drill --dry-run --out $'a\nreboot'
    run -2 groundwork submit drill --dry-run --array 4 --nodes 2
    run -2 groundwork submit drill --dry-run --nodes none
    run -2 env PATH=/nonexistent "$(command -v groundwork)" submit drill
    [[ $output == *"no sbatch"* ]]
    [ ! -e runs ]
}

@test "a grid goes on across its own requeue and a forced one, to the results of an unbroken run" {
    need_slurm
    cp "$cluster/tiny.yaml" job.yaml
    echo 'patience: 60' >>job.yaml
    groundwork run job.yaml --out unbroken --set ranks=1
    out='50%j "it'\''s" #$(touch planted)'
    COMMENT='a "b" \ #c $(touch planted)' "$cluster/with-slurm" "$cluster/slurm-cases" requeue "$out" 3>&-
    cmp "$out/results.csv" unbroken/results.csv
    cmp "$out"/models/*.safetensors unbroken/models/*.safetensors
    recorded_once "$out"
    [ "$(grep -c Requeueing "$out/slurm/1.log")" -eq 1 ]
    [ ! -e planted ]
}

@test "the jobs of an array join one run, which outlives the job that began it" {
    need_slurm
    echo 'drill: {tasks: 48, seconds: 1}' >job.yaml
    groundwork run job.yaml --out unbroken --set seconds=0
    "$cluster/with-slurm" "$cluster/slurm-cases" array out 3>&-
    cmp out/results.csv unbroken/results.csv
    recorded_once out
    [ "$(grep -c $'\tsession\t' out/journal)" -eq 2 ]
}
