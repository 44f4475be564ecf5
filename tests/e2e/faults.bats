# The short form of tests/cluster/faults: each kind of fault once.
load common

@test "no fault loses, duplicates or changes a result" {
    need_program mpirun
    unshare --net --pid --fork --mount-proc sh -c \
        "ip link add switch type bridge && ip link add type veth && mount -t tmpfs disk '$BATS_TEST_TMPDIR'" \
        2>/dev/null || skip "namespaces, bridges or mounts are not available"
    "$BATS_TEST_DIRNAME/../cluster/faults" 11 1 3>&-
}
