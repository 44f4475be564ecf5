"""Times the twin's training step on a case, at the request of tests/bench/step.py.

Prints a line once it has compiled. Then, for each number of seconds on standard input, it trains
for that long and prints the same JSON as `bench_step`.
"""

import argparse
import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import torch
from torch._inductor import config as inductor
from twin.case import Batch, Case
from twin.network import Network
from twin.optimiser import Optimiser

GPU_LAP_SECONDS = 0.02  # as in tests/bench/step.c

Step = Callable[[], torch.Tensor]  # trains once and returns the loss


def free_matches(case: Case, batch: Batch) -> torch.Tensor:
    """SciPy cannot run inside a CUDA graph, so there the twin gets its matches for nothing."""
    (rows,) = (op["in"][0] for op in case.graph["ops"] if op["kind"] == "set_loss")
    slots = torch.arange(case.graph["shapes"][rows][2], device=batch.image.device)
    return torch.where(slots < batch.target_count[:, None], slots, -1)


def make_step(case: Case, options: argparse.Namespace) -> Step:
    on_gpu = options.device != "cpu"
    network = Network(case.graph, case.array("before.weights"), options.bf16, options.dense)
    network.to(options.device)
    # Muon is commonly run in bfloat16, also for a network in single precision.
    quick_bf16 = on_gpu or torch.cpu._is_avx512_bf16_supported()
    optimiser = Optimiser(
        network, case.update, torch.bfloat16 if quick_bf16 else torch.float32, padded=on_gpu
    )
    batch = case.batch(options.device)
    if on_gpu:
        batch.matches = free_matches(case, batch)
    if options.compile:
        network.compile(dynamic=False, mode=options.compile)
        if on_gpu:
            optimiser.muon = torch.compile(optimiser.muon, dynamic=False)

    def step() -> torch.Tensor:
        optimiser.zero_grad()
        loss, _ = network(batch)
        loss.backward()
        optimiser.step()
        return loss.detach()

    return step


def capture(step: Step) -> Step:
    """Makes one CUDA graph of the whole step, once cuDNN has timed its algorithms."""
    torch.backends.cudnn.deterministic = False
    torch.backends.cudnn.benchmark = True
    for _ in range(3):
        step()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=torch.cuda.current_stream()):
        loss = step()

    def replay() -> torch.Tensor:
        graph.replay()
        return loss

    return replay


def lap(step: Step, count: int) -> float:
    started = time.perf_counter()
    for _ in range(count):
        loss = step()
    if not loss.isfinite():  # also waits for the device
        sys.exit("the twin's loss is not finite")
    return time.perf_counter() - started


def measure(step: Step, images: int, seconds: float, on_gpu: bool) -> dict[str, float]:
    count = 1
    while on_gpu and lap(step, count) < GPU_LAP_SECONDS:
        count *= 2
    laps, started = [], time.process_time()
    while sum(laps) < seconds:
        laps.append(lap(step, count))
    return {
        "images_per_second": images * count / statistics.median_low(laps),
        "images_per_cpu_second": images * count * len(laps) / (time.process_time() - started),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", type=Path)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--bf16", action="store_true")
    parser.add_argument("--dense", action="store_true", help="attend to whole maps, masked")
    parser.add_argument("--compile", metavar="MODE", help="a mode of torch.compile")
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    torch.set_flush_denormal(True)
    on_gpu = options.device == "cuda"
    if on_gpu:
        torch.set_float32_matmul_precision("high")
        inductor.fallback_random = True  # Triton 3.6 fails on the kernel that fuses the noise
        torch.cuda.set_stream(torch.cuda.Stream())  # the default stream cannot be captured
        # Other processes share the GPU during compilation. cuDNN remembers its choices under this
        # flag, so turning it off later makes it choose afresh, undisturbed.
        torch.backends.cudnn.deterministic = True
    case = Case(options.case)
    step = make_step(case, options)
    if options.compile or not on_gpu:
        lap(step, 1)
    print(json.dumps({"version": torch.__version__}), flush=True)
    for number, line in enumerate(sys.stdin):
        if number == 0 and on_gpu:
            step = capture(step)
        print(json.dumps(measure(step, len(case.samples), float(line), on_gpu)), flush=True)


if __name__ == "__main__":
    main()
