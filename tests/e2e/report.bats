#!/usr/bin/env bats
# Reports of real runs: finished, merged, failed and live, in a browser, in TeX and as PDF.
# shellcheck disable=SC2154,SC2016 # start sets $started; the names are meant to hold dollar signs
load common
load runs

markup='</script><img src=x onerror=alert(1)>'
formula='=1+1 $x_1^2$ \input{a} 5% & #é字 [b]|*c*'

# A folder of tiny images whose table has those names as a concept, as values and as a rule.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    export XDG_CACHE_HOME=$BATS_FILE_TMPDIR/cache
    # Fontconfig keeps its patterns by offsets, which the leak checker cannot follow.
    echo leak:libfontconfig >leaks
    export LSAN_OPTIONS=suppressions=$PWD/leaks:print_suppressions=0
    groundwork synth clevr --count 60 --val 0 --out scenes
    mkdir data
    mv scenes/images/train/* data
    {
        echo 'image,<b>tone</b>,kind,sick'
        local count=0 file values=("$markup" "$formula" plain) answers=(no yes)
        for file in data/*.png; do
            count=$((count + 1))
            echo "${file#data/},${values[count % 3]},${answers[count / 2 % 2]},${answers[count % 2]}"
        done
    } >data/labels.csv
    cat >job.yaml <<END
data: data
folds: 1
min_positives: 1
supervision: [8, 16]
seeds: [1, 2]
model: {width: 48, height: 32, encoder: "1x1:16 2x2/2:16", slots: 2, slot_hidden: 16, steps: 4, batch: 4}
rules:
  '$markup': sick=yes
  '$formula': sick=yes and kind=no
reasoners: [ilp, tree, bayes]
END
    groundwork run job.yaml --out '<i>first' --workers 2 >first.txt
    groundwork report '<i>first' --out again.html --export export >export.txt || true
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    first=$BATS_FILE_TMPDIR/'<i>first'
    exported=$BATS_FILE_TMPDIR/export
    cat >truth.yaml <<'END'
facts: truth
train_size: 40
test_size: 20
rules: {red: exists red sphere}
reasoners: [ilp, tree]
END
}

teardown() {
    end_processes
}

need_export() {
    [ -e "$(dirname "$(command -v groundwork)")/libgroundwork-cairo.so" ] || skip "built without cairo"
}

@test "a run ends with a page that has every section, and report makes the same one" {
    grep -q '^Report: .*first/report.html$' "$BATS_FILE_TMPDIR/first.txt"
    for section in answers reasoning perception rules gallery errors latents training runs; do
        grep -q "<section id=\"$section\">" "$first/report.html"
    done
    cmp "$first/report.html" "$BATS_FILE_TMPDIR/again.html"
    groundwork report "$first" --out private --no-images
    run -1 grep -q data:image private/report.html
}

@test "a run cannot put a picture from outside its folder on the page" {
    cp -a "$first" theirs
    cp "$(find theirs -name '*-picture.jpg' -print -quit)" private.jpg
    for index in theirs/store/*/diagnostics.json; do
        jq '.gallery[] |= (del(.slots, .reconstruction) | .picture = "../../../private.jpg")' "$index" >changed
        mv changed "$index"
    done
    grep -q data:image/jpeg theirs/report.html
    groundwork report theirs --out page.html
    run -1 grep -q data:image/jpeg page.html
}

@test "the page works in a browser, where names stay text" {
    need_export
    need_program chromium
    python3 -B "$BATS_TEST_DIRNAME/../peers/report_page.py" "$first/report.html" "$exported" \
        "$markup" "$formula" '<b>tone</b>' '<i>first'
}

