"""What the benchmarks share: options, running programs on given cores, and tables."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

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


class Usage(NamedTuple):
    seconds: float
    processor: float  # seconds, with those of the children that the command waited for
    mebibytes: float  # the peak of its largest process


def usage_of(command: Command) -> Usage:
    """Discards the output. GNU time starts the command, or its peak would count Python's memory."""
    with tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile("w+") as errors:
        timed = ["time", "--format=%M", f"--output={peak.name}", *command]
        started = time.perf_counter()
        process = subprocess.Popen(timed, stdout=subprocess.DEVNULL, stderr=errors)
        _, process.returncode, used = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if process.returncode:
            errors.seek(0)
            raise SystemExit(f"{' '.join(map(str, command))[:500]} failed:\n{errors.read()}")
        return Usage(seconds, used.ru_utime + used.ru_stime, int(peak.read()) / 1024)


@contextmanager
def chat_server(answer: str) -> Iterator[str]:
    """The address of a server on loopback that gives every request this answer at once."""
    with tempfile.TemporaryDirectory() as name:
        address = Path(name, "address")
        Path(name, "requests.jsonl").symlink_to(os.devnull)
        with subprocess.Popen([sys.executable, PEERS / "chat_server.py", name, answer]) as server:
            try:
                while not address.exists() or not address.read_text():
                    time.sleep(0.05)
                yield address.read_text()
            finally:
                server.terminate()
