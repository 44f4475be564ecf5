#!/usr/bin/env bats
# groundwork ask against a scripted server, and against llama.cpp's, which GROUNDWORK_LLAMA_SERVER
# names. Every server listens on loopback.
# shellcheck disable=SC2154 # explained.bash sets $why and $peers
load common
load runs
load explained

setup_file() {
    make_explanation
}

setup() {
    need_program python3
    cd "$BATS_TEST_TMPDIR" || return
    unset GROUNDWORK_API_KEY
    servers=()
}

teardown() {
    kill "${servers[@]}" "${started:-}" 2>/dev/null || true
}

# serve FOLDER ACT...: see tests/peers/chat_server.py. Sets $address.
serve() {
    python3 -B "$peers/chat_server.py" "$@" &>"$1.log" 3>&- &
    servers+=($!)
    await test -s "$1/address"
    address=$(cat "$1/address")
}

ask() {
    groundwork ask "$why" --server "$address" --model any --out out "$@"
}

requests_are() {
    [ "$(wc -l <server/requests.jsonl)" -eq "$1" ]
}

@test "requests run side by side, hold no name or label, and are not sent twice" {
    serve server meet
    groundwork ask "$why" --server "$address" --out out --concurrency 4
    metrics_are out cases=20 accuracy=0.25 f1=0.4 unanswered=0 unparsable=0
    [ "$(jq -c 'select(.body) | del(.body.messages[0].content[0].image_url)' server/requests.jsonl |
        sort -u | wc -l)" -eq 1 ]
    jq -r '.body.messages[0].content[0].image_url.url // empty' server/requests.jsonl >pictures
    [ "$(sort -u pictures | grep -c '^data:image/png;base64,iVBOR')" -eq 20 ]
    run -0 ask --model scripted
    [[ $output == *"20 of 20 answers are from an earlier run"* ]]
    requests_are 21
    ask --model scripted --concurrency 4 --set temperature=null --set top_k=3
    [ "$(tail -n 1 server/requests.jsonl | jq -c '.body | [.temperature, .top_k]')" = '[null,3]' ]
    requests_are 41
}

@test "time-outs, retries and unparsable answers are counted, and their cases kept" {
    serve server 503 "A rash. So it is ill." drop "No rash: well." 400 garbage "I cannot say." \
        "Diagnosis: well"
    run -1 ask --concurrency 1
    metrics_are out cases=20 retries=2 unanswered=2 unparsable=1 accuracy=0.7 concept_accuracy=1
    [ "$(wc -l <out/chains.jsonl)" -eq 20 ]
    ask
    metrics_are out retries=4 unanswered=0 unparsable=1 accuracy=0.8
    requests_are 24
    serve silent hang
    run -1 ask --limit 2 --timeout 0.1 --retries 1
    metrics_are out cases=2 timeouts=4 retries=2 unanswered=2 accuracy=0
}

@test "a server that fails every case ends the run early" {
    serve server 500
    run -1 ask --retries 0 --concurrency 1
    [[ $output == *"16 cases in a row failed"* ]]
    requests_are 16
}

@test "answers survive a kill and a torn line, and a stop awaits those under way" {
    serve server well well well hold
    start ask "$why" --server "$address" --model any --out out --concurrency 1
    await requests_are 4
    run -2 ask
    [[ $output == *"another run"* ]]
    kill -KILL "$started"
    finish "$started"
    printf '{"request":"to' >>out/answers.jsonl
    start ask "$why" --server "$address" --model any --out out --concurrency 2
    await requests_are 6
    kill -TERM "$started"
    await grep -q Stopping started.log
    touch server/go
    finish "$started"
    unset started
    [ "$status" -eq 75 ]
    ask
    requests_are 21
    metrics_are out cases=20 unanswered=0
}

