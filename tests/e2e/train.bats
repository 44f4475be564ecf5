# `train` and `perceive`, on small rendered images.
load common

setup_file() {
    export XDG_CACHE_HOME="$BATS_FILE_TMPDIR/cache" MODEL="$BATS_FILE_TMPDIR/model.safetensors"
    groundwork train rendered:300 --set width=128 --set height=80 --set steps=300 \
        --set 'encoder=1x1:32 2x2/2:32 3x3:32+' --set iterations=1 --held-out 100 --device cpu \
        --out "$MODEL" >"$BATS_FILE_TMPDIR/scores"
    groundwork synth clevr --count 3 --seed 9 --out "$BATS_FILE_TMPDIR/scenes"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    images=$BATS_FILE_TMPDIR/scenes/images/train
    tiny=(train rendered:48 --labels 20 --held-out 0 --device cpu --set width=48 --set height=32
        --set 'encoder=1x1:16 2x2/2:16 3x3:16+' --set slots=6 --set slot_hidden=16 --set reuse=1
        --set teach_accuracy=0)
}

# at_least METRIC VALUE
at_least() {
    awk -v name="$1" -v least="$2" '$1 == name && $2 >= least { found = 1 } END { exit !found }' \
        "$BATS_FILE_TMPDIR/scores"
}

# The preloaded module keeps mpirun's own listener on loopback.
ranks() {
    LD_PRELOAD=$(dirname "$(command -v groundwork)")/libgroundwork-loopback.so \
        mpirun -x LD_PRELOAD= --allow-run-as-root --oversubscribe --bind-to none --mca btl self,vader \
        --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1 -n "$@"
}

# interrupt ARGUMENT...: starts `groundwork` and sends it SIGTERM once it is able to checkpoint.
interrupt() {
    groundwork "$@" 2>log 3>&- &
    local pid=$! caught
    until ((0x${caught:-0} & 1 << 14)); do
        sleep 0.01
        caught=$(awk '/^SigCgt/ { print $2 }' "/proc/$pid/status")
    done
    kill -TERM "$pid"
    if wait "$pid"; then return 1; fi
}

@test "a short training finds objects and their colours in unseen images" {
    cat "$BATS_FILE_TMPDIR/scores"
    at_least detection_f1 0.7
    at_least accuracy.color 0.5
}

@test "perceive prints a line for each image, in the image's own pixels" {
    run -0 --separate-stderr groundwork perceive "$MODEL" "$images"
    [ "${#lines[@]}" -eq 3 ]
    [[ ${lines[0]} == *CLEVR_train_000000.png*'"presence"'*'"probabilities"'* ]]
    grep -o '"x": *[0-9.]*' <<<"$output" | awk -F: '$2 > 128 { far = 1 } END { exit !far }'
    alone=$(groundwork perceive "$MODEL" "$images/CLEVR_train_000002.png" --threads 1)
    [ "$alone" = "${lines[2]}" ]
}

@test "threads and ranks do not change the weights" {
    groundwork "${tiny[@]}" --set steps=60 --threads 1 --out one --losses one.csv
    groundwork "${tiny[@]}" --set steps=60 --threads 3 --out threads
    cmp one threads
    for count in 2 3 4; do
        ranks "$count" groundwork "${tiny[@]}" --set steps=60 --out "$count" --losses "$count.csv"
        cmp one "$count"
        cmp one.csv "$count.csv"
    done
    groundwork "${tiny[@]}" --set steps=60 --seed 1 --out other
    run -1 cmp one other
}

@test "an interrupted run goes on to the weights of an unbroken one" {
    job=("${tiny[@]}" --set steps=600 --set teach_from=0 --threads 1)
    groundwork "${job[@]}" --out unbroken
    interrupt "${job[@]}" --out resumed
    [ -f resumed.checkpoint ]
    [ ! -e resumed ]
    run -2 groundwork "${job[@]}" --seed 1 --out resumed
    [[ $output == *'resumed.checkpoint: '*'other data, labels, settings or seed'* ]]
    groundwork "${job[@]}" --out resumed
    cmp unbroken resumed
    [ ! -e resumed.checkpoint ]
}

@test "a loss that turns NaN stops the run and writes no model" {
    run -1 groundwork "${tiny[@]}" --set steps=200 --set rate=1e6 --set muon_rate=1e6 --out model
    [[ $output == *'training diverged'* ]]
    [ ! -e model ]
    [ ! -e model.checkpoint ]
}

@test "fine-tuning keeps the network and starts from its weights" {
    run -0 groundwork train rendered:40:5 --from "$MODEL" --set steps=10 --held-out 100 \
        --device cpu --out tuned
    awk '$1 == "detection_f1" && $2 > 0.7 { found = 1 } END { exit !found }' <<<"$output"
    run -2 groundwork train rendered:40 --from "$MODEL" --set slot_hidden=48 --out tuned
    [[ $output == *"no layer 'slots.hidden'"* ]]
}

@test "the paper's recipe trains and perceives" {
    groundwork train rendered:16 --labels 8 --held-out 0 --device cpu --set preset=paper \
        --set width=16 --set height=16 --set batch=4 --set steps=2 --out paper
    run -0 --separate-stderr groundwork perceive paper "$images" --doubtful
    [[ ${lines[2]} == *'"presence"'* ]]
}

@test "mistakes are named before any training, and other files are left alone" {
    run -2 groundwork train rendered:8 --set stepz=3 --out model
    [[ $output == *"did you mean 'steps'"* ]]
    run -2 groundwork train rendered:8 --set 'encoder=3x3:32+' --out model
    [[ $output == *'encoder: layer 1 is residual'* ]]
    echo thesis >notes.txt
    run -2 groundwork train rendered:8 --out notes.txt
    [ "$(cat notes.txt)" = thesis ]
}

@test "a damaged model or image is named" {
    head -c 20000 "$MODEL" >short.safetensors
    run -2 groundwork perceive short.safetensors "$images"
    [[ $output == *'short.safetensors: tensor'*'cut short'* ]]
    head -c 3000 "$images/CLEVR_train_000000.png" >short.png
    run -2 groundwork perceive "$MODEL" short.png
    [[ $output == *short.png* ]]
    run -2 groundwork perceive short.png short.png
    [[ $output == *'not a safetensors file'* ]]
}
