"""Our tree and Bayes net beside scikit-learn and pgmpy, on the same features and one thread.

    python tests/bench/classifiers.py build/bench_classifiers [SCENES]

Times are processor seconds for fitting alone. Our tree's time includes its cross-validation, so
scikit-learn is shown both for one fit and for the same search over the pruning strength.
"""

import json
import logging
import subprocess
import sys
import tempfile
import time
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pgmpy.estimators import BayesianEstimator, HillClimbSearch
from pgmpy.models import DiscreteBayesianNetwork
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier

RULES = 7
Table = NDArray[np.uint8]  # a row for each scene: its label, then its levels


@dataclass
class Result:
    seconds: float
    f1: float

    def __str__(self) -> str:
        return f"{self.seconds:7.3f} s {self.f1:.3f}"


def fit_trees(train: Table, test: Table) -> list[Result]:
    inputs = np.asfortranarray(train[:, 1:], dtype=np.float32)
    strengths = [errors / len(train) for errors in (1, 3, 10)]
    tree = DecisionTreeClassifier(max_depth=16, ccp_alpha=strengths[1], random_state=1)
    results = []
    for model in (tree, GridSearchCV(tree, {"ccp_alpha": strengths}, cv=5)):
        start = time.process_time()
        model.fit(inputs, train[:, 0])
        seconds = time.process_time() - start
        results.append(Result(seconds, f1_score(test[:, 0], model.predict(test[:, 1:]))))
    return results


def states_of(table: Table, variables: list[Any]) -> pd.DataFrame:
    columns = {f"f{i}": np.digitize(table[:, 1 + i], cuts) for i, cuts in variables}
    return pd.DataFrame({"label": table[:, 0], **columns}).astype("category")


def fit_net(train: Table, test: Table, variables: list[Any]) -> Result:
    data, unseen = states_of(train, variables), states_of(test, variables)
    start = time.process_time()
    graph = HillClimbSearch(data).estimate("bic-d", max_indegree=3, show_progress=False)
    net = DiscreteBayesianNetwork(graph.edges())
    net.add_nodes_from(data.columns)
    tables = BayesianEstimator(net, data).get_parameters(prior_type="BDeu", n_jobs=1)
    seconds = time.process_time() - start
    joint = np.zeros((2, len(unseen)))  # all else is observed, so inference is one product
    for label in (0, 1):
        rows = unseen.astype(int).assign(label=label)
        for table in tables:
            joint[label] += np.log(table.values[tuple(rows[name] for name in table.variables)])
    return Result(seconds, f1_score(test[:, 0], joint[1] > joint[0]))


def compare(program: str, rule: int, scenes: str) -> list[Result]:
    with tempfile.TemporaryDirectory() as folder:
        ours = json.loads(subprocess.check_output([program, str(rule), scenes, folder]))
        train, test = (
            np.fromfile(Path(folder) / name, np.uint8).reshape(ours["features"] + 1, -1).T
            for name in ("train.u8", "test.u8")
        )
    tree, net = (Result(ours[name]["seconds"], ours[name]["f1"]) for name in ("tree", "bayes"))
    results = [tree, *fit_trees(train, test), net, fit_net(train, test, ours["bayes"]["variables"])]
    print(*results, ours["rule"], sep=" | ", flush=True)
    return results


def main() -> None:
    warnings.simplefilter("ignore", FutureWarning)
    logging.getLogger("pgmpy").setLevel(logging.ERROR)
    scenes = sys.argv[2] if len(sys.argv) > 2 else "5000"
    names = ("tree", "sklearn, 1 fit", "sklearn, tuned", "bayes", "pgmpy")
    print(*(f"{name:>15}" for name in names), sep=" | ")
    rows = [compare(sys.argv[1], rule, scenes) for rule in range(RULES)]
    means = (
        Result(np.mean([cell.seconds for cell in column]), np.mean([cell.f1 for cell in column]))
        for column in zip(*rows, strict=True)
    )
    print(*means, "mean", sep=" | ")


if __name__ == "__main__":
    main()
