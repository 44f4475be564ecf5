"""The nearest thing to some of our commands in everyday Python, for tests/bench/commands.py.

    everyday.py count|decode|apply|logistic|tally PATH

It prints the seconds that the work took, without imports, and the name of the tool.
"""

import json
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
from PIL import Image
from sklearn.linear_model import LogisticRegression


def count(path: Path) -> str:
    for _, column in pd.read_csv(path).items():
        column.value_counts()
    return "pandas"


def decode(folder: Path) -> str:
    def shrink(path: Path) -> None:
        image = Image.open(path)
        image.draft("RGB", (240, 160))
        image.resize((240, 160), Image.Resampling.BOX)

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(shrink, [*folder.rglob("*.png"), *folder.rglob("*.jpg")]))
    return "Pillow"


def apply(path: Path) -> str:
    with path.open() as lines, open(os.devnull, "w") as out:
        for scene in map(json.loads, lines):
            found = [o for o in scene["objects"] if (o["color"], o["shape"]) == ("red", "cube")]
            print(scene["image"], bool(found), file=out)
    return "json"


def logistic(path: Path) -> str:
    cases = pd.read_csv(path, index_col="id")
    labels, rows = cases.pop("label"), pd.get_dummies(cases)
    LogisticRegression(max_iter=1000).fit(rows, labels).predict(rows)
    return "scikit-learn"


def tally(folder: Path) -> str:
    rated = pd.read_csv(folder / "key.csv").merge(pd.read_csv(folder / "ratings.csv"))
    signs = rated["truth"].map({"A": -1, "E": 1})
    scores = rated["rating"].map(dict(zip("ABCDE", range(-2, 3), strict=True))) * signs
    scores.groupby(rated["method"]).agg(["mean", "sem"])
    return "pandas"


if __name__ == "__main__":
    work = {job.__name__: job for job in (count, decode, apply, logistic, tally)}[sys.argv[1]]
    started = time.perf_counter()
    tool = work(Path(sys.argv[2]))
    print(time.perf_counter() - started, tool)