@test "the exported means are those of results.csv" {
    need_export
    local mean
    mean=$(awk -F, '$3 == 16 && $(NF - 1) == "accuracy.sick" { sum += $NF; n++ }
                    END { printf "%.6g %d", sum / n, n }' "$first/results.csv")
    [ "$mean" = "$(awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
                            $1 == 16 { print $at["sick"], $at["sick n"] }' \
        "$exported/tables/perception-accuracy.csv")" ]
}

@test "the tables and figures compile in a paper, where names stay text" {
    need_export
    need_program pdflatex
    need_program pdftotext
    cp -r "$exported"/* .
    {
        printf '%s\n' '\documentclass{article}\usepackage{array,booktabs,graphicx,longtable}\begin{document}'
        printf '\\input{%s}\\clearpage\n' tables/*.tex
        printf '\\includegraphics{%s}\\par\n' figures/*.pdf
        printf '%s\n' '\end{document}'
    } >paper.tex
    pdflatex -interaction=nonstopmode -halt-on-error -no-shell-escape paper.tex
    pdftotext paper.pdf
    grep -qF "$markup" paper.txt
    grep -qF '\input{a} 5% & #' paper.txt
    for figure in figures/*.svg; do
        [ -s "${figure%.svg}.pdf" ]
    done
}

@test "runs with other seeds are merged, and runs with other settings are compared" {
    need_export
    groundwork run truth.yaml --out a --set 'seeds=[1,2]'
    groundwork run truth.yaml --out b --set 'seeds=[2,3]'
    groundwork run truth.yaml --out c --set 'seeds=[4]' --set max_depth=1
    groundwork report a b ./a --export merged
    grep -q '^| red | true facts | .* | 3 |$' merged/tables/f1-by-reasoner.md
    groundwork report a b c --export compared
    grep -q '^| red | true facts | a + b | .* | 3 |$' compared/tables/f1-by-reasoner.md
    grep -q '^| red | true facts | c | .* | 1 |$' compared/tables/f1-by-reasoner.md
    grep -qx 'reasoning.max_depth,not set,not set,1' compared/tables/what-differs-between-the-runs.csv
    grep -q '<h1>a, b and c</h1>' report.html
    grep -q 'What is the rule?</h3><strong>there is a red sphere<' report.html
}

@test "a shorter export replaces a longer one, whole" {
    need_export
    groundwork run truth.yaml --out short
    cp -r "$exported" again
    groundwork report short --export again
    groundwork report short --export fresh
    cmp {again,fresh}/tables/f1-by-reasoner.csv
    cmp {again,fresh}/tables/f1-by-reasoner.tex
}

@test "runs on relabelled data are not merged" {
    cp -r "$BATS_FILE_TMPDIR/data" .
    local job=(truth.yaml --set data=data --set target=sick --set 'rules=[sick=yes]' --set folds=1
        --set min_positives=1 --set train_size=0 --set test_size=0)
    groundwork run "${job[@]}" --out a --set seeds=1
    groundwork run "${job[@]}" --out b --set seeds=2
    sed -i 's/,yes$/,was/; s/,no$/,yes/; s/,was$/,no/' data/labels.csv
    groundwork run "${job[@]}" --out c --set seeds=3
    groundwork report a b c
    grep -q '<th>a + b<td' report.html
    grep -q '<th>c<td' report.html
}

@test "failed tasks are marked, with their errors" {
    run -1 groundwork run truth.yaml --out out --set 'reasoners=[ilp,external]' \
        --set command=false --set attempts=1
    grep -q 'out is incomplete' out/report.html
    grep -q '<td class=warning>failed' out/report.html
    grep -q '<h3>Failed tasks</h3>' out/report.html
}

@test "a live run and then a dead one are reported from the journal, and left as they are" {
    groundwork run truth.yaml --out out
    start run truth.yaml --out out --set 'seeds=[0,1]' --workers 0
    await status_says out '.state == "running" and .tasks.waiting == 2'
    groundwork report out --out live.html
    grep -q 'out is still running.</b> It has 2 of its 4 results' live.html
    grep -q '† 1 of 2' live.html
    status_says out '.state == "running"'
    kill -KILL "$started"
    finish "$started"
    cp -a out before
    groundwork report out --out dead.html
    diff -r before out
    grep -q '<td>dead' dead.html
}

@test "a folder of explanations gives scores, curves and chains" {
    awk 'BEGIN { print "id,border,itch,label"
                 for (i = 0; i < 120; i++) print "<c" i ">," i % 3 % 2 "," i % 2 "," (i % 3 % 2 && i % 2 ? "yes" : "no") }' >cases.csv
    groundwork explain cases.csv --out why --set corrupt=0.2
    groundwork report why
    grep -q 'concepts a case</strong>' why/report.html
    grep -q 'Intervening on wrong cases' why/report.html
    grep -q 'simulated errors' why/report.html
    grep -q '<h3>Case &lt;c' why/report.html
}

@test "bad input is refused, and nobody else's file is replaced" {
    run -2 groundwork report absent
    [[ $output == *"absent: No such file"* ]]
    run -2 groundwork report .
    [[ $output == *"not a run folder"* ]]
    run -2 groundwork report "$first" --f1 2
    groundwork run truth.yaml --out out
    echo mine >out/report.html
    run -2 groundwork report out
    run -0 groundwork run truth.yaml --out out
    [[ $output == *"No report was written"* && $(cat out/report.html) == mine ]]
    echo '{"kind":' >>out/tasks.jsonl
    run -2 groundwork report out --out page.html
    [[ $output == *"tasks.jsonl:3: not a task"* && ! -e page.html ]]
}
