"""What commands.py times. A function for each command yields its cases, small before large.

A case runs in an empty folder of its own, with an empty cache.
"""

import os
import shutil
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import command_inputs as inputs
from harness import PEERS, chat_server


@dataclass
class Case:
    name: str
    input: str
    command: list[object]
    peer: list[object] | None = None  # the arguments of peers/everyday.py
    prepare: Callable[[], object] = lambda: None  # runs in the case's folder, and is not timed


Cases = Iterator[Case]
COMMANDS: dict[str, Callable[[], Cases]] = {}
RESNET = "timm/resnet18.a1_in1k"
PEER = [sys.executable, PEERS / "everyday.py"]


def timed(cases: Callable[[], Cases]) -> Callable[[], Cases]:
    COMMANDS[cases.__name__.rstrip("_")] = cases
    return cases


def case(name: str, size: str, *arguments: object, peer: list[object] | None = None) -> Case:
    return Case(name, size, ["groundwork", *name.split(), *arguments], peer)


@timed
def help_() -> Cases:
    yield case("--version", "")
    yield case("help", "one command", "run")
    yield case("help --man", "all commands and keys")


@timed
def doctor() -> Cases:
    yield case("doctor", "one check", "cpu")
    checks = "cpu blas zeromq mpi prolog modules cache".split()
    yield case("doctor", "all but Slurm and the GPU", *checks)


@timed
def cache() -> Cases:
    for entries in (10, 5000):
        yield case("cache", f"{entries:,} entries", inputs.cache(entries))


@timed
def fetch() -> Cases:
    small, large = [RESNET], ["facebook/dinov2-base", "microsoft/resnet-50"]
    for names, size in ((small, "47 MB"), (small + large, "495 MB")):
        inputs.groundwork("fetch", *names)
        yield case("fetch", f"{size}, already downloaded", *names)


@timed
def synth() -> Cases:
    for count in (50, 1500):
        yield case("synth", f"{count:,} images", "clevr", "--count", count, "--out", "out")


@timed
def inspect() -> Cases:
    for rows, columns in ((1000, 20), (300_000, 20), (20_000, 250)):
        path = inputs.table(rows, columns) / "cases.csv"
        yield case("inspect", f"{rows:,} rows, {columns} findings", path, peer=["count", path])
    for count in (100, 1500):
        folder = inputs.scenes(count)
        yield case("inspect --decode", f"{count:,} PNG files", folder, peer=["decode", folder])


@timed
def init() -> Cases:
    for rows in (300, 3000):
        yield case("init", f"{rows:,} images with a table", inputs.clinic(rows), "--target=label")


@timed
def train() -> Cases:
    for count, steps in ((100, 20), (1500, 300)):
        arguments = [inputs.scenes(count), f"--set=steps={steps}", "--out=model.safetensors"]
        yield case("train", f"{count:,} images, {steps} steps", *arguments)


@timed
def perceive() -> Cases:
    model, one = inputs.model(), min(inputs.scenes(100).rglob("*.png"))
    yield case("perceive", "1 PNG file", model, one)
    yield case("perceive", "1,500 PNG files", model, inputs.scenes(1500))
    for count, size in ((1, "1 photo"), (20, "20 photos")):
        folder = inputs.photos(count)
        yield case("perceive", f"{size} of 12 megapixels", model, folder, peer=["decode", folder])
    for path, size in ((one, "1 PNG file"), (inputs.scenes(100), "100 PNG files")):
        yield case("perceive --overlay", size, "seen", model, path)
    for count in (100, 1500):
        yield case(
            "perceive --umap --npy", f"{count:,} PNG files", "out", model, inputs.scenes(count)
        )


@timed
def learn() -> Cases:
    for name in ("learn", "learn --extended", "learn --reasoner tree"):
        for count in (300, 30_000):
            yield case(name, f"{count:,} examples", inputs.task(count))


@timed
def apply() -> Cases:
    for count in (500, 50_000):
        path = inputs.facts(count) / "facts.jsonl"
        yield case(
            "apply", f"facts of {count:,} images", "exists red cube", path, peer=["apply", path]
        )
    for count in (100, 1500):
        arguments = [inputs.model(), "exists red cube", inputs.scenes(count)]
        yield case("apply --model", f"{count:,} PNG files", *arguments)


@timed
def library() -> Cases:
    for count in (100, 1500):
        files = sorted(inputs.scenes(count).rglob("*.png"))
        lines = inputs.groundwork("apply", "--model", inputs.model(), "exists red", *files[::2])
        verdicts = [line.split("\t")[:2] for line in lines.splitlines()]
        examples = [word for path, verdict in verdicts for word in (f"--{verdict}", path)]
        command = ["learn_and_apply", inputs.model(), *examples, "--judge", *files[1::2]]
        yield Case("learn_and_apply", f"{count:,} PNG files, through the C library", command)


