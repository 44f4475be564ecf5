# A small explanation with images, for the tests of what is built on one.
# shellcheck disable=SC2034 # the tests read $why and $peers
why=$BATS_FILE_TMPDIR/why
peers=$BATS_TEST_DIRNAME/../peers

# write_cases [RASH]: 48 training, 4 validation and 20 test cases. Those with a rash are ill, which
# is every fourth. RASH renames that column.
write_cases() {
    local number=0 image
    echo "image,split,${1:-rash},spots,label"
    for image in "$BATS_FILE_TMPDIR"/scenes/images/train/*.png; do
        local splits=(train val test) rashes=(1 0 0 0) labels=(ill well well well) spots=(few many absent)
        printf '%s,%s,%d,%s,%s\n' "$image" \
            "${splits[(number >= 48) + (number >= 52)]}" "${rashes[number % 4]}" \
            "${spots[number % 3]}" "${labels[number % 4]}"
        number=$((number + 1))
    done
}

# explain_cases TABLE FOLDER
explain_cases() {
    cp "$1" "$BATS_FILE_TMPDIR/table.csv" # beside its images
    groundwork explain "$BATS_FILE_TMPDIR/table.csv" --vision none \
        --set positive=ill --out "$2" >/dev/null
}

make_explanation() {
    export XDG_CACHE_HOME=$BATS_FILE_TMPDIR/cache
    groundwork synth clevr --count 72 --seed 1 --out "$BATS_FILE_TMPDIR/scenes"
    write_cases rash >"$BATS_FILE_TMPDIR/cases.csv"
    explain_cases "$BATS_FILE_TMPDIR/cases.csv" "$why"
}

# metrics_are FOLDER NAME=VALUE...
metrics_are() {
    local pair
    for pair in "${@:2}"; do
        cut -d , -f 4,5 "$1/metrics.csv" | grep -qxF "${pair/=/,}" || {
            echo "expected $pair in:" && cat "$1/metrics.csv" && return 1
        }
    done
}
