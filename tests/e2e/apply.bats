# `apply`, on facts and on rendered images.
load common

setup_file() {
    export XDG_CACHE_HOME="$BATS_FILE_TMPDIR/cache" MODEL="$BATS_FILE_TMPDIR/model.safetensors"
    groundwork train rendered:48 --held-out 0 --device cpu --set width=48 --set height=32 \
        --set 'encoder=1x1:16 2x2/2:16 3x3:16+' --set steps=60 --out "$MODEL" >/dev/null
    groundwork synth clevr --count 6 --seed 9 --out "$BATS_FILE_TMPDIR/scenes"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    images=$BATS_FILE_TMPDIR/scenes/images/train
    cat >facts.jsonl <<'END'
{"image":"a.png","objects":[{"x":10,"y":20.5,"shape":"cube","color":"red"},{"shape":"cube","color":"blue"}]}
{"image":"b\n.png","objects":[{"shape":"cube","color":"blue","probabilities":{"color":{"red":0.4,"blue":0.6}}}]}
END
    cat >theory.json <<'END'
{"format":"groundwork-theory","version":1,"reasoner":"ilp",
 "model":{"rule":"exists red cube","threshold":0.3},
 "schema":{"concepts":[
  {"name":"color","kind":"categorical","of":"object",
   "values":["yellow","cyan","purple","brown","green","blue","red","gray"]},
  {"name":"shape","kind":"categorical","of":"object","values":["cylinder","sphere","cube"]}]}}
END
}

@test "a typed rule prints each verdict with the objects that satisfied it" {
    run -0 groundwork apply 'exists red cube' facts.jsonl
    [ "${lines[0]}" = $'a.png\tyes\t1.000\tred cube at (10, 20.5)' ]
    [ "${lines[1]}" = $'"b\\n.png"\tno\t0.400\t' ]
}

@test "a typed rule finds a word that comes late in a long pipe" {
    awk 'NR == 1 { for (i = 0; i < 9000; i++) print }' facts.jsonl >long.jsonl
    echo '{"image":"z.png","objects":[{"shape":"cone"}]}' >>long.jsonl
    groundwork apply 'exists cone' - < <(cat long.jsonl) >verdicts
    [ "$(cut -f1,2 verdicts | uniq -c | xargs)" = "9000 a.png no 1 z.png yes" ]
}

@test "a saved rule judges by its threshold, or plainly when asked" {
    run -0 groundwork apply theory.json - --json <facts.jsonl
    [[ ${lines[0]} == '{"image":"a.png","verdict":true,"probability":1.0000,"objects":[{'*'"color":"red"'* ]]
    [[ ${lines[1]} == *'"verdict":true,"probability":0.4000,"objects":[{'* ]]
    run -0 groundwork apply theory.json facts.jsonl --json --plain
    [[ ${lines[1]} == *'"verdict":false'* ]]
}

@test "images get the verdicts of their printed facts" {
    groundwork perceive "$MODEL" "$images" --doubtful >seen.jsonl
    for rule in 'at least 2 objects left of an object' theory.json; do
        groundwork apply "$rule" --model "$MODEL" "$images" >direct
        groundwork apply "$rule" --model "$MODEL" seen.jsonl >stored
        [ "$(wc -l <direct)" = 6 ]
        diff <(cut -f1,2 direct) <(cut -f1,2 stored)
    done
}

@test "bad input names the place and the cause" {
    run -2 groundwork apply 'exists red cbe' facts.jsonl
    [[ $output == *"column 12: unknown word 'cbe'; did you mean 'cube'?"* ]]
    run -2 groundwork apply theory.json "$images"
    [[ $output == *"images need --model"* ]]
    run -2 groundwork apply missing.json facts.jsonl
    [[ $output == *"missing.json: No such file"* ]]
    run -2 groundwork apply facts.jsonl facts.jsonl
    [[ $output == *"not a saved theory: facts.jsonl:2:1: not UTF-8 JSON"* ]]
    run -2 groundwork apply 'exists cube left of cube' --model "$MODEL" facts.jsonl
    [[ $output == *"facts.jsonl: no line gives 'position'"* ]]
    sed -i 's/"red"}/"pink"}/' facts.jsonl
    run -2 groundwork apply theory.json facts.jsonl
    [[ $output == *"facts.jsonl:1: object 1: unknown color 'pink'"* ]]
}
