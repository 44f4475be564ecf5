"""Times `groundwork explain` on a table, beside scikit-learn's logistic models on the same split.

python tests/bench/explain.py DATA
"""

import argparse
import csv
import json
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, f1_score
from sklearn.model_selection import TunedThresholdClassifierCV


def time_command(command: list[str], rounds: int) -> float:
    seconds = []
    for _ in range(rounds):
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def print_scores(name: str, accuracy: float, f1: float) -> None:
    print(f"{name:28} accuracy {accuracy:.3f}  F1 {f1:.3f}")


def print_peers(folder: Path) -> None:
    about = json.loads((folder / "explanation.json").read_text())
    cases = [json.loads(line) for line in (folder / "chains.jsonl").read_text().splitlines()]
    names = [concept["name"] for concept in about["concepts"]]
    rows = np.array([[name in case["concepts"] for name in names] for case in cases], float)
    labels = np.array([case["label"] == about["positive"] for case in cases])
    test = np.array([case["split"] == "test" for case in cases])
    peers = {
        "logistic": LogisticRegression(),
        "logistic, balanced classes": LogisticRegression(class_weight="balanced"),
        "logistic, threshold for F1": TunedThresholdClassifierCV(
            LogisticRegression(), scoring="f1"
        ),
    }
    for name, model in peers.items():
        verdicts = model.fit(rows[~test], labels[~test]).predict(rows[test])
        print_scores(name, accuracy_score(labels[test], verdicts), f1_score(labels[test], verdicts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="a data set with two classes")
    parser.add_argument("--program", default="build/groundwork")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as out:
        command = [arguments.program, "explain", arguments.data, "--vision", "none", "--out", out]
        seconds = time_command(command, arguments.rounds)
        with Path(out, "metrics.csv").open() as file:
            ours = {
                row["metric"]: float(row["value"])
                for row in csv.DictReader(file)
                if (row["method"], row["split"]) == ("nerd", "test")
            }
        print_scores("groundwork", ours["accuracy"], ours["f1"])
        print_peers(Path(out))
    print(f"groundwork took {seconds:.2f} s")


if __name__ == "__main__":
    main()
