# `cache` lists and removes decoded images, and nothing else.
# shellcheck disable=SC2154 # start sets $started
load common
load runs

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export XDG_CACHE_HOME=$PWD/cache
    folder=cache/groundwork
    hash=0123456789abcdef0123456789abcdef
    train=(train rendered:8 --held-out 0 --threads 1 --device cpu --set width=48 --set height=32 --set batch=4)
}

teardown() {
    end_processes
}

@test "an absent cache is empty, and is not made" {
    [[ $(groundwork cache --clear) == 'Removed 0'* ]]
    [ ! -e cache ]
    run -2 groundwork cache missing
}

@test "listing removes nothing, and training after clearing gives the same model" {
    groundwork "${train[@]}" --set steps=2 --out first
    groundwork cache | grep -q 'images at 48x32$'
    [ "$(find "$folder" -type f | wc -l)" = 2 ]
    groundwork cache --clear
    [ -z "$(ls -A "$folder")" ]
    groundwork "${train[@]}" --set steps=2 --out second
    cmp first second
}

@test "only our own plain files are removed" {
    mkdir -p "$folder/$hash-8x8.data" shared/pixels
    echo kept | tee precious "$folder"/{notes.txt,my.data,"$hash-8x8.data/x"} shared/"$hash"-1.block
    ln -s "$PWD/precious" "$folder/$hash-9x9.data"
    find "$folder" | sort >before
    touch "$folder/$hash"-{0.block,1.block.X7AB2Q,"features-$hash-cpu".{data,sum}} shared/pixels/"$hash"-4x4.data
    run -0 groundwork cache --clear
    [[ $output == *'unpacked images'* && $output == *'features, from cpu'* ]]
    find "$folder" | sort | diff before -
    groundwork cache shared --clear
    [ -z "$(ls shared/pixels)" ]
    [ "$(cat precious shared/*.block | xargs)" = 'kept kept' ]
}

@test "age counts from the last use" {
    groundwork "${train[@]}" --set steps=2 --out model
    touch -d '40 days ago' "$folder"/* "$folder/$hash-0.block"
    groundwork "${train[@]}" --set steps=2 --out model
    groundwork cache --clear --older-than 30
    [ ! -e "$folder/$hash-0.block" ]
    [ "$(find "$folder" -type f | wc -l)" = 2 ]
}

@test "what a training is using is kept" {
    start "${train[@]}" --set steps=100000000 --out model
    await grep -q '48x32.data' "/proc/$started/maps"
    groundwork cache --clear | grep -q 'in use, so kept'
    [ "$(find "$folder" -type f | wc -l)" = 2 ]
}
