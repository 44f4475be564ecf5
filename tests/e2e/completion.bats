# Completion in the real shells. Bash and zsh are typed into, on a terminal that zsh provides.
load common

setup() {
    scripts=$BATS_TEST_DIRNAME/../../deploy/completion
    cd "$BATS_TEST_TMPDIR" || return
    export HOME=$PWD XDG_CONFIG_HOME=$PWD/.config XDG_DATA_HOME=$PWD/.data
    mkdir 'my photos' results
    touch mine.yaml
    cat >cases <<'END'
perc|perceive
run quick|run quickstart
run min|run mine.yaml
run drill --wor|run drill --workers
run drill --set supervis|run drill --set supervision=
run drill --set device=cu|run drill --set device=cuda
train x --set=optimiser=m|train x --set=optimiser=muon
perceive --format=pro|perceive --format=prolog
learn x --reasoner ba|learn x --reasoner bayes
run drill --out=min|run drill --out=mine.yaml
run --out results quick|run --out results quickstart
doctor mpi zer|doctor mpi zeromq
help sub|help submit
END
}

# completes SHELL_COMMAND SETUP: each case is typed with a tab after it, and what results is echoed.
completes() {
    need_program zsh
    { cat cases && echo 'inspect my\ p|inspect my\ photos/'; } >all
    timeout 120 zsh -f "$BATS_TEST_DIRNAME/type_with_tab.zsh" "$1" "$2" < <(cut -d'|' -f1 all) >typed
    diff <(cut -d'|' -f2 all | sed 's,/$,,') <(sed -E 's,^groundwork ,,; s,[ /]*$,,' lines)
}

@test "bash completes commands, jobs, options, keys, values and files" {
    # shellcheck disable=SC2016 # the inner shell expands it
    completes 'bash --norc' "source '$scripts/groundwork.bash'; "'bind -x '\''"\C-t": printf "%s\n" "$READLINE_LINE" >>lines; READLINE_LINE='\'
}

@test "so does zsh" {
    # shellcheck disable=SC2016 # the inner shell expands it
    completes 'zsh -f' "fpath+=('$scripts'); autoload compinit; compinit -u -D; "'keep() { print -r -- $BUFFER >>lines; BUFFER= }; zle -N keep; bindkey -e; bindkey "^T" keep'
}

@test "so does fish" {
    need_program fish
    cut -d'|' -f1 cases | fish --no-config -c "source '$scripts/groundwork.fish'
        cat | while read line; complete --do-complete \"groundwork \$line\" | cut -f1; end" >offered
    diff <(awk '{ print $NF }' cases | sed 's/.*|//') offered
}
