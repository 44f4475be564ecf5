# How the program explains itself: help, suggestions, colour, the manual page and the job schema.
# shellcheck disable=SC2154 # run sets $stderr
load common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

commands() {
    groundwork --help | awk '/^  [a-z]/ { print $1 }'
}

need_validator() {
    /usr/bin/python3 -c 'import jsonschema, yaml' 2>/dev/null || skip "python3-jsonschema is not installed"
    groundwork help --schema >schema.json
}

validate() {
    /usr/bin/python3 -B "$BATS_TEST_DIRNAME/../peers/validate_jobs.py" schema.json "$@"
}

@test "every command has help, with examples that use only its own options" {
    [ "$(commands | wc -l)" = "$(find "$BATS_TEST_DIRNAME/../../cli/commands" -name '*.c' | wc -l)" ]
    for command in $(commands); do
        echo "$command"
        groundwork "$command" --help >help.txt
        sed '/^Examples:$/,$d' help.txt >options.txt
        run -1 grep -E '^  +(-., )?--[a-z0-9-]+(=[^ ]+)? *$' options.txt
        sed '1,/^Examples:$/d' help.txt | grep -oE "groundwork $command\b[^|;&]*" >examples.txt
        while read -r option; do
            grep -qE -e "^  +(-., )?$option\b" options.txt
        done < <(grep -oE ' --[a-z0-9-]+' examples.txt)
    done
    [ "$(groundwork help run)" = "$(groundwork run --help)" ]
}

@test "misspelt commands, options and keys get a suggestion" {
    while IFS='|' read -r words message; do
        # shellcheck disable=SC2086 # the words are split on purpose
        run -2 groundwork $words
        [[ $output == *"$message" ]]
    done <<'END'
rnu drill|unknown command 'rnu'; did you mean 'run'?
help percieve|did you mean 'perceive'?
run drill --wokrers 2|unknown option '--wokrers'; did you mean '--workers'?
run drill --out --odd --output=x|unknown option '--output'; did you mean '--out'?
run drill -workers 2|did you mean '--workers'?
run drill --zebra|'groundwork run --help' lists them
run drill --launcher srnu|did you mean 'srun'?
plan quickstrat|did you mean 'quickstart'?
plan drill --set stpes=3|did you mean 'model.steps'?
plan drill --set model.pool=3|did you mean 'pool', under no heading?
doctor mip|did you mean 'mpi'?
END
}

@test "colour is for terminals, and NO_COLOR turns it off" {
    need_program script
    on_terminal() {
        env -u NO_COLOR TERM=xterm "$@" script -qc 'groundwork rnu' /dev/null </dev/null
    }
    [[ $(on_terminal) == *$'\e['* ]]
    [[ $(on_terminal NO_COLOR=) == *$'\e['* ]]
    [[ $(on_terminal NO_COLOR=1) == groundwork:* ]]
    [[ $(on_terminal TERM=dumb) == groundwork:* ]]
    [[ $(TERM=xterm groundwork rnu 2>&1) == groundwork:* ]]
}

@test "the manual page has every command, example and key, and man has no complaint" {
    need_program man
    groundwork help --man >groundwork.1
    LC_ALL=C.UTF-8 MANWIDTH=80 run -0 --separate-stderr man --warnings=w -l groundwork.1
    [ -z "$stderr" ]
    echo "$output" >page.txt
    for command in $(commands); do
        groundwork "$command" --help | sed '1,/^Examples:$/d'
    done | grep . >wanted.txt
    groundwork help --keys | awk '/^[a-z]/ { print $1 }' >>wanted.txt
    [ "$(wc -l <wanted.txt)" -gt 100 ]
    [ -z "$(comm -23 <(sed 's/^ *//' wanted.txt | sort -u) <(grep -oFf <(sed 's/^ *//' wanted.txt) page.txt | sort -u))" ]
}

@test "the schema accepts every shipped job and every spelling" {
    need_validator
    cat >spellings.yaml <<'END'
seed: 3
model: [slotvae]
model.rate: 1e-3
slots: [8, 12]
mirror: off
reasoning:
rules: [exists cube, {round: exists sphere}]
exclude: [{reasoner: bayes}]
scales: {small: {}, paper: {slurm: {nodes: 2, modules: []}, include: [{model: {steps: 5}}]}}
END
    groundwork plan spellings.yaml
    validate spellings.yaml "$BATS_TEST_DIRNAME"/../../jobs/*.yaml "$BATS_TEST_DIRNAME/../stored/format1/run/job.json"
}

@test "the schema refuses what the program refuses" {
    need_validator
    number=0
    for text in 'stepz: 3' 'model: {pool: 3}' 'slots: 0' 'slots: 1.5' 'seeds: many' 'seeds: []' \
        'ranks: [1, 2]' 'device: abacus' 'mirror: perhaps' 'include: [{ranks: 2}]' \
        'scales: {paper: {sots: 3}}' '- data'; do
        number=$((number + 1))
        echo "$text" >"bad$number.yaml"
        run -2 groundwork plan "bad$number.yaml"
    done
    run -1 validate bad*.yaml
    [ "${#lines[@]}" = "$number" ]
}
