# The coordinator and its workers over real sockets, on drill tasks.
# shellcheck disable=SC2154 # start sets $started
load common
load runs

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    printf 'drill: {tasks: 24, seconds: 0.1, feeds: 3, scenes: 2000}\npatience: 2\n' >job.yaml
    groundwork run job.yaml --out unbroken --workers 3 --set seconds=0 --set patience=60
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp "$BATS_FILE_TMPDIR/job.yaml" .
}

teardown() {
    end_processes
}

start_and_await_progress() {
    start run job.yaml --out out --workers 2
    await status_says out '.tasks.done >= 4'
}

has_unbroken_results() {
    cmp out/results.csv "$BATS_FILE_TMPDIR/unbroken/results.csv"
    recorded_once out
}

@test "a finished run is not repeated, and a grown one runs only what is new" {
    groundwork run job.yaml --out out --workers 1 --set seconds=0
    has_unbroken_results
    no_processes
    run -0 groundwork run job.yaml --out out --set seconds=0
    [[ $output == *"Ran 0 tasks and reused 27"* ]]
    groundwork plan job.yaml --out out --set seconds=0 --set tasks=26 --json |
        jq -e '.tasks.to_run == 2 and .tasks.done == 27'
    run -0 groundwork run job.yaml --out out --set seconds=0 --set tasks=26
    [[ $output == *"Ran 2 tasks and reused 27"* ]]
    status_says out '.state == "finished" and .tasks.done == 29'
}

@test "a cache lends its files to another run, and lost files are made again" {
    groundwork run job.yaml --out first --cache cache --set seconds=0
    run -0 groundwork run job.yaml --out out --cache cache --set seconds=0
    [[ $output == *"Ran 24 tasks and reused 3"* ]]
    has_unbroken_results
    rm -r cache
    run -0 groundwork run job.yaml --out out --cache cache --set seconds=0 --set tasks=25
    [[ $output == *"Ran 2 tasks"* ]]
}

@test "a task that keeps failing is reported with its log, and the rest completes" {
    run -1 groundwork run job.yaml --out out --set seconds=0 --set failing=1 --set attempts=2
    [[ $output == *"The log of drill 0"* ]]
    [ "$(wc -l <out/results.csv)" -eq 24 ]
    status_says out '.state == "failed" and .tasks.failed == 1 and .retries == 1'
    run -0 groundwork status out --log "$(groundwork status out --json | jq -r '.failed[0].id[:8]')"
    [ "$(grep -c 'started (drill)' <<<"$output")" -eq 2 ]
}

@test "killed and frozen workers are replaced and their tasks redone" {
    start_and_await_progress
    kill -STOP "$(processes --seat=1)"
    kill -KILL "$(processes --seat=0)"
    finish "$started"
    [ "$status" -eq 0 ]
    has_unbroken_results
    no_processes
}

@test "a killed coordinator leaves no process, and the run resumes past a torn journal" {
    start_and_await_progress
    kill -KILL "$started"
    finish "$started"
    await no_processes
    status_says out '.state == "dead" and .tasks.done >= 4'
    printf '0123abcd\tdone\t0' >>out/journal
    groundwork run job.yaml --out out --workers 4
    has_unbroken_results
}

@test "a stop signal and Ctrl-C each have their exit status" {
    start_and_await_progress
    kill -USR1 "$started"
    finish "$started"
    [ "$status" -eq 75 ]
    no_processes
    status_says out '.state == "stopped" and .retries == 0'
    start run job.yaml --out out --workers 1
    await status_says out '.workers == 1'
    kill -INT "$started"
    finish "$started"
    [ "$status" -eq 130 ]
    no_processes
}

@test "a live run is private, has one coordinator, and takes workers that join" {
    start run job.yaml --out out --workers 0
    await test -e out/contact.json
    [ "$(stat -c %a out/contact.json)" = 600 ]
    [[ $(listeners) =~ ^127\.0\.0\.1:[0-9]+$ ]]
    run -2 groundwork run job.yaml --out out
    [[ $output == *"another coordinator"* ]]

    mkdir other
    jq '.protocol = 99' out/contact.json >other/contact.json
    run -2 groundwork worker --join other
    [[ $output == *"protocol version 99"* ]]

    groundwork worker --join out --workers 6
    groundwork status out --watch --json | tail -1 | jq -e '.state == "finished"'
    has_unbroken_results
    groundwork worker --join out
}

@test "workers start through mpirun from a host file" {
    need_program mpirun
    need_isolation
    echo 'localhost slots=2' >hosts
    isolated groundwork run job.yaml --out out --hostfile hosts --set seconds=0
    has_unbroken_results
    no_processes
}

@test "a folder with someone's results is left alone, and bad calls exit with 2" {
    mkdir out
    echo precious >out/results.csv
    run -2 groundwork run job.yaml --out out
    [ "$(cat out/results.csv)" = precious ]
    run -2 groundwork run job.yaml --out new --set patiense=3
    [[ $output == *"did you mean 'patience'?"* ]]
    [ ! -e new ]
    run -2 groundwork run dril
    run -2 groundwork status out
    run -1 groundwork worker --join out --wait 0
}
