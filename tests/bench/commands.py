"""Times every command, and the C library's example, on small and large inputs.

    commands.py [COMMAND...] [--inputs DIR]

Our figures are of whole processes. A peer's time leaves out starting Python and its imports.
"""

import argparse
import contextlib
import os
import shlex
import tempfile
from pathlib import Path

from command_cases import COMMANDS, PEER, Case
from harness import ROOT, Usage, add_common_options, output_of, print_table, usage_of

ENOUGH_SECONDS = 1.5  # a case is not repeated once it has taken this long


def show(seconds: float) -> str:
    if seconds < 0.1:
        return f"{seconds * 1e3:.{1 if seconds < 0.01 else 0}f} ms"
    return f"{seconds:.{2 if seconds < 1 else 1}f} s"


def run_once(case: Case, work: Path) -> Usage:
    with tempfile.TemporaryDirectory(dir=work) as folder, contextlib.chdir(folder):
        case.prepare()
        return usage_of(["env", f"XDG_CACHE_HOME={folder}/cache", *map(str, case.command)])


def measure(case: Case, work: Path, options: argparse.Namespace) -> dict[str, str]:
    runs: list[Usage] = []
    while len(runs) < options.rounds and sum(run.seconds for run in runs) < ENOUGH_SECONDS:
        runs.append(run_once(case, work))
    best = min(runs)
    row = {"command": f"`{case.name}`", "input": case.input, "time": show(best.seconds)}
    row |= {"processor": show(best.processor), "MiB": f"{best.mebibytes:,.0f}"}
    if case.peer and not options.alone:
        seconds, name = output_of([*PEER, *map(str, case.peer)]).split(maxsplit=1)
        row["peer"] = f"{show(float(seconds))}, {name.strip()}"
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_common_options(parser)
    parser.set_defaults(rounds=10)
    parser.add_argument("commands", nargs="*", help=f"of {', '.join(COMMANDS)}; all by default")
    parser.add_argument("--inputs", type=Path, help="keeps the generated inputs for later runs")
    parser.add_argument("--alone", action="store_true", help="leaves out the peers")
    parser.add_argument("--list", action="store_true", help="prints command lines, timing nothing")
    options = parser.parse_args()
    known = {file.stem for file in (ROOT / "cli" / "commands").glob("*.c")}
    if missing := known.union(options.commands) - COMMANDS.keys():
        parser.error(f"command_cases.py has no case for {', '.join(sorted(missing))}")

    os.environ["PATH"] = f"{options.build.resolve()}:{os.environ['PATH']}"
    # Backbones must stay where they are when a case gets an empty cache.
    os.environ.setdefault("HF_HOME", str(Path.home() / ".cache" / "huggingface"))
    with tempfile.TemporaryDirectory() as work:
        os.environ["BENCH_INPUTS"] = str(options.inputs.resolve() if options.inputs else work)
        cases = (case for name in options.commands or COMMANDS for case in COMMANDS[name]())
        if options.list:
            print(*(shlex.join(map(str, case.command)) for case in cases), sep="\n")
        else:
            print_table([measure(case, Path(work), options) for case in cases])


if __name__ == "__main__":
    main()
