# The README's path: from a folder of images and a table to a rule, a report and a verdict.
load common

# picture COLOUR PATTERN TAG: a PNG of 8 by 8 pixels. The tag after its end makes each file its own.
picture() {
    case $1-$2 in
        red-plain) echo iVBORw0KGgoAAAANSUhEUgAAAAgAAAAICAIAAABLbSncAAAAFUlEQVR42mO8IyfHgA0wMeAAg1MCAOBWAShOAhDlAAAAAElFTkSuQmCC ;;
        red-striped) echo iVBORw0KGgoAAAANSUhEUgAAAAgAAAAICAIAAABLbSncAAAAGElEQVR42mO8IyfHgA0w/v//H7vEoNQBALUmEF0PCQnQAAAAAElFTkSuQmCC ;;
        blue-plain) echo iVBORw0KGgoAAAANSUhEUgAAAAgAAAAICAIAAABLbSncAAAAFUlEQVR42mOUk7vDgA0wMeAAg1MCAN7aASjoNG4BAAAAAElFTkSuQmCC ;;
        blue-striped) echo iVBORw0KGgoAAAANSUhEUgAAAAgAAAAICAIAAABLbSncAAAAGElEQVR42mOUk7vDgA0w/v//H7vEoNQBAK82EF1tSK7MAAAAAElFTkSuQmCC ;;
    esac | base64 -d
    echo "$3"
}

# As a spreadsheet saves it. All 72 rows have the outcomes, and the first 32 the concepts too.
write_clinic() {
    local colours=(red blue) patterns=(plain striped) notes=('' again '' blurred '') i
    mkdir -p clinic/Photos
    printf '\xef\xbb\xbfFile name,Colour,Pattern,Referred,Grade,Notes\r\n'
    for ((i = 0; i < 72; i++)); do
        local colour=${colours[i % 2]} pattern=${patterns[i / 2 % 2]} referred=N grade=low
        picture "$colour" "$pattern" "$i" >"clinic/Photos/$i.PNG"
        [ "$colour" = blue ] || grade=middle
        [ "$colour-$pattern" != red-striped ] || referred=Y grade=high
        ((i < 32)) || colour='' pattern=''
        printf '%s\r\n' "$i.PNG,$colour,$pattern,$referred,$grade,${notes[i % 5]}"
    done
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export HF_HUB_CACHE=${HF_HUB_CACHE:-${HF_HOME:-${XDG_CACHE_HOME:-$HOME/.cache}/huggingface}/hub}
    export XDG_CACHE_HOME=$PWD/cache HF_HUB_OFFLINE=1
    write_clinic >table
    cut -d , -f 1-4,6 table >clinic/labels.csv
    picture red striped new >yes.png
    picture red plain new >no.png
}

small=(--workers 1 --set width=32 --set height=32 --set 'encoder=1x1:16 2x2/2:16' --set steps=60)

@test "three commands give the rule, the report and a verdict" {
    groundwork init clinic --target referred --model slotvae
    run -0 groundwork run clinic.yaml "${small[@]}"
    [[ $output == *'groundwork apply runs/clinic IMAGE'* ]]
    run -1 grep -q notes runs/clinic/results.csv
    for facts in truth predicted; do
        grep -E ",ilp,$facts,[0-9]+,(colour=red and pattern=striped),.*,1," runs/clinic/rules.csv
    done
    grep -q 'colour=red and pattern=striped' runs/clinic/report.html
    mv runs/clinic moved
    rm -r clinic
    run -0 --separate-stderr groundwork apply moved yes.png no.png
    [[ ${lines[0]} == $'yes.png\treferred_yes\tyes\t'[01].???$'\tcolour=red ('*'); pattern=striped ('*')' ]]
    [[ ${lines[1]} == $'no.png\treferred_yes\tno\t0.'*'pattern=plain ('* ]]
    # shellcheck disable=SC2154 # set by run
    [[ $stderr == 'referred_yes: colour=red and pattern=striped  [ilp, F1 1.00 '* ]]
}

@test "the default model gives the right rule and verdicts" {
    groundwork fetch facebook/dinov2-small || skip "facebook/dinov2-small is not in the cache"
    groundwork init clinic --target referred
    groundwork run clinic.yaml --workers 1 --set folds=3 --set width=56 --set height=56
    [ "$(groundwork apply runs/clinic yes.png no.png | cut -f 3 | xargs)" = 'yes no' ]
    for reasoner in ilp tree; do
        grep -E ",$reasoner,predicted,[0-9]+,(colour=red and pattern=striped|pattern=striped and colour=red)," \
            runs/clinic/rules.csv
    done
}

@test "init announces the download and does not make it" {
    HF_HUB_CACHE=$PWD/empty run -0 groundwork init clinic --target referred
    [[ $output == *'facebook/dinov2-small, which its first run downloads'* ]]
}

@test "a target of three classes gets a verdict for each and the likeliest, from the most labels" {
    cut -d , -f 1-3,5 table >clinic/labels.csv
    groundwork init clinic --target grade --model slotvae
    groundwork run clinic.yaml "${small[@]}" --set folds=3 --set 'supervision=[2,100%,3]'
    groundwork apply runs/clinic yes.png --json --reasoner tree >verdicts
    [ "$(wc -l <verdicts)" = 4 ]
    jq -se '.[3] | .concept == "grade" and .likeliest == "high"' verdicts
    run -0 --separate-stderr groundwork apply runs/clinic yes.png no.png
    [[ ${lines[6]} == $'yes.png\tgrade\thigh\t'[01].???$'\tthe likeliest of 3 classes, of which 1 said yes' ]]
    [[ ${lines[7]} == $'no.png\tgrade\tmiddle\t'* ]]
    [ "$(jq -r 'select(.verdict) | .rule' verdicts)" = grade_high ]
    groundwork apply runs/clinic yes.png --json |
        jq -se '.[0].concepts | .colour.value == "red" and .pattern.value == "striped"'
}

@test "a rare outcome needs no positives in every fold" {
    awk -F , -v OFS=, 'NR > 29 { $4 = "N" } { print }' clinic/labels.csv | head -33 >rare
    mv rare clinic/labels.csv
    printf '%s\n' 'data: clinic' 'target: referred' 'rules: [referred=yes]' 'facts: truth' \
        'overlap: true' 'folds: 6' 'negatives: [0, 1]' >rare.yaml
    groundwork run rare.yaml --workers 1
    grep -q ',ilp,truth,.*,colour=red and pattern=striped,' runs/rare/rules.csv
    run -2 groundwork apply runs/rare yes.png
    [[ $output == *"with 'predicted' among its facts"* ]]
}

@test "with too few rows filled in, rules are learned from predicted facts alone" {
    awk -F , -v OFS=, 'NR > 7 { $2 = $3 = "" } { print }' clinic/labels.csv >few
    mv few clinic/labels.csv
    groundwork init clinic --target referred --model slotvae
    grep -qx 'facts: predicted' clinic.yaml
    run -2 groundwork plan clinic.yaml --set facts=truth
    [[ $output == *'training images whose concepts are filled in'* ]]
}

@test "a misspelt run folder is named" {
    run -2 groundwork apply runs/clinc yes.png
    [[ $output == *"'runs/clinc' is not a run folder"* ]]
}
