# `init` writes a job that runs, and overwrites nothing.
load common

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    groundwork synth clevr --count 60 --out scenes
    mkdir clinic
    cp scenes/images/train/*.png clinic
    (cd clinic && printf '%s\n' *.png) | awk 'BEGIN { print "image,border,width,referred,rare" }
        { print $0 "," (NR % 3 ? "smooth" : "ragged") "," NR ".5," (NR % 3 ? "no" : "yes") "," (NR == 1 ? "yes" : "no") }' >clinic/labels.csv
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export XDG_CACHE_HOME=$PWD/cache HF_HUB_OFFLINE=1
    cp -r "$BATS_FILE_TMPDIR/clinic" .
}

@test "from a table to the rule behind a column" {
    groundwork init clinic --target referred --model slotvae
    grep -qx 'data: ./clinic' clinic.yaml
    grep -qx 'target: referred' clinic.yaml
    groundwork plan clinic.yaml --set scale=full
    groundwork run clinic.yaml --set facts=truth --workers 1
    grep -q ',referred_yes,ilp,truth,.*,f1,1$' runs/clinic/results.csv
    grep -q ',ilp,.*border' runs/clinic/rules.csv
}

@test "a job on objects trains and reasons" {
    groundwork init "$BATS_FILE_TMPDIR/scenes"
    grep -q ': exists ' scenes.yaml
    groundwork run scenes.yaml --workers 1 --set folds=1 --set steps=4 --set width=48 --set height=32 --set reasoners=tree
    grep -q ',tree,predicted,' runs/scenes/results.csv
}

@test "a numeric target is cut at its median" {
    groundwork init clinic --target width --out - | grep -qx '  width_high: width>30.5'
}

@test "nothing is overwritten, not even through a link" {
    echo kept >clinic.yaml
    run -2 groundwork init clinic
    [[ $output == *'clinic.yaml exists'* ]]
    [ "$(cat clinic.yaml)" = kept ]
    ln -s elsewhere link.yaml
    run -2 groundwork init clinic --out link.yaml
    [ ! -e elsewhere ]
    run -2 groundwork init clinic --out clinic/groundwork.yaml
}

@test "what could not run is refused, and leaves no file" {
    run -2 groundwork init clinic --target refered
    [[ $output == *"did you mean 'referred'?"* ]]
    run -2 groundwork init clinic --target rare
    [[ $output == *'rare=yes: '* ]]
    run -2 groundwork init missing
    mkdir empty
    run -2 groundwork init empty
    [ -z "$(find . -name '*.yaml')" ]
}

@test "odd names stay text" {
    folder=$'a: #b\n"c\\ [é'
    mv clinic "$folder"
    sed -i '1s/referred/"sent ""on"": #1"/; s/ragged/* {x}: \xe2\x80\xa8y/' "$folder/labels.csv"
    groundwork init "$folder" --target 'sent "on": #1' --out odd.yaml
    groundwork run odd.yaml --set facts=truth --set reasoners=ilp --workers 1
    grep -q ',f1,1$' runs/odd/results.csv
}

@test "a folder called rendered is not taken for rendered data" {
    mv clinic rendered
    groundwork init rendered --target referred --model slotvae
    groundwork plan rendered.yaml
}
