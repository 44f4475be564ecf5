% there is a red object
holds(Scene) :-
    image(Scene, _),
    contains(Scene, A), has(A, color, red).
