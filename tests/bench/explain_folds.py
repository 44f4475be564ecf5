"""Cross-validates `groundwork explain` on a table's training and validation cases, so that designs
can be compared without the test cases. Other arguments are passed to `explain`.

python tests/bench/explain_folds.py DATA [--folds N] [--set corrupt=0.2]
"""

import argparse
import csv
import json
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

SLICES, TEST_SLICES = 20, 4
SHOWN = ("accuracy", "f1", "corrected.gain", "corrected.edits")


def explain(program: str, data: str | Path, out: Path, *more: str) -> None:
    command = [program, "explain", str(data), "--vision", "none", "--out", str(out), *more]
    subprocess.run(command, check=True, capture_output=True)


def read_cases(folder: Path) -> tuple[list[str], list[list[str]], np.ndarray, np.ndarray]:
    """Returns the columns, their cells, the concepts as numbers, and the labels."""
    about = json.loads((folder / "explanation.json").read_text())
    lines = map(json.loads, (folder / "chains.jsonl").read_text().splitlines())
    cases = [case for case in lines if case["split"] != "test"]
    names = [concept["name"] for concept in about["concepts"]]
    columns = list(dict.fromkeys(each["group"] or each["name"] for each in about["concepts"]))
    cells = []
    for case in cases:
        values = {name.partition("=")[0]: name.partition("=")[2] for name in case["concepts"]}
        cells.append([values.get(column, "no") or "yes" for column in columns])
    numbers = np.array([[name in case["concepts"] for name in names] for case in cases], float)
    labels = np.array([case["label"] == about["positive"] for case in cases])
    return columns, cells, numbers, labels


def divide(labels: np.ndarray, fold: int, validation: int) -> np.ndarray:
    """Five folds in a row test every case once."""
    random = np.random.default_rng(100 + fold * TEST_SLICES // SLICES)
    slices = np.zeros(len(labels), int)
    for label in (False, True):
        members = np.flatnonzero(labels == label)
        slices[random.permutation(members)] = np.arange(len(members)) % SLICES
    slices = (slices + TEST_SLICES * fold) % SLICES
    return np.select(
        [slices < TEST_SLICES, slices < TEST_SLICES + validation], ["test", "val"], "train"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="a fully annotated data set with two classes")
    parser.add_argument("--program", default="build/groundwork")
    parser.add_argument("--folds", type=int, default=20)
    parser.add_argument("--validation", type=int, default=2, help="in twentieths of the cases")
    arguments, more = parser.parse_known_args()
    results: dict[str, list[float]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        out, table = Path(scratch, "out"), Path(scratch, "fold", "table.csv")
        table.parent.mkdir()
        explain(arguments.program, arguments.data, out)
        columns, cells, numbers, labels = read_cases(out)
        for fold in range(arguments.folds):
            parts = divide(labels, fold, arguments.validation)
            with table.open("w", newline="") as file:
                writer = csv.writer(file)
                writer.writerow([*columns, "label", "split"])
                for row, label, part in zip(cells, labels, parts, strict=True):
                    writer.writerow([*row, "yes" if label else "no", part])
            explain(arguments.program, table, out, "--seed", str(100 + fold), *more)
            for line in csv.DictReader((out / "metrics.csv").read_text().splitlines()):
                if line["split"] == "test" and line["metric"] in SHOWN:
                    name = f"{line['method']} {line['facts']} {line['metric']}"
                    results[name].append(float(line["value"]))
            test = parts == "test"
            peer = LogisticRegression(class_weight="balanced").fit(numbers[~test], labels[~test])
            results["balanced logistic f1"].append(
                f1_score(labels[test], peer.predict(numbers[test]))
            )
    for name, values in results.items():
        print(f"{name:44} {np.mean(values):.4f}")


if __name__ == "__main__":
    main()
