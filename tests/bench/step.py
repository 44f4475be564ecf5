"""A training step of Groundwork beside its PyTorch twin: same network, batch, cores and run.

Each form of the twin is a process of its own. All of them compile first, several at a time; then
they and Groundwork take turns, each keeping its best round. The ratio is to the fastest twin.

The twin has every benefit of the doubt: its batch is already on the device, malloc never gives its
memory back, and on a GPU its whole step is one CUDA graph and its matches cost it nothing.
"""

import argparse
import json
import os
import select
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from operator import itemgetter
from pathlib import Path

from harness import PEERS, TWIN_PYTHON, add_common_options, output_of, pinned, print_table

NETWORKS = {"default": [], "paper": ["preset=paper"]}
PAPER_CPU_BATCH = 8  # one of its images takes as long as several default batches
FORMS = {
    "cpu": ["eager", "eager-bf16", "compiled", "compiled-bf16"],
    "cuda": ["eager-bf16", "compiled-bf16", "compiled-bf16-dense"],
}


@dataclass
class Twin:
    form: str
    command: list[str]
    process: subprocess.Popen[str] | None = None
    version: str = ""

    def start(self, patience: float) -> None:
        self.process = subprocess.Popen(
            self.command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            process_group=0,  # so that its compilers can be stopped with it
        )
        self.version = self.answer(patience).get("version", "")

    def answer(self, patience: float) -> dict:
        """A twin that fails or dawdles is dropped, and the others go on."""
        assert self.process and self.process.stdout
        ready = select.select([self.process.stdout], [], [], patience)[0]
        if ready and (line := self.process.stdout.readline()):
            return json.loads(line)
        print(f"no answer from: {' '.join(self.command)}", file=sys.stderr)
        self.stop()
        return {}

    def measure(self, seconds: float, patience: float) -> dict:
        if not self.process or not self.process.stdin or self.process.poll() is not None:
            return {}
        print(seconds, file=self.process.stdin, flush=True)
        return self.answer(seconds + patience)

    def stop(self) -> None:
        process, self.process = self.process, None
        if process:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


@dataclass
class Race:
    network: str
    threads: int
    command: list[str]
    twins: list[Twin] = field(default_factory=list)


def plan_races(options: argparse.Namespace, folder: Path) -> list[Race]:
    races = []
    on_cpu = options.device == "cpu"
    for network in options.networks:
        smaller = [f"batch={PAPER_CPU_BATCH}"] if network == "paper" and on_cpu else []
        settings = [f"--set={pair}" for pair in NETWORKS[network] + smaller + options.set]
        output_of([options.build / "bench_case", *settings, folder / network])
        for threads in options.threads or ([1, 2] if on_cpu else [1]):
            prefix = pinned(threads) if on_cpu else []
            shared = [f"--device={options.device}", f"--threads={threads}"]
            ours = [str(options.build / "bench_step"), *settings, f"--seconds={options.seconds}"]
            race = Race(network, threads, prefix + ours + shared)
            for form in options.forms or FORMS[options.device]:
                if "dense" in form and network == "paper":  # whose attention is always dense
                    continue
                command = [*TWIN_PYTHON, str(PEERS / "time_step.py"), str(folder / network)]
                command += [f"--{word}" for word in ("bf16", "dense") if word in form]
                command += [f"--compile={options.mode}"] * ("compiled" in form)
                race.twins.append(Twin(form, prefix + command + shared))
            races.append(race)
    return races


def measure_ours(command: list[str]) -> dict:
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    return {} if done.returncode else json.loads(done.stdout)


def run_race(race: Race, options: argparse.Namespace, peak: float) -> dict[str, str]:
    key = "images_per_cpu_second" if options.cpu_time else "images_per_second"
    turns = {"groundwork": partial(measure_ours, race.command)}
    turns |= {t.form: partial(t.measure, options.seconds, options.patience) for t in race.twins}
    best: dict[str, dict] = {name: {key: 0} for name in turns}
    for _ in range(options.rounds):
        for name, turn in turns.items():
            result = {key: 0} | turn()
            print(f"{race.network} x{race.threads} {name}: {result[key]:.1f}", file=sys.stderr)
            best[name] = max(best[name], result, key=itemgetter(key))
    ours = best["groundwork"]
    row = {"network": race.network, "batch": str(ours.get("batch")), "threads": str(race.threads)}
    row |= {
        name: f"{result[key]:.1f}" if result[key] else "failed" for name, result in best.items()
    }
    rivals = [best[twin.form][key] for twin in race.twins]
    single = [best[twin.form][key] for twin in race.twins if "bf16" not in twin.form]
    for name, speeds in (("ratio", rivals), ("ratio to fp32", single)):
        if any(speeds):
            row[name] = f"{ours[key] / max(speeds):.2f}"
    gflops = ours[key] * ours.get("gflop_per_image", 0)
    row["GFLOP/s"] = f"{gflops:.0f}"
    if peak:
        row["of peak"] = f"{gflops / peak / (1 if options.cpu_time else race.threads):.0%}"
    return row


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add_common_options(parser)
    parser.add_argument("--device", choices=FORMS, default="cpu")
    parser.add_argument("--networks", choices=NETWORKS, nargs="+", default=list(NETWORKS))
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--threads", type=int, nargs="+", help="1 and 2 on the CPU")
    parser.add_argument("--forms", nargs="+", help="of the twin: eager|compiled[-bf16][-dense]")
    parser.add_argument("--mode", default="default", help="of torch.compile")
    parser.add_argument("--seconds", type=float, default=1, help="of each turn")
    parser.add_argument("--patience", type=float, default=1800, help="seconds allowed to compile")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--prepare", action="store_true", help="only fill the compiler's cache")
    parser.add_argument("--cpu-time", action="store_true", help="count processor seconds")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    with ExitStack() as cleanup:
        races = plan_races(options, Path(cleanup.enter_context(tempfile.TemporaryDirectory())))
        twins = [twin for race in races for twin in race.twins]
        pool = cleanup.enter_context(ThreadPoolExecutor(options.jobs))
        for twin in twins:
            cleanup.callback(twin.stop)
        started = time.monotonic()
        list(pool.map(lambda twin: twin.start(options.patience), twins))
        print(f"ready after {time.monotonic() - started:.0f} s", file=sys.stderr, flush=True)
        if options.prepare:
            return int(not all(twin.version for twin in twins))
        peak = float(output_of([options.build / "bench_peak"])) if options.device == "cpu" else 0
        rows = [run_race(race, options, peak) for race in races]
    unit = "processor second" if options.cpu_time else "second"
    print(f"Images a {unit}, beside PyTorch {max(twin.version for twin in twins)}.")
    print("GFLOP/s are Groundwork's, counted as for direct convolution.")
    print(f"A core peaks at {peak:.0f} GFLOP/s." if peak else "")
    print_table(rows)
    return int(any("failed" in row.values() for row in rows))


if __name__ == "__main__":
    sys.exit(main())
