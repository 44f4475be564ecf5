% Each count has a state, and each table adds to the log odds.
holds(Scene) :-
    image(Scene, _),
    net_count_1(Scene, N1), net_state(N1, [1], S1),
    net_evidence_0(S1, E0),
    E0 > -0.066543446610347862.
net_state(Count, Cuts, State) :-
    aggregate_all(count, (member(Cut, Cuts), Count >= Cut), State).
net_count_1(Scene, Count) :-
    aggregate_all(set(A), (contains(Scene, A), has(A, color, red)), L1), length(L1, Count).
net_evidence_0(0, -4.3944491546724391).
net_evidence_0(1, 3.044522437723423).
