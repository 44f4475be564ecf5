# `doctor` on a sound installation, and on ones with a part broken.
load common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir bin tmp
    echo 'leak:libswipl' >leaks
    export XDG_CACHE_HOME=$PWD/cache TMPDIR=$PWD/tmp
    export LSAN_OPTIONS=suppressions=$PWD/leaks:print_suppressions=0
}

# fake NAME SCRIPT: puts a program first on the PATH.
fake() {
    printf '#!/bin/sh\n%s\n' "$2" >"bin/$1"
    chmod +x "bin/$1"
    PATH=$PWD/bin:$PATH
}

# The program without its modules.
copy_program() {
    cp "$(command -v groundwork)" bin
}

@test "a sound installation passes, and nothing is left behind" {
    run -0 groundwork doctor cpu blas zeromq mpi modules cache
    [ "$(grep -c '^[a-z]* *ok ' <<<"$output")" = 6 ]
    [ -z "$(find tmp cache/groundwork -mindepth 1)" ]
}

@test "Prolog is really run" {
    need_program swipl
    groundwork doctor prolog | grep -q '^prolog  *ok '
}

@test "a broken mpirun is shown with its words and a remedy, and the other checks go on" {
    fake mpirun 'echo "cannot open libmpi" >&2; exit 127'
    run -1 groundwork doctor mpi cache
    [[ $output == mpi*FAULT*'cannot open libmpi'*'to do'*'ranks=1'*cache*ok* ]]
}

@test "a missing or damaged module is found" {
    copy_program
    run -1 bin/groundwork doctor zeromq
    [[ $output == *FAULT*libgroundwork-zeromq.so* ]]
    run -1 bin/groundwork doctor prolog
    [[ $output == prolog*absent* ]]
    echo damaged >bin/libgroundwork-npz.so
    run -1 bin/groundwork doctor modules
    [[ $output == *FAULT*libgroundwork-npz.so* ]]
}

@test "kernels that the processor lacks and a cache that cannot be made are faults" {
    touch cache
    GROUNDWORK_ISA=abacus run -1 groundwork doctor cpu cache
    [[ $output == cpu*FAULT*abacus*cache*FAULT*XDG_CACHE_HOME*'2 of the checks'* ]]
}

@test "Slurm that hangs, refuses or lacks pmix is a fault" {
    fake srun 'echo none; echo pmi2'
    fake sbatch 'exec sleep 600'
    run -1 groundwork doctor slurm --timeout 1
    [[ $output == *'had not finished after 1 s'* ]]
    fake sbatch 'echo "Invalid account" >&2; exit 1'
    run -1 groundwork doctor slurm
    [[ $output == *'Invalid account'*SBATCH_ACCOUNT* ]]
    fake sbatch 'exit 0'
    run -1 groundwork doctor slurm
    [[ $output == *'does not offer pmix'* ]]
    SLURM_MPI_TYPE=pmi2 groundwork doctor slurm
}

@test "a real Slurm passes, and is given no job" {
    need_slurm
    run -0 "$BATS_TEST_DIRNAME/../cluster/with-slurm" sh -c 'groundwork doctor slurm && squeue --noheader --states=all' 3>&-
    [[ $output == slurm*ok*pmix ]]
}
