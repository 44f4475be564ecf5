#!/usr/bin/env bats
# Backbones against transformers and timm, which GROUNDWORK_PYTHON must have. Nothing is downloaded.
load common

setup() {
    export HF_HUB_OFFLINE=1
}

compare_with_pytorch() {
    [ -n "${GROUNDWORK_PYTHON:-}" ] || skip "\$GROUNDWORK_PYTHON is not set"
    "$GROUNDWORK_PYTHON" -B "$BATS_TEST_DIRNAME/../peers/backbone.py" "$@"
}

@test "small random models give PyTorch's features" {
    compare_with_pytorch
}

@test "the published models give PyTorch's features" {
    local name folder folders=()
    for name in facebook/dinov2-small timm/resnet18.a1_in1k timm/resnet50.a1_in1k microsoft/resnet-50; do
        if folder=$(groundwork fetch "$name"); then
            folders+=("$folder")
        fi
    done
    [ ${#folders[@]} -gt 0 ] || skip "no published model is in the cache"
    compare_with_pytorch "${folders[@]}"
}

@test "fetch says what to do when a model is missing offline" {
    HF_HUB_CACHE=$BATS_TEST_TMPDIR run -2 groundwork fetch facebook/dinov2-small
    [[ $output == *"HF_HUB_OFFLINE is set; run \`groundwork fetch facebook/dinov2-small\`"* ]]
}

@test "fetch names what a folder lacks" {
    echo '{"architecture": "resnet18"}' >"$BATS_TEST_TMPDIR/config.json"
    run -2 groundwork fetch "$BATS_TEST_TMPDIR"
    [[ $output == *"model.safetensors: No such file"* ]]
}
