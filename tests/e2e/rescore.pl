% An independent judge of a learned program:
%
%     swipl -q -g main -t halt rescore.pl -- TASK_DIR PROGRAM
%
% prints the counts in the form of the program's own first line. A query that raises an error or
% does not end counts against the program, whatever the example's label.
:- module(rescore, [main/0]).

outcome(Goal, Outcome) :-
    catch(call_with_inference_limit(user:Goal, 10000000, Result), _, Result = error),
    !,
    (   memberchk(Result, [!, true]) -> Outcome = holds ; Outcome = broken ).
outcome(_, fails).

tally(Examples, Label, Right, Good, Bad) :-
    Fact =.. [Label, Goal],
    findall(Outcome, (member(Fact, Examples), outcome(Goal, Outcome)), Outcomes),
    partition(==(Right), Outcomes, Goods, Bads),
    length(Goods, Good),
    length(Bads, Bad).

size((_ :- Body), Size) :- !, comma_list(Body, Goals), length([_|Goals], Size).
size(_, 0).

examples(Path, Examples) :-
    load_files(examples:Path, []),
    findall(Fact, ( member(Fact, [pos(_), neg(_)]),
                    current_predicate(_, examples:Fact),
                    examples:Fact ), Examples).

main :-
    current_prolog_flag(argv, [Folder, Program]),
    style_check(-discontiguous),
    style_check(-singleton),
    directory_file_path(Folder, 'bk.pl', Background),
    directory_file_path(Folder, 'exs.pl', ExamplePath),
    load_files(user:Background, [encoding(utf8)]),
    examples(ExamplePath, Examples),
    style_check(+discontiguous),
    style_check(+singleton),
    load_files(user:Program, []),
    tally(Examples, pos, holds, TP, FN),
    tally(Examples, neg, fails, TN, FP),
    read_file_to_terms(Program, Clauses, []),
    maplist(size, Clauses, Sizes),
    sum_list(Sizes, Size),
    format("TP:~w FN:~w TN:~w FP:~w Size:~w~n", [TP, FN, TN, FP, Size]).
