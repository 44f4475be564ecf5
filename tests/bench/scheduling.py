"""The coordinator on trivial tasks, beside Dask; resuming a finished grid; and streaming facts.

Dask runs the same number of tasks, each returning a number, on as many single-threaded worker
processes. Its time leaves out starting the cluster, while ours is that of the whole command.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

from harness import Command, add_common_options, output_of, print_table, seconds_of

WORKERS = 2


def drill(options: argparse.Namespace, folder: Path, **settings: int) -> Command:
    pairs = {"seconds": 0, "feeds": 0} | settings
    return [
        *[options.build / "groundwork", "run", "drill", f"--out={folder}", f"--workers={WORKERS}"],
        *[f"--set=drill.{key}={value}" for key, value in pairs.items()],
    ]


def seconds_and_peak_mib(command: Command) -> tuple[float, float]:
    """The peak is that of the largest process, which is the coordinator."""
    started = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"{' '.join(map(str, command))} failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def row(name: str, tasks: int, seconds: float, scheduler_seconds: float) -> dict[str, str]:
    return {
        "scheduler": name,
        "tasks": f"{tasks:,}",
        "wall time": f"{seconds:.2f} s",
        "scheduler time a task": f"{1000 * scheduler_seconds / tasks:.4f} ms",
    }


def measure_ours(options: argparse.Namespace, tasks: int) -> dict[str, str]:
    rounds = []
    for _ in range(options.rounds):
        with tempfile.TemporaryDirectory() as name:
            command = drill(options, Path(name), tasks=tasks)
            seconds, peak = seconds_and_peak_mib(command)
            cpu = json.loads(Path(name, "status.json").read_text())["coordinator_cpu"]
            rounds.append((seconds, cpu, peak, seconds_of(command)))
    seconds, cpu, peak, resume = map(min, zip(*rounds, strict=True))
    return row("Groundwork", tasks, seconds, cpu) | {
        "peak memory": f"{peak:.0f} MiB",
        "resume": f"{resume:.2f} s",
    }


def measure_dask(tasks: int) -> dict[str, str]:
    from distributed import Client, SubprocessCluster

    cluster = SubprocessCluster(
        host="127.0.0.1",
        n_workers=WORKERS,
        threads_per_worker=1,
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        worker_kwargs={"dashboard_address": "127.0.0.1:0"},
    )
    with cluster, Client(cluster) as client:
        client.wait_for_workers(WORKERS)
        cpu, started = client.run_on_scheduler(lambda: time.process_time()), time.perf_counter()
        results = client.gather(client.map(abs, range(tasks)))
        seconds = time.perf_counter() - started
        cpu = client.run_on_scheduler(lambda: time.process_time()) - cpu
    assert results == list(range(tasks))
    return row("Dask", tasks, seconds, cpu)


def last_task_seconds(folder: Path) -> float:
    fields = (folder / "journal").read_text().splitlines()[-1].split("\t")
    return json.loads(fields[3])["ms"] / 1000


def measure_streaming(options: argparse.Namespace) -> list[dict[str, str]]:
    """A second task, added to a finished run, reads the stored shard of the first one's feed."""
    times: dict[str, list[float]] = {"live": [], "replayed from its shard": []}
    for _ in range(options.rounds):
        with tempfile.TemporaryDirectory() as name:
            for tasks, seconds in enumerate(times.values(), start=1):
                output_of(drill(options, Path(name), tasks=tasks, feeds=1, scenes=options.scenes))
                seconds.append(last_task_seconds(Path(name)))
    return [
        {"stream": name, "scenes a second": f"{options.scenes / min(seconds):,.0f}"}
        for name, seconds in times.items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_common_options(parser)
    parser.add_argument("--tasks", type=int, nargs="*", default=[10_000, 100_000])
    parser.add_argument("--dask-tasks", type=int, nargs="*", default=[10_000])
    parser.add_argument("--scenes", type=int, default=500_000)
    options = parser.parse_args()
    print_table(
        [measure_ours(options, tasks) for tasks in options.tasks]
        + [measure_dask(tasks) for tasks in options.dask_tasks]
    )
    print()
    print_table(measure_streaming(options))


if __name__ == "__main__":
    main()
