"""Writes seeded tasks of three kinds, at any size, for learn.py: learn_tasks.py OUT COUNT..."""

import argparse
import random
from collections.abc import Callable
from pathlib import Path

# The bias, the background's facts, and each example with its label.
Task = tuple[str, list[str], list[tuple[str, bool]]]


def declare(signatures: dict[str, str]) -> str:
    """Declares predicates with their types. The first is the head."""
    lines = []
    for index, (name, types) in enumerate(signatures.items()):
        kind = "body" if index else "head"
        lines.append(f"{kind}_pred({name},{types.count(',') + 1}). type({name},({types},)).\n")
    return "".join(lines)


def molecules(rng: random.Random, count: int) -> Task:
    """Active: a charged nitrogen bonded to an oxygen, or a sulphur bonded to a charged carbon."""
    elements = ["carbon", "oxygen", "nitrogen", "sulphur", "hydrogen"]
    facts, examples = [], []
    for molecule in range(count):
        atoms = [(rng.choice(elements), rng.random() < 0.5) for _ in range(rng.randint(5, 12))]
        tree = [(atom, rng.randrange(atom)) for atom in range(1, len(atoms))]
        bonds = tree + [(b, a) for a, b in tree]
        for index, (element, charged) in enumerate(atoms):
            name = f"a{molecule}_{index}"
            facts += [f"part(m{molecule},{name})", f"{element}({name})"]
            facts += [f"charged({name})"] * charged
        facts += [f"bond(a{molecule}_{a},a{molecule}_{b})" for a, b in bonds]
        wanted = [(("nitrogen", True), "oxygen"), (("carbon", True), "sulphur")]
        label = any((atoms[a], atoms[b][0]) in wanted for a, b in bonds)
        examples.append((f"active(m{molecule})", label))
    signatures = {"active": "molecule", "part": "molecule,atom", "bond": "atom,atom"}
    signatures |= dict.fromkeys([*elements, "charged"], "atom")
    return declare(signatures) + "max_vars(4).\n", facts, examples


def purchases(rng: random.Random, count: int) -> Task:
    """A person buys what a friend likes if it is cheap, or what is made in their own town."""
    people, items, towns = range(count // 5 + 20), range(count // 20 + 20), range(30)
    home, origin = ([rng.choice(towns) for _ in group] for group in (people, items))
    friends, likes = ([rng.sample(group, 3) for _ in people] for group in (people, items))
    cheap = [rng.random() < 0.5 for _ in items]
    facts = [f"lives(p{p},t{home[p]})" for p in people]
    facts += [f"made(i{i},t{origin[i]})" for i in items]
    facts += [f"{'cheap' if cheap[i] else 'dear'}(i{i})" for i in items]
    facts += [f"friend(p{p},p{q})" for p in people for q in friends[p]]
    facts += [f"likes(p{p},i{i})" for p in people for i in likes[p]]
    examples = []
    for _ in range(count):
        person = rng.choice(people)
        heard_of = [item for friend in friends[person] for item in likes[friend]]
        item = rng.choice(heard_of if rng.random() < 0.5 else items)
        label = (item in heard_of and cheap[item]) or origin[item] == home[person]
        examples.append((f"buys(p{person},i{item})", label))
    signatures = {"buys": "person,item", "lives": "person,town", "made": "item,town"}
    signatures |= {"friend": "person,person", "likes": "person,item"}
    signatures |= {"cheap": "item", "dear": "item"}
    return declare(signatures) + "max_vars(4).\n", facts, examples


def reachability(rng: random.Random, count: int) -> Task:
    """Recursion: one node lies above another in a forest of long chains."""
    nodes = count // 2 + 40
    parent = [max(n - rng.randint(1, 2), n - n % 40) if n % 40 else None for n in range(nodes)]
    facts = [f"link(n{above},n{n})" for n, above in enumerate(parent) if above is not None]
    facts += [f"marked(n{n})" for n in range(nodes) if rng.random() < 0.3]
    examples = []
    for _ in range(count):
        low = rng.randrange(nodes)
        high, step = low - low % 40 + rng.randrange(40), parent[low]
        while step is not None and step != high:
            step = parent[step]
        examples.append((f"above(n{high},n{low})", step is not None))
    signatures = {"above": "node,node", "link": "node,node", "marked": "node"}
    return declare(signatures) + "enable_recursion. max_vars(4).\n", facts, examples


def write(
    folder: Path, make: Callable[[random.Random, int], Task], count: int, noise: float
) -> None:
    rng = random.Random(count)
    bias, facts, examples = make(rng, count)
    lines = [
        f"{'pos' if label != (rng.random() < noise) else 'neg'}({example}).\n"
        for example, label in examples
    ]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "bias.pl").write_text(bias)
    (folder / "bk.pl").write_text("".join(f"{fact}.\n" for fact in sorted(facts)))
    (folder / "exs.pl").write_text("".join(sorted(lines, key=lambda line: line[0] == "n")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("counts", type=int, nargs="+", help="numbers of examples")
    options = parser.parse_args()
    for count in options.counts:
        for make in (molecules, purchases, reachability):
            write(options.out / f"{make.__name__}-{count}", make, count, 0)
        write(options.out / f"noisy-purchases-{count}", purchases, count, 0.05)


if __name__ == "__main__":
    main()
