#!/usr/bin/env bats
# One whole training step against the PyTorch twin. GROUNDWORK_PYTHON names an interpreter that has
# torch, numpy and scipy.
load common

setup() {
    [ -n "${GROUNDWORK_PYTHON:-}" ] || skip "\$GROUNDWORK_PYTHON is not set"
    cases=$BATS_TEST_TMPDIR
}

check_step() {
    "$GROUNDWORK_PYTHON" -B "$BATS_TEST_DIRNAME/../peers/check_step.py" "$@"
}

@test "the default, paper and toy networks take the same step as the twin" {
    bench_case --record --set batch=5 "$cases/default"
    bench_case --record --set preset=paper --set width=16 --set height=16 --set slots=4 \
        --set batch=5 "$cases/paper"
    bench_case --record --toys "$cases"
    check_step "$cases"/*/
}

@test "the twin notices a step that differs" {
    bench_case --record --toys "$cases"
    cp "$cases/anchored/before.gradient" "$cases/anchored/after.gradient"
    run -1 check_step --as-on-gpu "$cases/anchored" "$cases/strides"
    [[ $output == *"anchored: gradient of layer0.weight differs"* ]]
    [[ $output == *"strides: agrees"* ]]
}
