"""The seeded inputs of commands.py. Each is made when first asked for, and kept for later cases."""

import csv
import functools
import json
import os
import random
import shlex
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from harness import PEERS, output_of
from learn_tasks import Task, declare, write
from PIL import Image

SEED = 60317
COLOURS = "gray red blue green brown purple cyan yellow".split()
SHAPES = "cube sphere cylinder".split()


def kept(make: Callable[..., object]) -> Callable[..., Path]:
    """Turns `make(folder, *sizes)` into a function from the sizes to the filled folder."""

    @functools.wraps(make)
    def find(*sizes: int) -> Path:
        folder = Path(os.environ["BENCH_INPUTS"], "-".join([make.__name__, *map(str, sizes)]))
        done = folder.with_suffix(".done")
        if not done.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            make(folder, *sizes)
            done.touch()
        return folder

    return find


def groundwork(*words: object) -> str:
    return output_of(["groundwork", *map(str, words)])


@kept
def scenes(folder: Path, count: int) -> None:
    groundwork("synth", "clevr", "--count", count, "--seed", SEED, "--out", folder)


@kept
def trained(folder: Path) -> None:
    out = folder / "model.safetensors"
    groundwork("train", scenes(1500), "--set", "steps=300", "--cache", folder, "--out", out)


def model() -> Path:
    return trained() / "model.safetensors"


def save_picture(path: Path, rng: np.random.Generator, width: int, height: int) -> None:
    """Smooth colours under sensor noise, which compress about as a photograph does."""
    smooth = Image.fromarray(rng.integers(20, 220, (6, 8, 3), np.uint8)).resize((width, height))
    noise = rng.integers(0, 16, (height, width, 1), np.uint8)
    Image.fromarray(np.asarray(smooth) + noise).save(path, quality=90)


@kept
def photos(folder: Path, count: int) -> None:
    rng = np.random.default_rng(SEED)
    for number in range(count):
        save_picture(folder / f"{number}.jpg", rng, 4032, 3024)


@kept
def facts(folder: Path, count: int) -> None:
    """What the model perceives, repeated under new names."""
    seen = [json.loads(line) for line in groundwork("perceive", model(), scenes(1500)).splitlines()]
    with (folder / "facts.jsonl").open("w") as file:
        for number in range(count):
            print(json.dumps(seen[number % len(seen)] | {"image": f"{number}.png"}), file=file)


