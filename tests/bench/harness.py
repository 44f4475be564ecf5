"""What the benchmarks of perception share: options, running programs on given cores, and tables."""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PEERS = ROOT / "tests" / "peers"

# Starts a twin. By default glibc unmaps large tensors, and every step faults their pages in again.
TWIN_PYTHON = ["env", "MALLOC_MMAP_MAX_=0", f"MALLOC_TRIM_THRESHOLD_={2**40}", sys.executable]

Command = Sequence[str | Path]


def add_common_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="holds the programs")
    parser.add_argument("--rounds", type=int, default=3, help="the best one counts")


def pinned(cores: int) -> list[str]:
    """The start of a command line that confines the rest to that many cores."""
    chosen = sorted(os.sched_getaffinity(0))[:cores]
    return ["taskset", "--cpu-list", ",".join(map(str, chosen))]


def output_of(command: Command) -> str:
    """Runs a command, showing its standard error only if it fails."""
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return done.stdout


def seconds_of(command: Command) -> float:
    started = time.perf_counter()
    output_of(command)
    return time.perf_counter() - started


def print_table(rows: list[dict[str, str]]) -> None:
    """Prints Markdown, with the rows' keys as headings."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    lines = [names, ["---"] * len(names)] + [[row.get(name, "") for name in names] for row in rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("|", " | ".join(map(str.rjust, line, widths)), "|")
