#!/usr/bin/env bats
# groundwork study and tally, with the page in a real browser.
# shellcheck disable=SC2154 # explained.bash sets $why and $peers
load common
load explained

setup_file() {
    make_explanation
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

@test "pages tell neither method nor case, and a key is never replaced" {
    groundwork study "$why" --out study --seed 5
    [ "$(echo study/pages/*)" = "$(echo study/pages/rater-{1,2,3}.html)" ]
    [ "$(wc -l <study/key.csv)" -eq $((1 + 3 * 8 * 4)) ]
    run -1 grep -iE 'nerd|\bwise|all.concepts|CLEVR_|diagnosis' study/pages/*
    groundwork study "$why" --out same --seed 5
    diff -r study same
    run -2 groundwork study "$why" --out study --seed 6
    diff -r study same
    run -2 groundwork study "$why" --out other --cases 30
    [[ $output == *"need 15 training cases that are 'ill', but there are 12"* ]]
    run -2 groundwork study "$why" --out other --class il
    [ ! -e other ]
}

@test "ratings given in a browser survive a reload, and are scored by method" {
    need_program chromium
    need_program python3
    write_cases '<img src=x onerror=alert(1)></script>&amp' >cases.csv
    explain_cases cases.csv hostile
    groundwork study hostile --out study --raters 2 --cases 2 --seed 1
    grep -qF '&lt;img src=x' study/pages/rater-1.html
    # The rater is sure and right on one method, right on one, unsure on one and wrong on one.
    letters=$(awk -F , '/^rater-1/ {
        split($4 == "E" ? "E D C A" : "A B C E", choice, " ")
        printf "%s", choice[$3 == "nerd" ? 1 : $3 == "wise" ? 2 : $3 == "nerd_rd" ? 4 : 3]
    }' study/key.csv)
    python3 -B "$peers/rate.py" study/pages/rater-1.html "$letters" ratings.csv
    run -0 --separate-stderr groundwork tally study ratings.csv --csv
    [ "${lines[1]}" = nerd,1,2,0,2.0000,,0.0000 ]
    [ "$(cut -d , -f 5 <<<"$output" | xargs)" = "mean 2.0000 1.0000 0.0000 -2.0000" ]
    run -0 groundwork tally study ratings.csv
    [[ $output == *"Only 1 of the 2 pages"* ]]
    groundwork study "$why" --out another --seed 1
    run -2 groundwork tally another ratings.csv
}
