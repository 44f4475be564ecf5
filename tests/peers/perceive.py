"""`groundwork perceive` as a PyTorch user would write it: Pillow on a pool of threads, batches
through the twin, and a line of JSON an image.

It looks at as many views as the model asks for, but is spared pairing their objects, calibration
and world coordinates: it prints the objects of the first view.
"""

import argparse
import json
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from twin.case import Case
from twin.losses import POSITION, PRESENCE
from twin.network import Network

BATCH = 16


class Perceiver:
    def __init__(self, case: Case, bf16: bool, compiled: bool) -> None:
        self.graph, self.reading = case.graph, case.reading
        self.network = Network(case.graph, case.array("before.weights"), bf16).eval()
        self.batch = case.batch()
        self.batch.gain = torch.tensor(self.reading["gain"])
        self.batch.offset = -self.reading["grey"] * self.batch.gain
        self.outputs = [t for t in (self.reading["predictions"], self.reading["anchors"]) if t >= 0]
        self.infer = self.network.infer
        if compiled:
            self.infer = torch.compile(self.infer, dynamic=False, options={"freezing": True})

    def decode(self, path: Path) -> tuple[np.ndarray, tuple[int, int]]:
        size = self.graph["width"], self.graph["height"]
        with Image.open(path) as image:
            scaled = image.convert("RGB").resize(size, Image.Resampling.BOX, reducing_gap=1)
            return np.asarray(scaled), image.size

    @torch.no_grad()
    def slots(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """Returns the first view's heads, and its positions as fractions of the image."""
        self.batch.stored = (
            torch.cat([images, images.flip(2)]) if self.reading["views"] > 1 else images
        )
        rows, *anchors = (t[: len(images)].float() for t in self.infer(self.batch, self.outputs))
        rows = rows[:, 0].unflatten(2, (-1, self.graph["head_stride"]))
        offsets = rows[:, :, POSITION, :2] / torch.tensor(self.reading["cells"])
        return rows, offsets + (anchors[0][..., :2] if anchors else 0.5)

    def objects(self, images: Tensor, sizes: Tensor) -> list[list[dict]]:
        rows, places = self.slots(images)
        presence = rows[:, :, PRESENCE, 0].sigmoid()
        kept = presence >= 0.5
        values = torch.cat((presence[..., None], places * sizes[:, None]), 2)[kept]
        found = [
            {"presence": p, "x": x, "y": y, "probabilities": {}} for p, x, y in rounded(values)
        ]
        for name, column, labels in self.reading["concepts"]:
            chances = rows.flatten(2)[..., column : column + len(labels)][kept].softmax(1)
            for item, best, row in zip(
                found, chances.argmax(1).tolist(), rounded(chances), strict=True
            ):
                item[name] = labels[best]
                item["probabilities"][name] = dict(zip(labels, row, strict=True))
        ends = kept.sum(1).cumsum(0).tolist()
        return [found[start:end] for start, end in zip([0, *ends], ends, strict=False)]

    def run(self, paths: list[Path], threads: int) -> None:
        with ThreadPoolExecutor(threads) as pool:
            for first in range(0, len(paths), BATCH):
                some = paths[first : first + BATCH]
                images, sizes = zip(*pool.map(self.decode, some), strict=True)
                scenes = self.objects(torch.from_numpy(np.stack(images)), torch.tensor(sizes))
                for path, objects in zip(some, scenes, strict=True):
                    print(json.dumps({"image": str(path), "objects": objects}))


def rounded(values: Tensor) -> list[list[float]]:
    return values.double().round(decimals=4).tolist()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", type=Path, help="from `bench_case --model`")
    parser.add_argument("images", type=Path, help="a PNG file, or a folder of them")
    parser.add_argument("--bf16", action="store_true")
    parser.add_argument("--compile", action="store_true")
    parser.add_argument("--rounds", type=int, default=0, help="time this many, after a warm-up")
    options = parser.parse_args()
    threads = torch.get_num_threads()
    perceiver = Perceiver(Case(options.case), options.bf16, options.compile)
    paths = sorted(options.images.glob("*.png")) if options.images.is_dir() else [options.images]
    perceiver.run(paths[:BATCH] if options.rounds else paths, threads)
    laps = []
    for _ in range(options.rounds):
        started = time.perf_counter()
        perceiver.run(paths, threads)
        laps.append(time.perf_counter() - started)
    if laps:
        print(json.dumps({"seconds": min(laps)}))


if __name__ == "__main__":
    main()
