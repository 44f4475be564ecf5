"""Reads a case: a graph, a batch, and Groundwork's state before and after a step on that batch."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

Spec = dict[str, Any]  # a graph, layer or operation, with the field names of workers/nn/graph.h


@dataclass
class Batch:
    """The fields of `struct nn_sample`, each with the images along its first axis."""

    stored: Tensor  # bytes: [images, height, width, 3]
    image: Tensor
    scale: Tensor
    shift: Tensor
    gain: Tensor
    offset: Tensor
    painted: Tensor  # the pixels under patches, counted through the batch's folded views
    paint: Tensor  # their colours
    targets: Tensor  # [images, most targets of any image, heads, stride]
    target_count: Tensor
    weight: Tensor
    label_weight: Tensor
    kl_weight: Tensor
    noise: dict[int, Tensor] = field(default_factory=dict)  # by tensor; otherwise drawn afresh
    matches: Tensor | None = None  # [images, slots]: used instead of solving the assignment


class Case:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        described = json.loads((folder / "case.json").read_text())
        self.graph: Spec = described["graph"]
        self.samples: list[Spec] = described["samples"]
        self.update: dict[str, float] = described["update"]
        self.step: int = described["step"]
        self.losses: dict[str, float] = described["losses"]
        self.reading: Spec = described.get("reading", {})  # absent for a toy network

    def array(self, name: str, dtype: type = np.float32) -> Tensor:
        return torch.from_numpy(np.fromfile(self.folder / name, dtype))

    def batch(self, device: str = "cpu") -> Batch:
        graph, count = self.graph, len(self.samples)
        fields = {
            name: torch.tensor([sample[name] for sample in self.samples])
            for name in self.samples[0]
            if name not in ("key", "patches")
        }
        fields["painted"], fields["paint"] = self._patches()
        fields["stored"] = self.array("rgb", np.uint8).view(-1, graph["height"], graph["width"], 3)
        targets = self.array("targets").view(count, -1, len(graph["heads"]), graph["head_stride"])
        fields["targets"] = targets[:, : int(fields["target_count"].max())]
        return Batch(**{name: value.contiguous().to(device) for name, value in fields.items()})

    def _patches(self) -> tuple[Tensor, Tensor]:
        graph = self.graph
        canvas = torch.full((len(self.samples), graph["height"], graph["width"], 3), torch.nan)
        for picture, sample in zip(canvas, self.samples, strict=True):
            for left, top, right, bottom, colour in sample["patches"]:
                picture[top:bottom, left:right] = torch.tensor(colour)
        (fold,) = (op["fold"] for op in graph["ops"] if op["kind"] == "view")
        pixels = (
            canvas.view(-1, fold, graph["width"] // fold, fold, 3).transpose(1, 2).reshape(-1, 3)
        )
        painted = pixels[:, 0].isfinite().nonzero()[:, 0]
        return painted, pixels[painted]

    def noise(self) -> dict[int, Tensor]:
        """The very values that Groundwork draws, for each operation that draws any."""
        keys = np.array([int(sample["key"]) for sample in self.samples], np.uint64)
        drawing = [op["out"][0] for op in self.graph["ops"] if op["kind"] in ("noise", "sample")]
        return {t: _keyed_noise(keys, t, self.graph["shapes"][t][1:]) for t in drawing}


def _keyed_noise(keys: np.ndarray, tensor: int, shape: list[int]) -> Tensor:
    bits = keys[:, None] + np.arange(np.prod(shape), dtype=np.uint64)
    bits += np.uint64((tensor << 32) + 0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    sums = bits.view(np.uint16).reshape(len(keys), *shape, 4).sum(-1, dtype=np.int64)
    return torch.from_numpy((sums - 2 * 65535) * (3**0.5 / 65536)).float()
