#!/usr/bin/env bats
# Files written by other programs, and the real releases.
load common

compare_with_python() {
    [ -x "${GROUNDWORK_PYTHON-}" ] || skip "\$GROUNDWORK_PYTHON is not set"
    XDG_CACHE_HOME=$BATS_TEST_TMPDIR "$GROUNDWORK_PYTHON" \
        "$BATS_TEST_DIRNAME/../peers/check_readers.py" "$1" "$BATS_TEST_TMPDIR"
}

@test "npz files read as NumPy wrote them" {
    compare_with_python npz
}

@test "HDF5 files read as h5py wrote them" {
    compare_with_python hdf5
}

@test "photographs are turned as Pillow turns them" {
    compare_with_python exif
}

@test "a contact sheet overwrites nothing" {
    echo kept >"$BATS_TEST_TMPDIR/sheet.png"
    run -2 groundwork inspect rendered:1 --sheet "$BATS_TEST_TMPDIR/sheet.png"
    [ "$(cat "$BATS_TEST_TMPDIR/sheet.png")" = kept ]
}

@test "stand-ins say that they are" {
    for style in 2d textured shapes3d; do
        run -0 groundwork inspect "rendered-$style:5"
        [[ ${lines[0]} == *"rendered stand-in for"* ]]
    done
}

@test "the melanoma set is for testing only" {
    need_data melanoma
    run -0 groundwork inspect "$GROUNDWORK_DATA/melanoma"
    [[ $output == *"test       1000 annotated"*"malignant"* ]]
}

@test "real CLEVR-Hans has its classes" {
    need_data clevr-hans3
    run -0 groundwork inspect "$GROUNDWORK_DATA/clevr-hans3"
    [[ $output == *"layout     CLEVR-Hans"*"class "*"(image) 0 "*", 1 "*", 2 "* ]]
}

@test "real dSprites has three shapes" {
    need_data dsprites/dsprites_downsampled.npz
    run -0 groundwork inspect "$GROUNDWORK_DATA/dsprites/dsprites_downsampled.npz"
    [[ $output == *"square 15360, ellipse 15360, heart 15360"* ]]
}
