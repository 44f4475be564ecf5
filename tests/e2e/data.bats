#!/usr/bin/env bats
# The commands synth and inspect.
load common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    groundwork synth clevr --count 6 --val 2 --seed 3 --out data
}

# refused TEXT ARGUMENT...: groundwork exits with status 2 and says TEXT.
refused() {
    run -2 groundwork "${@:2}"
    [[ $output == *"$1"* ]]
}

@test "inspect describes what synth wrote" {
    run -0 groundwork inspect data --decode
    [[ $output == *"8, the first of 480x320"*"train      6 annotated"*"val        2 annotated"* ]]
    [[ $output == *"shape "*" cube "*"left, right, front, behind"* ]]
}

@test "a seed gives the same files on one core, and another seed others" {
    taskset -c "$(taskset -cp $$ | grep -o '[0-9]*$')" \
        groundwork synth clevr --count 6 --val 2 --seed 3 --out again
    diff -r data again
    groundwork synth clevr --count 1 --seed 4 --out other
    run -1 cmp -s {data,other}/images/train/CLEVR_train_000000.png
}

@test "synth overwrites nothing" {
    cp -r data copy
    refused "data: is not empty" synth clevr --count 1 --out data
    diff -r data copy
}

@test "wrong calls are explained" {
    refused "did you mean 'clevr'" synth clever --out new
    refused "--out DIR" synth clevr
    refused "--count must be a whole number" synth clevr --count 0 --out new
    refused "rendered:COUNT" inspect rendered:many
    refused "nowhere: No such file" inspect nowhere
    mkdir empty
    refused "not a data set in a known layout" inspect empty
    [ ! -e new ]
}

@test "a missing or truncated image is named" {
    truncate -s -100 data/images/val/CLEVR_val_000001.png
    refused "CLEVR_val_000001.png: cannot decode PNG: the file is truncated" inspect data
    rm data/images/train/CLEVR_train_000004.png
    refused "CLEVR_train_000004.png: No such file" inspect data
}

@test "a missing or truncated scene file is named" {
    truncate -s -100 data/scenes/CLEVR_val_scenes.json
    refused "CLEVR_val_scenes.json:3:" inspect data
    [[ $output == *"scene 2: the file is truncated" ]]
    rm data/scenes/CLEVR_train_scenes.json
    refused "CLEVR_train_scenes.json: No such file" inspect data
}

@test "--decode finds damage inside an image" {
    printf damage | dd of=data/images/train/CLEVR_train_000002.png bs=1 seek=5000 conv=notrunc
    refused "CLEVR_train_000002.png: cannot decode PNG" inspect data --decode
}

@test "images without scenes, and scenes without images, are counted" {
    cp data/images/train/{CLEVR_train_000000,extra}.png
    run -0 groundwork inspect data
    [[ $output == *"6 annotated, 1 without annotations"* ]]
    rm -r data/images
    run -0 groundwork inspect data
    [[ $output == *"annotations only"*"6 annotated"* ]]
}

@test "the real release is recognised" {
    need_data clevr
    run -0 groundwork inspect "$GROUNDWORK_DATA/clevr" --decode
    [[ $output == *"layout     CLEVR"*"of 480x320"*"from 3 to 10 a scene"* ]]
}
