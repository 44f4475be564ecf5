"""Images a second through the frozen backbones, beside PyTorch and ONNX Runtime, in fp32."""

import argparse
import json
import os
import sys
from pathlib import Path

from harness import PEERS, TWIN_PYTHON, add_common_options, output_of, pinned, print_table

MODELS = ["facebook/dinov2-small", "timm/resnet18.a1_in1k", "timm/resnet50.a1_in1k"]
PEER_BATCHES = ["--batch=1", "--batch=8"]
IMAGE_BYTES = 224 * 224 * 3


def compare(arguments: argparse.Namespace, model: str, images: Path) -> list[dict[str, str]]:
    folder = output_of([arguments.build / "groundwork", "fetch", model]).strip()
    exported = arguments.work / model.replace("/", "--")
    script, operands = PEERS / "time_backbone.py", [folder, exported, images, *PEER_BATCHES]
    if not exported.exists():
        exported.mkdir()
        output_of([sys.executable, "-B", script, "export", *operands])
    commands = {
        "groundwork": [arguments.build / "bench_backbone", folder, images, exported / "ours.f32"],
        "ONNX Runtime": [*TWIN_PYTHON, "-B", script, "onnx", *operands],
        "PyTorch": [*TWIN_PYTHON, "-B", script, "torch", *operands],
    }
    rows = []
    for cores in arguments.cores:
        options = [f"--threads={cores}", f"--rounds={arguments.rounds}"]
        seconds = {
            name: json.loads(output_of([*pinned(cores), *command, *options]))[arguments.clock]
            for name, command in commands.items()
        }
        ours = seconds.pop("groundwork")
        row = {"model": model, "cores": str(cores), "groundwork": f"{1 / ours:.1f}"}
        rows.append(row | {name: f"{1 / s:.1f} ({s / ours:.2f}x)" for name, s in seconds.items()})
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_common_options(parser)
    parser.add_argument("models", nargs="*", default=MODELS)
    parser.add_argument("--cores", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--images", type=int, default=16, help="a multiple of 8")
    parser.add_argument("--clock", choices=["wall", "processor"], default="wall")
    arguments = parser.parse_args()
    arguments.work = arguments.build / "backbones"  # keeps the exported models for the next run
    arguments.work.mkdir(exist_ok=True)
    images = arguments.work / "images.rgb"
    images.write_bytes(os.urandom(arguments.images * IMAGE_BYTES))
    print_table([row for model in arguments.models for row in compare(arguments, model, images)])


if __name__ == "__main__":
    main()
