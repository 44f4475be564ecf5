"""A graph as a PyTorch module."""

import torch
from torch import Tensor, nn

from . import losses, ops
from .case import Batch, Spec
from .layer import Layer


class Conv(ops.Op):
    layer: Layer

    def forward(self, run: ops.Pass, x: Tensor, residual: Tensor | None = None) -> list[Tensor]:
        return [self.layer(x, residual, self.spec)]


KINDS: dict[str, type[ops.Op]] = {
    "conv": Conv,
    "view": ops.View,
    "grid": ops.Grid,
    "noise": ops.Noise,
    "norm": ops.Norm,
    "pick": ops.Pick,
    "attend": ops.Attend,
    "gru": ops.Gru,
    "sample": ops.Sample,
    "broadcast": ops.Broadcast,
    "heat_loss": losses.HeatLoss,
    "set_loss": losses.SetLoss,
    "image_loss": losses.ImageLoss,
}


class Network(nn.Module):
    """With `half`, all but the losses runs under bfloat16 autocast. For `dense`, see ops.Attend."""

    def __init__(
        self, graph: Spec, weights: Tensor, half: bool = False, dense: bool = False
    ) -> None:
        super().__init__()
        self.inference_ops: int = graph["inference_ops"]
        self.autocast = half
        self.layers = nn.ModuleList(Layer(spec, weights) for spec in graph["layers"])
        self.ops = nn.ModuleList(KINDS[spec["kind"]](spec, graph) for spec in graph["ops"])
        for op in self.ops:
            if isinstance(op, Conv):
                op.layer = self.layers[op.spec["layer"]]
            elif isinstance(op, ops.Attend):
                op.dense = dense

    def evaluate(self, run: ops.Pass, count: int) -> dict[int, Tensor]:
        values: dict[int, Tensor] = {}
        for index in range(count):
            op = self.ops[index]
            half = self.autocast and not op.spec["kind"].endswith("loss")
            with torch.autocast(run.batch.stored.device.type, torch.bfloat16, half):
                outputs = op(run, *[values[tensor] for tensor in op.spec["in"] if tensor >= 0])
            for port, value in enumerate(outputs):
                values[op.spec["out"][port]] = value
        return values

    def infer(self, batch: Batch, tensors: list[int]) -> list[Tensor]:
        """In evaluation mode, the view is the stored image under one gain and offset."""
        values = self.evaluate(ops.Pass(batch), self.inference_ops)
        return [values[tensor] for tensor in tensors]

    def forward(self, batch: Batch) -> tuple[Tensor, dict[str, Tensor]]:
        """Returns the loss, and each of its terms for each image."""
        run = ops.Pass(batch)
        self.evaluate(run, len(self.ops))
        terms = {name: term.detach() for name, term in run.terms.items()}
        return (run.terms["loss"] * batch.weight).sum(), terms

    def parts_of(self, block: Tensor) -> list[Tensor]:
        """A flat block in the order and layout of `parameters()`."""
        return [part for layer in self.layers for part in layer.parts_of(block)]
