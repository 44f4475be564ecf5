"""A convolution's parameters, and their place in Groundwork's flat blocks."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .case import Spec


class Layer(nn.Module):
    """Holds a 1 x 1 kernel as the matrix of a linear layer, and any other channels last."""

    mask: Tensor | None

    def __init__(self, spec: Spec, block: Tensor) -> None:
        super().__init__()
        self.spec = spec
        self.weight, self.bias = (nn.Parameter(part) for part in self.parts_of(block))
        mask = None
        if spec["blocks"] > 1:
            rows, columns = (
                torch.arange(spec[side]) * spec["blocks"] // spec[side]
                for side in ("outputs", "inputs")
            )
            mask = rows[:, None] == columns
            mask = mask if spec["kernel"] == 1 else mask[..., None, None]
        self.register_buffer("mask", mask)

    def parts_of(self, block: Tensor) -> tuple[Tensor, Tensor]:
        """Copies this layer's weight and bias out of a flat block."""
        side, inputs, outputs = (self.spec[key] for key in ("kernel", "inputs", "outputs"))
        weight = block[self.spec["weights"] :][: side * side * inputs * outputs]
        weight = weight.view(side, side, inputs, outputs).permute(3, 0, 1, 2)
        weight = weight.clone(memory_format=torch.contiguous_format)
        bias = block[self.spec["bias"] :][:outputs].clone()
        return weight.flatten(1) if side == 1 else weight.permute(0, 3, 1, 2), bias

    def forward(self, x: Tensor, stride: int, pad: int) -> Tensor:
        weight = self.weight if self.mask is None else self.weight * self.mask
        if weight.dim() == 2:
            if stride == 1 and pad == 0:
                return F.linear(x, weight, self.bias)
            weight = weight[..., None, None]
        return F.conv2d(x.permute(0, 3, 1, 2), weight, self.bias, stride, pad).permute(0, 2, 3, 1)
