"""`groundwork train` with one thread, with two, and as two MPI ranks of one thread each.

The global batch and the steps are the same. The time of a one-step run, which is that of starting
up and loading, is taken off.
"""

import argparse
import os
import tempfile
from pathlib import Path

from harness import Command, add_common_options, output_of, print_table, seconds_of

LAYOUTS = [(1, 1), (1, 2), (2, 1)]  # ranks, and threads of each


def training(
    options: argparse.Namespace, folder: Path, ranks: int, threads: int, steps: int
) -> Command:
    # Only shared memory is offered, so that nothing listens on a network.
    launcher = ["mpirun", "-n", str(ranks), "--mca", "pml", "ob1", "--mca", "btl", "self,vader"]
    launcher += ["--mca", "oob_tcp_if_include", "lo", options.build / "groundwork-rank"]
    return [
        *(launcher if ranks > 1 else [options.build / "groundwork"]),
        *["train", options.data, "--device=cpu", "--held-out=0", f"--threads={threads}"],
        *[f"--set={pair}" for pair in [*options.set, f"steps={steps}"]],
        *[f"--cache={folder / 'cache'}", f"--out={folder / f'{ranks}x{threads}'}"],
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_common_options(parser)
    parser.add_argument("--data", default="rendered:128")
    parser.add_argument("--steps", type=int, default=150)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    options = parser.parse_args()
    os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        output_of(training(options, folder, 1, 2, 1))  # fills the cache of images
        runs = [(*layout, steps) for layout in LAYOUTS for steps in (1, 1 + options.steps)]
        rounds = [
            [seconds_of(training(options, folder, *run)) for run in runs]
            for _ in range(options.rounds)
        ]
        models = [(folder / f"{ranks}x{threads}").read_bytes() for ranks, threads in LAYOUTS]
    best = [min(times) for times in zip(*rounds, strict=True)]
    speeds = [
        options.steps / (long - short) for short, long in zip(best[::2], best[1::2], strict=True)
    ]
    print_table(
        [
            {
                "ranks": str(ranks),
                "threads": str(threads),
                "start-up, s": f"{start:.2f}",
                "steps a second": f"{speed:.1f}",
                "speed-up": f"{speed / speeds[0]:.2f}",
                "same model": "yes" if model == models[0] else "no",
            }
            for (ranks, threads), start, speed, model in zip(
                LAYOUTS, best[::2], speeds, models, strict=True
            )
        ]
    )


if __name__ == "__main__":
    main()
