"""Groundwork's UMAP beside umap-learn's: how long each takes, and how well it keeps neighbours.

As a program, it fails unless the two are about as trustworthy on scikit-learn's digits.
"""

import subprocess
import sys
import tempfile
import time
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import load_digits
from sklearn.manifold import trustworthiness
from umap import UMAP

NEIGHBOURS = 15
TOLERANCE = 0.005

Rows = NDArray[np.float32]


@dataclass
class Embedding:
    places: Rows
    seconds: float


def ours(program: Path | str, rows: Rows, threads: int) -> Embedding:
    """The time is that of the whole process."""
    with tempfile.TemporaryDirectory() as folder:
        given, found = Path(folder) / "rows", Path(folder) / "places"
        rows.tofile(given)
        started = time.perf_counter()
        options = [f"--width={rows.shape[1]}", f"--threads={threads}"]
        subprocess.run([program, *options, given, found], check=True)
        seconds = time.perf_counter() - started
        return Embedding(np.fromfile(found, np.float32).reshape(-1, 2), seconds)


def theirs(rows: Rows, seed: int | None) -> Embedding:
    """With a seed umap-learn uses one thread; without, all cores, and no two maps are alike."""
    warnings.filterwarnings("ignore", module="umap|sklearn")
    started = time.perf_counter()
    places = UMAP(n_neighbors=NEIGHBOURS, random_state=seed).fit_transform(rows)
    return Embedding(places, time.perf_counter() - started)


def trust(rows: Rows, embedding: Embedding) -> float:
    return float(trustworthiness(rows, embedding.places, n_neighbors=NEIGHBOURS))


def digits() -> Rows:
    return load_digits().data.astype(np.float32)


def main() -> None:
    rows = digits()
    own, peer = trust(rows, ours(sys.argv[1], rows, 2)), trust(rows, theirs(rows, 0))
    print(f"trustworthiness {own:.4f}, and {peer:.4f} for umap-learn")
    sys.exit(own < peer - TOLERANCE)


if __name__ == "__main__":
    main()
