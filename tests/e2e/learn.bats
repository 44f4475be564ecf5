# `learn` on task folders, with SWI-Prolog as the judge of what it prints.
load common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir task
    # SWI-Prolog keeps some memory for good, which a build with sanitizers would report.
    echo 'leak:libswipl' >leaks
    export LSAN_OPTIONS=suppressions=$PWD/leaks:print_suppressions=0
}

# task BIAS BACKGROUND EXAMPLES
task() {
    echo "$1" >task/bias.pl
    echo "$2" >task/bk.pl
    echo "$3" >task/exs.pl
}

# learn FOLDER [OPTION...]: writes learned.pl, which Prolog must score as its first line does.
learn() {
    need_program swipl
    groundwork learn "$@" --quiet >learned.pl
    cat learned.pl
    counts=$(swipl -q -g main -t halt "$BATS_TEST_DIRNAME/rescore.pl" -- "$1" learned.pl 2>&1)
    echo "Prolog: $counts"
    [[ $(head -n 1 learned.pl) == *" $counts"* ]]
}

says() {
    grep -qF -- "$1" learned.pl
}

family() {
    task "head_pred(grandparent,2). body_pred(parent,2). ${1-}" \
        'parent(X,Y) :- mother(X,Y). parent(X,Y) :- father(X,Y).
         mother(ann,bea). father(bob,bea). mother(bea,cy). father(cy,di).' \
        "pos(grandparent(ann,cy)). pos(grandparent(bob,cy)). pos(grandparent(bea,di)).
         neg(grandparent(ann,bea)). neg(grandparent(ann,di)). neg(grandparent(bea,cy)). ${2-}"
}

# Random labels on a random graph: there is always a better program to look for.
endless() {
    task 'head_pred(f,1). body_pred(p,2). body_pred(q,2). body_pred(r,2). max_vars(8).' \
        "$(awk 'BEGIN { for (i = 0; i < 1800; i++)
            printf "%c(%d,%d).\n", 112 + i % 3, rand() * 400, rand() * 400 }')" \
        "$(awk 'BEGIN { for (i = 0; i < 400; i++) print (i % 2 ? "pos" : "neg") "(f(" i "))." }')"
}

@test "prints the smallest program over Datalog, in Prolog and in English" {
    family
    learn task
    says 'FN:0 TN:3 FP:0 Size:3'
    says '% Proved optimal'
    says 'grandparent(A,B) :- parent(A,C), parent(C,B).'
    says '% grandparent holds of A and B if, for some C, parent holds of A and C and'
}

@test "recursion over lists, with a library predicate and a background that prints" {
    task 'enable_recursion. head_pred(final,2).
          body_pred(tail,2). body_pred(head,2). body_pred(empty,1). body_pred(max_list,2).
          direction(final,(in,out)). direction(tail,(in,out)). direction(head,(in,out)).
          direction(empty,(in,)). direction(max_list,(in,out)).' \
        'tail([_|T],T). head([H|_],H). empty([]). :- writeln(user_output, "% loading").' \
        'pos(final([3,9,1],1)). pos(final([7],7)). pos(final([8,6,9,5,2,4],4)). pos(final([5,3],3)).
         neg(final([3,9,1],9)). neg(final([8,6,9,5,2,4],2)). neg(final([5,3],5)).'
    groundwork learn task --quiet >learned.pl
    run ! says 'loading'
    sed -i 's/:- writeln.*//' task/bk.pl
    learn task
    says 'FN:0 TN:3 FP:0 Size:7'
    says 'tail(A,C), final(C,B).'
}

@test "recursion on a graph with cycles is tabled" {
    task 'enable_recursion. head_pred(path,2). body_pred(edge,2). max_vars(3).' \
        'edge(a,b). edge(b,c). edge(c,d). edge(d,e). edge(e,a). edge(x,y). edge(y,x).' \
        'pos(path(a,b)). pos(path(a,d)). pos(path(b,a)). pos(path(c,c)). pos(path(x,y)).
         neg(path(a,x)). neg(path(y,c)).'
    learn task
    says 'FN:0 TN:2 FP:0 Size:5'
    says ':- table(path/2).'
}

@test "invents a predicate, with types and directions" {
    task 'enable_pi. max_clauses(3). max_vars(3). head_pred(two,2). body_pred(m,2). body_pred(f,2).
          type(two,(p,p)). type(m,(p,p)). type(f,(p,p)).
          direction(two,(in,out)). direction(m,(in,out)). direction(f,(in,out)).' \
        'm(a,b). m(b,c). m(d,e). f(e,g). f(h,i). m(i,j). f(k,l). f(l,n).' \
        'pos(two(a,c)). pos(two(d,g)). pos(two(h,j)). pos(two(k,n)).
         neg(two(a,b)). neg(two(a,g)). neg(two(k,l)). neg(two(d,j)). neg(two(k,c)).'
    learn task
    says 'FN:0 TN:5 FP:0 Size:7'
    says 'inv1(A,B) :- '
}

