"""`groundwork perceive` beside the PyTorch twin with Pillow, on the same PNG files and cores.

Groundwork's time is that of its whole process. The twin's leaves out starting Python, loading and
compiling, except in the last line: one image, as a whole process for both.
"""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

from harness import (
    PEERS,
    TWIN_PYTHON,
    add_common_options,
    output_of,
    pinned,
    print_table,
    seconds_of,
)

FORMS = {
    "eager": [],
    "eager-bf16": ["--bf16"],
    "compiled": ["--compile"],
    "compiled-bf16": ["--compile", "--bf16"],
}
BATCH = 16  # the twin's: a ragged last batch would make it compile twice
LATENCY_RUNS = 21


def link_images(source: Path, most: int, folder: Path) -> list[Path]:
    files = sorted(source.resolve().rglob("*.png"))[:most]
    if len(files) < BATCH:
        sys.exit(f"{source}: fewer than {BATCH} PNG files")
    folder.mkdir()
    for number, file in enumerate(files[: len(files) // BATCH * BATCH]):
        (folder / f"{number:06}.png").symlink_to(file)
    return sorted(folder.iterdir())


def object_count(lines: list[str]) -> int:
    return sum(len(json.loads(line)["objects"]) for line in lines)


def race(
    options: argparse.Namespace, cores: int, ours: list, twin: list, count: int
) -> dict[str, str]:
    command = [*pinned(cores), *ours]
    speed = count / min(seconds_of(command) for _ in range(options.rounds))
    row = {"cores": str(cores), "groundwork": f"{speed:.0f}"}
    fastest = 0.0
    for form in options.forms:
        output = output_of([*pinned(cores), *twin, *FORMS[form], f"--rounds={options.rounds}"])
        *lines, timing = output.splitlines()
        rival = count / json.loads(timing)["seconds"]
        row[form], fastest = f"{rival:.0f}", max(fastest, rival)
    counts = object_count(output_of(command).splitlines()), object_count(lines[-count:])
    return row | {
        "ratio": f"{speed / fastest:.2f}",
        "objects found": f"{counts[0]} and {counts[1]}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_common_options(parser)
    parser.add_argument("model", type=Path)
    parser.add_argument("images", type=Path, help="a folder with PNG files below it")
    parser.add_argument("--count", type=int, default=208, help="the most files to use")
    parser.add_argument("--cores", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--forms", choices=FORMS, nargs="+", default=list(FORMS))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        case, folder = Path(name) / "case", Path(name) / "images"
        files = link_images(options.images, options.count, folder)
        output_of([options.build / "bench_case", "--model", options.model, case])
        ours = [options.build / "groundwork", "perceive", options.model]
        twin = [*TWIN_PYTHON, PEERS / "perceive.py", case]
        rows = [
            race(options, n, [*ours, folder], [*twin, folder], len(files)) for n in options.cores
        ]
        latency = statistics.median(seconds_of([*ours, files[0]]) for _ in range(LATENCY_RUNS))
        twin_latency = seconds_of([*twin, files[0]])
    print(f"Images a second, on {len(files)} files.")
    print_table(rows)
    print(
        f"One image, whole process: {latency * 1e3:.1f} ms; the twin {twin_latency * 1e3:.0f} ms."
    )


if __name__ == "__main__":
    main()
