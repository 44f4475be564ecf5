# Helpers for tests that run jobs, each in its test's own folder.
# shellcheck disable=SC2034 # the tests read $started and $status

# await COMMAND...: repeats the command until it succeeds, for up to a minute.
await() {
    local deadline=$((SECONDS + 60))
    until "$@" >/dev/null 2>&1; do
        [ "$SECONDS" -lt "$deadline" ] || return 1
        sleep 0.05
    done
}

# start ARGUMENT...: runs groundwork in the background, with its id in $started.
start() {
    groundwork "$@" >>started.log 2>&1 3>&- &
    started=$!
}

# finish ID: waits for a background command and puts its exit status in $status.
finish() {
    status=0
    wait "$1" || status=$?
}

# processes PATTERN: the ids of the matching processes that were started from this test's folder.
processes() {
    local id
    for id in $(pgrep -f -- "$1"); do
        [ "$(readlink "/proc/$id/cwd")" != "$PWD" ] || echo "$id"
    done
}

no_processes() {
    [ -z "$(processes groundwork)" ]
}

end_processes() {
    processes groundwork | xargs -r kill -KILL 2>/dev/null || true
}

# status_says FOLDER FILTER: whether a jq filter holds of `groundwork status --json`.
status_says() {
    [ "$(groundwork status "$1" --json | jq "$2")" = true ]
}

# recorded_once FOLDER: no task is in the journal as done twice.
recorded_once() {
    [ -z "$(awk -F '\t' '$2 == "done" { print $3 }' "$1/journal" | sort | uniq -d)" ]
}

# listeners: the addresses on which this test's processes listen.
listeners() {
    local id
    for id in $(processes groundwork); do
        ss -Hltnp | awk -v owner="pid=$id," 'index($0, owner) { print $4 }'
    done
}

# isolated COMMAND...: runs it in a network of its own, where listening on every address is harmless.
isolated() {
    # shellcheck disable=SC2016 # the inner shell expands it
    OMPI_MCA_plm=isolated unshare --net sh -c 'ip link set lo up && exec "$@"' - "$@"
}

need_isolation() {
    isolated true 2>/dev/null || skip "network namespaces are not available"
}