@timed
def plan() -> Cases:
    for seeds in (3, 60):
        yield case("plan", f"{seeds * 300:,} cells", inputs.wide_job(seeds) / "job.yaml")


@timed
def submit() -> Cases:
    for seeds in (3, 60):
        yield case(
            "submit --dry-run", f"{seeds * 300:,} cells", inputs.wide_job(seeds) / "job.yaml"
        )


@timed
def run() -> Cases:
    for seeds in (1, 50):
        job = inputs.reasoning_job(seeds) / "job.yaml"
        yield case("run", f"{seeds * 30:,} cells on true facts", job)
    for seeds, size in ((1, "1 model"), (10, "10 models")):
        yield case("run", f"{size} of 30 steps", inputs.training_job(seeds) / "job.yaml")


@timed
def worker() -> Cases:
    coordinator = "groundwork run drill --out r --workers 0 --set seconds=0 --set feeds=0"
    script = f"{coordinator} --set tasks=$0 & groundwork worker --join r"
    for tasks in (300, 30_000):
        command = ["sh", "-ec", f"{script}; wait $!", tasks]
        yield Case("worker", f"{tasks:,} empty tasks, with their coordinator", command)


@timed
def status() -> Cases:
    for seeds in (1, 50):
        yield case("status", f"{seeds * 30:,} cells", inputs.finished_run(seeds) / "run")


@timed
def report() -> Cases:
    for name, extra in (("report", []), ("report --export", ["paper"])):
        for seeds in (1, 50):
            folder = inputs.finished_run(seeds) / "run"
            yield case(name, f"{seeds * 30:,} cells", *extra, folder, "--out=page.html")
    for rows in (1000, 30_000):
        yield case(
            "report", f"{rows:,} explained cases", inputs.explained_table(rows), "--out=a.html"
        )


@timed
def explain() -> Cases:
    for rows, columns in ((1000, 20), (30_000, 20), (1000, 200)):
        path = inputs.table(rows, columns) / "cases.csv"
        size = f"{rows:,} rows, {columns} findings"
        yield case("explain", size, path, "--out=why", peer=["logistic", path])
    for rows, columns, classes in ((3000, 200, 10), (6000, 112, 200)):
        path = inputs.species(rows, columns, classes) / "cases.csv"
        size = f"{rows:,} rows, {columns} findings, {classes} classes"
        yield case("explain", size, path, "--out=why", peer=["logistic", path])
    inputs.groundwork("fetch", RESNET)
    for rows in (100, 1000):
        yield case("explain --vision resnet", f"{rows:,} images", inputs.clinic(rows), "--out=why")
    for rows in (1000, 30_000):
        arguments = [inputs.explained_table(1000), inputs.table(rows, 20) / "cases.csv"]
        yield case("explain --using", f"{rows:,} rows", *arguments)


@timed
def correct() -> Cases:
    for rows in (1000, 30_000):
        arguments = [inputs.explained_table(rows), f"c{rows - 1}", "finding_1=marked"]
        yield case("correct", f"the last of {rows:,} cases", *arguments)


@timed
def study() -> Cases:
    for rows, raters, cases in ((1000, 3, 8), (30_000, 200, 50)):
        arguments = [inputs.explained_table(rows), "--raters", raters, "--cases", cases, "--out=s"]
        yield case("study", f"{raters} pages, from {rows:,} cases", *arguments)


@timed
def tally() -> Cases:
    for raters, cases in ((3, 8), (200, 250)):
        folder = inputs.rated_study(raters, cases)
        size = f"{raters * cases * 4:,} ratings"
        yield case("tally", size, folder, folder / "ratings.csv", peer=["tally", folder])


@timed
def export() -> Cases:
    for rows in (300, 3000):
        yield case("export", f"{rows:,} cases", inputs.explained_clinic(rows), "--out=tuning")


@timed
def ask() -> Cases:
    with chat_server("Present: mild finding 0. Diagnosis: ill.") as address:
        for rows in (300, 3000):
            arguments = [inputs.explained_clinic(rows), "--server", address, "--out=answers"]
            yield case("ask", f"the test part of {rows:,} cases", *arguments)


@timed
def tune() -> Cases:
    path = f"PATH={inputs.factory()}:{os.environ['PATH']}"
    for rows in (300, 3000):
        source = inputs.tuning(rows) / "tuning"
        yield Case(
            "tune",
            f"{rows:,} cases, 2 checkpoints",
            ["env", path, "groundwork", "tune", "tuning"],
            prepare=lambda source=source: shutil.copytree(source, "tuning", copy_function=os.link),
        )