@test "images go to the named address alone, and the key into no file or message" {
    serve elsewhere well
    elsewhere=$address
    serve server echo 400 401 "redirect=$elsewhere" well
    export GROUNDWORK_API_KEY=sk-0123456789abcdef
    export http_proxy=$elsewhere all_proxy=$elsewhere no_proxy='' NO_PROXY=''
    run -2 ask --concurrency 1
    [[ $output == *"answered 401"* && $output != *0123456789* ]]
    grep -qF 'Bearer [key]' out/answers.jsonl
    run -1 grep -r 0123456789 out
    [ "$(jq -r .key server/requests.jsonl | sort -u)" = "Bearer $GROUNDWORK_API_KEY" ]
    run -2 ask --concurrency 1
    [[ $output == *redirects* ]]
    run -2 groundwork ask "$why" --out out
    run -2 groundwork ask "$why" --out out --server "http://me:secret@${address#*//}"
    [[ $output != *secret* ]]
    [ ! -s elsewhere/requests.jsonl ]
    ask --proxy "$elsewhere" --limit 1 --out proxied
    [ "$(jq -r .path elsewhere/requests.jsonl)" = "$address/v1/chat/completions" ]
}

@test "corrections can be restated, and bad calls cost no request" {
    serve server "Present: spots (many). Absent: rash. Diagnosis: well." "Ill."
    id=$(jq -rs '.[52].id' "$why/chains.jsonl")
    run -0 --separate-stderr ask --case "$id" --correct rash=yes --correct spots=few --restate
    [ "${lines[1]}" = "after   Present: rash; spots (few). Absent: nothing of note. Diagnosis: ill." ]
    tail -n 1 server/requests.jsonl | jq -e '.body.messages | length == 1 and
        (.[0].content[1].text | contains("checked: Present: rash; spots (few)."))'
    run -2 ask --case nobody
    run -2 ask --case "$id" --correct rush=yes
    run -2 ask --out "$why"
    cp -r "$why" moved
    sed -i '$s/\.png/.gone.png/g' moved/chains.jsonl
    run -2 groundwork ask moved --server "$address" --model any --out out
    requests_are 2
}

@test "corrections are made one at a time, and report draws their curve" {
    serve server "Present: spots (few). Absent: rash. Diagnosis: well." "Diagnosis: ill"
    ask --limit 1 --concurrency 1 --intervene
    metrics_are out accuracy=0 corrected.accuracy=1 corrected.edits=2
    requests_are 3
    [ "$(grep -F wrong_cases out/intervention.csv | cut -d, -f4,7,8 | xargs)" = "0,0,0 1,1,1 2,2,1" ]
    jq -rs '.[1].body.messages[1].content' server/requests.jsonl | grep -F 'Absent: rash'
    groundwork report out --out page.html
    grep -q 'Intervening on wrong cases' page.html
    grep -q 'present wrong' page.html
}

@test "llama.cpp's server takes the images and the key, and continues corrected chains" {
    [ -x "${GROUNDWORK_LLAMA_SERVER:-}" ] || skip "\$GROUNDWORK_LLAMA_SERVER is not a program"
    [ -n "${GROUNDWORK_FACTORY:-}" ] || skip "\$GROUNDWORK_FACTORY, which has gguf, is not set"
    "$GROUNDWORK_FACTORY/python" -B "$peers/tiny_gguf.py" . "I see no rash, so all is well." \
        " Diagnosis: ill."
    "$GROUNDWORK_LLAMA_SERVER" --model tiny.gguf --mmproj vision.gguf --host 127.0.0.1 --port 0 \
        --threads 1 --parallel 2 --api-key open-sesame &>llama.log 3>&- &
    servers+=($!)
    await grep -q 'server is listening' llama.log
    address=$(grep -om 1 'http://127.0.0.1:[0-9]*' llama.log)
    run -2 groundwork ask "$why" --server "$address" --out out
    [[ $output == *GROUNDWORK_API_KEY* ]]
    GROUNDWORK_API_KEY=open-sesame groundwork ask "$why" --server "$address" --out out --intervene
    metrics_are out accuracy=0.75 concept_accuracy=0.75 concepts_absent=1 faithfulness=1 \
        unanswered=0 corrected.accuracy=1 corrected.cases=5 corrected.edits=1
    [ "$(jq -r '.corrected.reply // empty' out/chains.jsonl | sort -u)" = " Diagnosis: ill." ]
    grep -q 'image processed' llama.log
}
