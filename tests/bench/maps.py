"""Times UMAP beside warmed-up umap-learn, on latents from `groundwork perceive --npy`.

python tests/bench/maps.py arrays/color.latent.npy arrays/shape.latent.npy
"""

import argparse
import os
import sys
from pathlib import Path

import numpy as np
from harness import PEERS, add_common_options, print_table

sys.path.append(str(PEERS))
from embedding import Embedding, Rows, ours, theirs, trust


def fastest(embeddings: list[Embedding]) -> Embedding:
    return min(embeddings, key=lambda embedding: embedding.seconds)


def compare(name: str, rows: Rows, options: argparse.Namespace) -> list[dict[str, str]]:
    cores, rounds = len(os.sched_getaffinity(0)), range(options.rounds)
    program = options.build / "bench_embedding"
    lines = []
    for threads, seed in (1, 0), (cores, None):
        own = fastest([ours(program, rows, threads) for _ in rounds])
        peer = fastest([theirs(rows, seed) for _ in rounds])
        lines.append(
            {
                "latents": f"{name}, {len(rows)} x {rows.shape[1]}",
                "threads": str(threads),
                "Groundwork": f"{own.seconds:.2f} s",
                "umap-learn": f"{peer.seconds:.2f} s",
                "ratio": f"{peer.seconds / own.seconds:.1f}",
                "our trust": f"{trust(rows, own):.4f}",
                "its trust": f"{trust(rows, peer):.4f}",
            }
        )
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_common_options(parser)
    parser.add_argument("--count", type=int, default=10_000, help="rows taken from each file")
    parser.add_argument("files", type=Path, nargs="+")
    options = parser.parse_args()
    sets = {path.name: np.load(path)[: options.count] for path in options.files}
    # Compiles both ways of running, on enough rows for its approximate search.
    for seed in 0, None:
        theirs(next(iter(sets.values()))[:4200], seed)
    print_table([line for name, rows in sets.items() for line in compare(name, rows, options)])


if __name__ == "__main__":
    main()