@test "constants and negation are opt-in, and odd names stay names" {
    task 'head_pred(ok,1). body_pred(colour,2). body_pred(broken,1).' \
        "colour(a,'Re\\nd). halt.'). colour(b,'Re\\nd). halt.'). colour(c,blue). colour(d,'Re\\nd). halt.').
         colour(e,blue). broken(b). broken(e)." \
        'pos(ok(a)). pos(ok(d)). neg(ok(b)). neg(ok(c)).'
    learn task
    says '% No solution'
    says 'No rule can tell the positive ok(a) from the negative ok(b)'
    learn task --constants --negation
    says 'FN:0 TN:2 FP:0'
    says '\+ broken(A)'
    says "colour(A,'Re"
}

@test "says why there is no solution" {
    family 'max_body(1).'
    learn task
    says 'The bounds are too tight: grandparent(ann,cy) can be covered with max_vars(6) and max_body(2).'
    learn task --max-body 2
    says 'FN:0'
    family '' 'neg(grandparent(bob,cy)).'
    learn task
    says 'grandparent(bob,cy) is both a positive and a negative example'
    family 'body_pred(unheard_of,1).' 'pos(grandparent(zed,cy)).'
    learn task
    says 'no body_pred has a fact about zed'
    says 'bk.pl does not define them: unheard_of/1.'
}

@test "a time-out prints the best so far" {
    endless
    learn task --noisy --timeout 0.5
    says 'the best so far when time ran out'
}

@test "an interrupt prints the best so far" {
    endless
    groundwork learn task --noisy --timeout 100 >learned.pl 2>progress &
    until [ -s progress ]; do sleep 0.05; done
    kill -INT $!
    wait $!
    says 'the best so far when interrupted'
    says 'f(A) :- '
}

@test "bad input names the file and line" {
    family $'\n:- body_size(_,2).'
    run -2 groundwork learn task
    [[ $output == *'task/bias.pl:2: cannot honour'* ]]
    family '' $'\npos(parent(a,b)).'
    run -2 groundwork learn task
    [[ $output == *'task/exs.pl:3: this is no example of the head_pred'* ]]
    family
    printf ':- use_module(library(lists)).\np(a b).\n' >task/bk.pl
    run -2 groundwork learn task
    [[ $output == *'task/bk.pl:2: '*syntax* ]]
    rm task/bk.pl
    run -2 groundwork learn task
    [[ $output == *'task/bk.pl: No such file'* ]]
    run -2 groundwork learn task --timeout 0
}

@test "Popper's examples: as accurate and no larger, on any number of threads" {
    need_data ilp/popper.csv
    for name in trains1 zendo1 kinship-pi iggp-buttons-next iggp-rps-next-score synthesis-length \
        synthesis-alleven clevr-blue-sphere-and-yellow-cube; do
        learn "$GROUNDWORK_DATA/ilp/$name" --threads 3
        says '% Proved optimal'
        size=$(awk -F, -v name="$name" '$1 == name { print $4 }' "$GROUNDWORK_DATA/ilp/popper.csv")
        [[ $counts == *" FN:0 "*" FP:0 Size:$size" ]]
        groundwork learn "$GROUNDWORK_DATA/ilp/$name" --quiet --threads 1 | cmp - learned.pl
    done
}

@test "threads change nothing with Prolog or with noise" {
    need_data ilp/popper.csv
    need_program swipl
    for call in synthesis-contains synthesis-droplast 'noisy-alzheimer_toxic --noisy'; do
        read -ra words <<<"$call"
        groundwork learn "$GROUNDWORK_DATA/ilp/${words[0]}" "${words[@]:1}" -q --threads 1 >learned.pl
        says '% Proved optimal'
        groundwork learn "$GROUNDWORK_DATA/ilp/${words[0]}" "${words[@]:1}" -q --threads 4 | cmp - learned.pl
    done
}

@test "the reasoners for scenes obey the time-out and refuse bounds that are not theirs" {
    need_data ilp/trains4
    run -0 groundwork learn "$GROUNDWORK_DATA/ilp/trains4" --extended --timeout 0.001
    [[ $output == *'the best so far when time ran out'*'f(Scene) :-'* ]]
    run -2 groundwork learn "$GROUNDWORK_DATA/ilp/trains4" --reasoner tree --max-vars 3
}
