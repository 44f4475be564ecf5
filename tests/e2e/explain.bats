#!/usr/bin/env bats
# `explain` and `correct`, alone and in a grid.
load common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache HF_HUB_OFFLINE=1
    # A case is referred if its border is ragged and it itches.
    awk 'BEGIN {
        print "id,border,itch,width_mm,referred"
        for (i = 0; i < 240; i++)
            print "c" i "," (i % 3 ? "ragged" : "smooth") "," i % 2 "," i % 7 "," (i % 3 && i % 2 ? "yes" : "no")
    }' >cases.csv
}

@test "a table is explained, and a correction changes the diagnosis" {
    run -0 --separate-stderr groundwork explain cases.csv --target referred --out why
    [[ $output == *"nerd  "*"truth  "*"1.000     1.000"* ]]
    grep -q '^{"id":"c1","split":"[a-z]*","label":"yes",.*"prediction":"yes","present":\["border=ragged","itch"\],"absent":\[\]' why/chains.jsonl
    run -0 groundwork correct why c1 itch=no
    [[ ${lines[0]} == "before  Present: border (ragged); itch. Absent: nothing of note. Diagnosis: yes." ]]
    [[ ${lines[1]} == "after "*"Absent: itch. Diagnosis: no." ]]
    run -0 groundwork correct why c3 Border=Ragged width_mm=2.5 --json
    [[ $output == *'"before":{"prediction":"no"'*'"after":{"prediction":"yes"'* ]]
}

@test "a stored explainer explains new rows" {
    groundwork explain cases.csv --target referred --out why
    printf 'Width_mm;ID;itch;border\r\n40,5;new;TRUE;Ragged\r\n' >new.csv
    run -0 groundwork explain --using why new.csv
    [[ $output == '{"id":"new","prediction":"yes"'* ]]
    printf 'width_mm,itch,border\n1,no,ragged\n1,no,raged\n' >new.csv
    run -2 groundwork explain --using why new.csv
    [[ $output == *"new.csv:3: border: unknown value 'raged'; did you mean 'ragged'?" ]]
}

@test "mistakes are named, and nothing is replaced" {
    run -2 groundwork explain cases.csv --out why
    [[ $output == *"name the column to explain"*referred* ]]
    run -2 groundwork explain cases.csv --target refered --out why
    [[ $output == *"did you mean 'referred'"* ]]
    run -2 groundwork explain cases.csv --target referred --vision resnet --out why
    [[ $output == *"no images"* ]]
    head -4 cases.csv >few.csv
    run -2 groundwork explain few.csv --target referred --out why
    [[ $output == *"too few labelled cases"* ]]
    { cat cases.csv && echo 'Total,,120,715,'; } >summed.csv
    run -2 groundwork explain summed.csv --target referred --out why
    [[ $output == *"summed.csv:242: a row of totals"* ]]
    [ ! -e why ]
    mkdir mine
    echo keep >mine/metrics.csv
    run -2 groundwork explain cases.csv --target referred --out mine
    [ "$(cat mine/metrics.csv)" = keep ]
    groundwork explain cases.csv --target referred --out why
    run -2 groundwork correct why c999 itch=no
    [[ $output == *"no case has the id 'c999'" ]]
    run -2 groundwork correct why c1 itchy=no
    [[ $output == *"did you mean 'itch'"* ]]
}

@test "a grid reports every method, and is not run twice" {
    printf 'data: cases.csv\ntarget: referred\nseeds: [1, 2]\nexplain: {corrupt: [0.1, 0.3]}\n' >job.yaml
    groundwork run job.yaml --out grid --workers 2
    grep -qx 'cases.csv,,,2,,nerd,truth,0.3,f1,1' grid/results.csv
    [ "$(grep -c ',cbm_sequential,predicted,.*,corrected.gain,' grid/results.csv)" -eq 4 ]
    groundwork explain cases.csv --target referred --seed 2 --set corrupt=0.3 --out alone
    cmp alone/chains.jsonl grid/explanations/*seed2-corrupt0.3-*/chains.jsonl
    grep -q '^nerd,predicted,all_cases,1,' alone/intervention.csv
    run -0 groundwork run job.yaml --out grid
    [[ $output == *"Ran 0 tasks and reused 4"* ]]
    run -2 groundwork plan job.yaml --set concepts=bordr
    [[ $output == *"did you mean 'border'"* ]]
}

@test "rules make classes of scenes, which objects then explain" {
    groundwork explain rendered:400 --vision none --out why \
        --set 'labelling=pair: exists large cube and exists large cylinder; red: exists small red sphere'
    grep -qx 'nerd,truth,test,accuracy,1' why/metrics.csv
    grep -q '"prediction":"red","present":\[[^]]*"small red sphere"' why/chains.jsonl
}

@test "a model's facts stand in for the concepts that CLEVR-Hans lacks" {
    need_data clevr-hans3
    run -2 groundwork explain "$GROUNDWORK_DATA/clevr-hans3" --vision none --out why
    [[ $output == *--model* ]]
    groundwork train rendered:100 --set width=96 --set height=64 --set steps=100 --held-out 0 \
        --set 'encoder=1x1:16 2x2/2:16 3x3:16+' --set iterations=1 --device cpu --out model.safetensors
    groundwork explain "$GROUNDWORK_DATA/clevr-hans3" --model model.safetensors --out why
    [ "$(grep -c '"facts":"predicted"' why/chains.jsonl)" -eq 180 ]
    rm model.safetensors
    run -0 groundwork explain --using why "$GROUNDWORK_DATA/clevr-hans3/test/images"
    [ "$(grep -o '"text":.*[.]"' <<<"$output" | sort)" = \
        "$(grep '"split":"test"' why/chains.jsonl | sed 's/,"facts".*//' | grep -o '"text":.*' | sort)" ]
}
