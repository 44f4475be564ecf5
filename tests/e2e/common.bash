# Shared by the end-to-end tests. ctest puts the built programs on PATH.
bats_require_minimum_version 1.5.0

# They compare models bit for bit across ranks and threads, which holds only on the CPU.
export CUDA_VISIBLE_DEVICES=

# need_data NAME: skips the test unless $GROUNDWORK_DATA/NAME exists.
need_data() {
    [ -e "${GROUNDWORK_DATA:-/nonexistent}/$1" ] || skip "\$GROUNDWORK_DATA/$1 is absent"
}

# need_program NAME: skips the test unless NAME is installed.
need_program() {
    command -v "$1" >/dev/null || skip "$1 is not installed"
}

# need_slurm: skips the test unless tests/cluster/with-slurm can run.
need_slurm() {
    PATH=$PATH:/usr/sbin
    for program in sbatch slurmctld slurmd munged; do need_program "$program"; done
    unshare --net --uts --pid --fork --mount-proc true 2>/dev/null || skip "no namespaces"
}
