"""Times `groundwork learn` beside Popper, whole process, and has SWI-Prolog judge each program.

    learn.py TASKS --popper DIR --python EXE [--only REGEX] [--record FILE]

TASKS holds task folders; those with "noisy" in their name run with --noisy. If it has a popper.csv
(task,seconds,finished,size,fn,fp), each answer is also compared with the one listed there. DIR is
an installation of Popper and EXE the Python that has its dependencies. Without --popper only
Groundwork runs. learn_tasks.py makes further tasks.
"""

import argparse
import csv
import json
import os
import re
import statistics
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import ROOT, Command, add_common_options, output_of, print_table

Row = dict[str, Any]


@dataclass
class Run:
    seconds: float
    mebibytes: float
    output: str
    finished: bool


def run(command: Command, limit: float, environment: dict[str, str] | None = None) -> Run:
    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        child = subprocess.Popen(command, stdout=output, stderr=output, env=environment)
        watchdog = threading.Timer(limit, child.kill)
        watchdog.start()
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        watchdog.cancel()
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        text = output.read()
    if child.returncode > 0:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{text}")
    return Run(seconds, usage.ru_maxrss / 1024, text, child.returncode == 0)


def judge(task: Path, program: str) -> list[int]:
    """False negatives, false positives and size. Prolog must agree with the printed scores."""
    with tempfile.NamedTemporaryFile("w", suffix=".pl") as file:
        file.write(program)
        file.flush()
        script = ROOT / "tests" / "e2e" / "rescore.pl"
        line = output_of(["swipl", "-q", "-g", "main", "-t", "halt", script, "--", task, file.name])
    if line.strip() not in program:
        raise SystemExit(f"{task.name}: Prolog counts {line}for\n{program}")
    counts = dict(re.findall(r"(\w+):(\d+)", line))
    return [int(counts[name]) for name in ("FN", "FP", "Size")]


def rank(answer: list[int], noisy: bool) -> tuple[int, ...]:
    false_negatives, false_positives, size = answer
    return (sum(answer),) if noisy else (false_negatives + false_positives, size)


def has_variables(background: Path) -> bool:
    """Reads by lines, since a child's peak memory counts from this process's."""
    with background.open() as lines:
        return any(re.match(r"[^%]*[(,|]\s*[A-Z_]", line) for line in lines)


def measure(task: Path, options: argparse.Namespace) -> Row:
    flags = ["--noisy"] if "noisy" in task.name else []
    command = [options.build / "groundwork", "learn", task, "--quiet", *flags]
    runs: list[Run] = []
    while len(runs) < options.rounds and sum(each.seconds for each in runs) < 1:
        runs.append(run([*command, "--timeout", str(options.timeout)], options.timeout + 60))
    ours = min(runs, key=lambda each: each.seconds)
    row: Row = {
        "seconds": ours.seconds,
        "mebibytes": ours.mebibytes,
        "proved": "% Proved optimal" in ours.output,
        "prolog": has_variables(task / "bk.pl"),
        "program": ours.output,
    }
    if options.popper:
        path = f"{options.python.parent}{os.pathsep}{os.environ['PATH']}"
        popper = [options.python, options.popper / "popper.py", task, *flags]
        theirs = run(popper, options.popper_limit, os.environ | {"PATH": path})
        row |= {"popper": theirs.seconds, "popper_finished": theirs.finished}
    return row


def describe(task: Path, row: Row, listed: dict[str, list[int]]) -> dict[str, str]:
    cells = {"task": task.name, "ms": f"{row['seconds'] * 1000:.0f}"}
    cells |= {"MiB": f"{row['mebibytes']:.0f}", "proved": "yes" if row["proved"] else "no"}
    if "popper" in row:
        at_least = "" if row["popper_finished"] else ">"
        cells["Popper s"] = f"{at_least}{row['popper']:.2f}"
        cells["ratio"] = f"{at_least}{row['popper'] / row['seconds']:.0f}" if row["proved"] else ""
    if "answer" in row:
        cells["fn/fp/size"] = "/".join(map(str, row["answer"]))
    if "answer" in row and task.name in listed:
        ours, theirs = (rank(x, "noisy" in task.name) for x in (row["answer"], listed[task.name]))
        cells["listed"] = "/".join(map(str, listed[task.name]))
        cells["ours is"] = "better" if ours < theirs else "equal" if ours == theirs else "WORSE"
    return cells


def summarise(rows: list[Row]) -> None:
    for prolog, kind in ((False, "facts"), (True, "Prolog")):
        both = [row for row in rows if row["prolog"] == prolog and "popper" in row]
        both = [row for row in both if row["proved"] or row["popper_finished"]]
        ratios = [row["popper"] / row["seconds"] for row in both]
        if ratios:
            mean = statistics.geometric_mean(ratios)
            print(
                f"{kind}: {len(ratios)} tasks, geometric mean {mean:.0f}, least {min(ratios):.1f}"
            )


def read_listed(path: Path) -> dict[str, list[int]]:
    lines = csv.DictReader(path.read_text().splitlines()) if path.exists() else []
    return {line["task"]: [int(line[key]) for key in ("fn", "fp", "size")] for line in lines}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add_common_options(parser)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--popper", type=Path)
    parser.add_argument("--python", type=Path, default=Path("/usr/bin/python3"))
    parser.add_argument("--popper-limit", type=float, default=60, help="seconds for each task")
    parser.add_argument("--timeout", type=float, default=6, help="Groundwork's, in seconds")
    parser.add_argument("--only", default="", help="runs the tasks whose names match")
    parser.add_argument("--record", type=Path, help="keeps the rows, so that runs can be split")
    parser.add_argument("--no-judge", action="store_true", help="leaves Prolog for a later run")
    options = parser.parse_args()

    resumed = options.record and options.record.exists()
    rows: dict[str, Row] = json.loads(options.record.read_text()) if resumed else {}
    for task in sorted(bias.parent for bias in options.tasks.glob("*/bias.pl")):
        if re.search(options.only, task.name):
            rows[task.name] = measure(task, options)
        if task.name in rows and "answer" not in rows[task.name] and not options.no_judge:
            rows[task.name]["answer"] = judge(task, rows[task.name]["program"])
        if options.record:
            options.record.write_text(json.dumps(rows))
    listed = read_listed(options.tasks / "popper.csv")
    table = [describe(options.tasks / name, rows[name], listed) for name in sorted(rows)]
    print_table(table)
    summarise(list(rows.values()))
    if any(cells.get("ours is") == "WORSE" for cells in table):
        raise SystemExit("some answers are worse than the listed ones")


if __name__ == "__main__":
    main()
