"""Times a backbone in PyTorch or ONNX Runtime, and prints seconds an image as JSON."""

import argparse
import json
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

SIDE, GRID = 224, 8

Runner = Callable[[NDArray[np.uint8]], object]


def export(folder: Path, path: Path, batch: int) -> None:
    import torch
    from backbone import Reference

    example = torch.zeros(batch, SIDE, SIDE, 3, dtype=torch.uint8)
    with torch.no_grad():
        network = Reference(folder, GRID)
        network.fix_size(SIDE)
        torch.onnx.export(network, (example,), path, input_names=["rgb"], dynamo=False)


def torch_runner(folder: Path, threads: int) -> Runner:
    """Eager, channels last, with batch norms folded and positions resampled beforehand."""
    import torch
    from backbone import Reference

    torch.set_num_threads(threads)
    torch.set_grad_enabled(False)
    network = Reference(folder, GRID)
    network.fix_size(SIDE)
    network.fold_norms()
    network.to(memory_format=torch.channels_last)
    return lambda images: network(torch.from_numpy(images))


def onnx_runner(path: Path, threads: int) -> Runner:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    return lambda images: session.run(None, {"rgb": images})


def measure(run: Runner, images: NDArray[np.uint8], batch: int, rounds: int) -> dict[str, float]:
    run(images[:batch])
    walls, processors = [], []
    for _ in range(rounds):
        began, used = time.perf_counter(), time.process_time()
        for first in range(0, len(images), batch):
            run(images[first : first + batch])
        walls.append(time.perf_counter() - began)
        processors.append(time.process_time() - used)
    return {"wall": min(walls) / len(images), "processor": min(processors) / len(images)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=["torch", "onnx", "export"])
    parser.add_argument("folder", type=Path, help="the published model")
    parser.add_argument("exported", type=Path, help="holds its ONNX files")
    parser.add_argument("images", type=Path, help="raw RGB")
    parser.add_argument("--batch", type=int, action="append", help="the best one counts")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    files = {batch: arguments.exported / f"batch{batch}.onnx" for batch in arguments.batch}
    if arguments.peer == "export":
        for batch, path in files.items():
            export(arguments.folder, path, batch)
        return
    images = np.fromfile(arguments.images, np.uint8).reshape(-1, SIDE, SIDE, 3)
    eager = torch_runner(arguments.folder, arguments.threads) if arguments.peer == "torch" else None
    results = [
        measure(eager or onnx_runner(path, arguments.threads), images, batch, arguments.rounds)
        for batch, path in files.items()
    ]
    print(json.dumps({clock: min(result[clock] for result in results) for clock in results[0]}))


if __name__ == "__main__":
    main()
