% Writes the predicates that SWI-Prolog knows without being told, as a C string of "name/arity "
% items. With it a task of facts need not start Prolog only to learn that a body_pred is undefined.
known(Name, Arity) :- current_predicate(system:Name/Arity).
known(Name, Arity) :- '$in_library'(Name, Arity, _).

plain(Name) :-
    atom_codes(Name, [First|Rest]),
    code_type(First, lower),
    forall(member(Code, Rest), code_type(Code, csym)).

main :-
    current_prolog_flag(argv, [Path]),
    setof(Name/Arity, (known(Name, Arity), plain(Name)), Predicates),
    open(Path, write, Out),
    forall(member(Name/Arity, Predicates), format(Out, "\"~w/~w \"~n", [Name, Arity])),
    close(Out).
