"""Reads exported arrays with NumPy, and checks them against the text that holds the same facts.

check_arrays.py run FOLDER RESULTS_CSV      a run of one model
check_arrays.py perceive FOLDER FACTS_JSONL
"""

import csv
import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Entry = dict[str, Any]


def load(folder: Path, entry: Entry, role: str) -> NDArray[Any]:
    array = np.load(folder / entry[role], allow_pickle=False)
    assert array.dtype == (np.int32 if role == "image" else np.float32), entry[role]
    return array


def check_shapes(folder: Path, index: Entry) -> None:
    images = load(folder, index["objects"], "image")
    assert load(folder, index["objects"], "presence").shape == images.shape
    assert load(folder, index["objects"], "centre").shape == (len(images), 2)
    for concept in index["concepts"]:
        predicted, latent = load(folder, concept, "predicted"), load(folder, concept, "latent")
        assert len(predicted) == len(images if concept["scope"] == "object" else index["images"])
        assert 0 < len(latent) <= len(predicted)
        if concept["kind"] != "position":
            assert load(folder, concept, "umap").shape == (len(latent), 2)
        if concept["kind"] == "categorical":
            assert np.allclose(predicted.sum(axis=1), 1, atol=1e-4)


def check_run(folder: Path, results: Path) -> None:
    index = json.loads((folder / "diagnostics.json").read_text())
    check_shapes(folder, index)
    with results.open() as stream:
        metrics = {row["metric"]: float(row["value"]) for row in csv.DictReader(stream)}
    for concept in index["concepts"]:
        predicted, truth = load(folder, concept, "predicted"), load(folder, concept, "truth")
        known = ~np.isnan(truth[:, 0])
        if concept["kind"] == "categorical":
            score = np.mean(predicted[known].argmax(axis=1) == truth[known].argmax(axis=1))
        else:
            score = np.mean(np.abs(predicted - truth)[known, :2])
        family = "accuracy" if concept["kind"] == "categorical" else "error"
        assert np.isclose(score, metrics[f"{family}.{concept['name']}"], rtol=1e-4), concept


def check_perceive(folder: Path, facts: Path) -> None:
    index = json.loads((folder / "index.json").read_text())
    check_shapes(folder, index)
    scenes = [json.loads(line) for line in facts.read_text().splitlines()]
    assert index["images"] == [scene["image"] for scene in scenes]
    owners = [number for number, scene in enumerate(scenes) for _ in scene["objects"]]
    assert load(folder, index["objects"], "image").tolist() == owners
    rows = {
        "object": [found for scene in scenes for found in scene["objects"]],
        "image": [scene["concepts"] for scene in scenes],
    }
    for concept in index["concepts"]:
        if concept["kind"] == "categorical":
            printed = [row["probabilities"][concept["name"]] for row in rows[concept["scope"]]]
            wanted = [[row[value] for value in concept["values"]] for row in printed]
            assert np.allclose(load(folder, concept, "predicted"), wanted, atol=1e-5)


if __name__ == "__main__":
    {"run": check_run, "perceive": check_perceive}[sys.argv[1]](*map(Path, sys.argv[2:]))