def write_table(folder: Path, rows: int, columns: int, key: str, pattern: str) -> None:
    """Findings of 2 to 4 values, a number, and a noisy label that depends on four findings."""
    rng = np.random.default_rng(SEED)
    codes = rng.integers(0, 2 + np.arange(columns) % 3, (rows, columns))
    ill = (codes[:, 0] == 1) & (codes[:, 1] == 2) | (codes[:, 2] == 3) & (codes[:, 3] == 0)
    labels = np.where(ill ^ (rng.random(rows) < 0.05), "ill", "well")
    findings = np.array(["absent", "mild", "marked", "severe"])[codes].tolist()
    with (folder / "cases.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow([key, *(f"finding_{n}" for n in range(columns)), "age", "label"])
        for row, age in enumerate(rng.integers(18, 90, rows)):
            table.writerow([pattern.format(row), *findings[row], age, labels[row]])


@kept
def table(folder: Path, rows: int, columns: int) -> None:
    write_table(folder, rows, columns, "id", "c{}")


@kept
def species(folder: Path, rows: int, columns: int, classes: int) -> None:
    """Findings of yes or no, each of which is common in some classes and rare in most."""
    rng = np.random.default_rng(SEED)
    labels = np.arange(rows) % classes
    found = rng.random((rows, columns)) < rng.beta(0.4, 1.2, (classes, columns))[labels]
    header = ",".join(["id", *(f"finding_{column}" for column in range(columns)), "label"])
    cells = np.column_stack([np.arange(rows), found, labels])
    np.savetxt(folder / "cases.csv", cells, fmt="%d", delimiter=",", header=header, comments="")


@kept
def clinic(folder: Path, rows: int) -> None:
    write_table(folder, rows, 12, "image", "{}.jpg")
    rng = np.random.default_rng(SEED)
    for row in range(rows):
        save_picture(folder / f"{row}.jpg", rng, 320, 240)


@kept
def explained_table(folder: Path, rows: int) -> None:
    groundwork("explain", table(rows, 20), "--out", folder)


@kept
def explained_clinic(folder: Path, rows: int) -> None:
    groundwork("explain", clinic(rows), "--vision", "none", "--out", folder)


@kept
def tuning(folder: Path, rows: int) -> None:
    groundwork("export", explained_clinic(rows), "--out", folder / "tuning")


@kept
def factory(folder: Path) -> None:
    """Stands in for LLaMA-Factory: it saves two checkpoints at once, and serves a fixed answer."""
    server = shlex.join(
        [sys.executable, str(PEERS / "chat_server.py"), "served", "Diagnosis: ill."]
    )
    (folder / "llamafactory-cli").write_text(f"""#!/bin/sh
if [ "$1" = train ]; then
    for step in 1 2; do
        mkdir -p adapter/checkpoint-$step
        echo $step >adapter/checkpoint-$step/adapter_model.safetensors
    done
    exit
fi
rm -rf served && mkdir served && ln -s /dev/null served/requests.jsonl
(until [ -s served/address ]; do sleep 0.01; done; echo "running on $(cat served/address) .") &
exec {server}
""")
    (folder / "llamafactory-cli").chmod(0o755)


@kept
def rated_study(folder: Path, raters: int, cases: int) -> None:
    sizes = ["--raters", raters, "--cases", cases]
    groundwork("study", explained_table(30_000), *sizes, "--seed", SEED, "--out", folder)
    rng = random.Random(SEED)
    with (folder / "key.csv").open() as key, (folder / "ratings.csv").open("w") as file:
        print("page,item,rating", file=file)
        for row in csv.DictReader(key):
            print(row["page"], row["item"], rng.choice("ABCDE"), sep=",", file=file)


def parcels(rng: random.Random, count: int) -> Task:
    """A van is refused if a heavy parcel lies on a fragile one, or one is both wet and live."""
    kinds = ["heavy", "fragile", "wet", "live", "cold", "urgent", "insured", "foreign"]
    background, examples = [], []
    for van in range(count):
        load = [{k for k in kinds if rng.random() < 0.25} for _ in range(rng.randint(2, 9))]
        stacked = [(top, rng.randrange(top)) for top in range(1, len(load))]
        for index, parcel in enumerate(load):
            background.append(f"carries(v{van},p{van}_{index})")
            background += [f"{kind}(p{van}_{index})" for kind in parcel]
        background += [f"on(p{van}_{top},p{van}_{low})" for top, low in stacked]
        crushed = any("heavy" in load[top] and "fragile" in load[low] for top, low in stacked)
        examples.append((f"refused(v{van})", crushed or any({"wet", "live"} <= p for p in load)))
    signatures = {"refused": "van", "carries": "van,parcel", "on": "parcel,parcel"}
    return declare(signatures | dict.fromkeys(kinds, "parcel")), background, examples


@kept
def task(folder: Path, count: int) -> None:
    write(folder, parcels, count, 0)


def write_job(folder: Path, rules: int, seeds: int, **keys: object) -> None:
    texts = [f"exists {colour} {shape}" for colour in COLOURS for shape in SHAPES][:rules]
    job = {"data": "rendered", "data_seed": SEED, "rules": texts, "seeds": list(range(seeds))}
    (folder / "job.yaml").write_text(json.dumps(job | keys))


@kept
def wide_job(folder: Path, seeds: int) -> None:
    """Has 300 reasoner tasks a seed."""
    write_job(folder, 20, seeds, supervision=["0.5%", "1%", "2%", "4%"])


@kept
def reasoning_job(folder: Path, seeds: int) -> None:
    """Has 30 tasks a seed, on true facts."""
    write_job(folder, 10, seeds, facts="truth", train_size=200, test_size=200)


@kept
def training_job(folder: Path, seeds: int) -> None:
    sizes = {"pool": 100, "held_out": 50, "train_size": 50, "test_size": 50}
    write_job(folder, 2, seeds, supervision=50, model={"steps": 30}, **sizes)


@kept
def finished_run(folder: Path, seeds: int) -> None:
    groundwork("run", reasoning_job(seeds) / "job.yaml", "--out", folder / "run")


@kept
def cache(folder: Path, entries: int) -> None:
    rng = random.Random(SEED)
    for _ in range(entries):
        stem = f"{rng.getrandbits(128):032x}-240x160"
        (folder / f"{stem}.sum").write_bytes(b"\1" * 4)
        (folder / f"{stem}.data").write_bytes(b"\1" * 4096)
