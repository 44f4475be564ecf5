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

    def forward(self, x: Tensor, residual: Tensor | None, conv: Spec) -> Tensor:
        weight = self.weight if self.mask is None else self.weight * self.mask
        pointwise = weight.dim() == 2 and conv["stride"] == 1 and conv["pad"] == 0
        # On a CPU, oneDNN's 1 x 1 convolution of a map is faster than the matrix product.
        if pointwise and (x.shape[1] == 1 or not x.is_cpu):
            y = F.linear(x, weight, self.bias)
            y = y if residual is None else y + residual
            return y.relu() if conv["relu"] else y
        weight = weight[..., None, None] if weight.dim() == 2 else weight
        y = F.conv2d(x.permute(0, 3, 1, 2), weight, self.bias, conv["stride"], conv["pad"])
        if residual is not None:
            residual = residual.permute(0, 3, 1, 2)
            y = y.add_(residual) if y.shape == residual.shape else y + residual
        return (y.relu_() if conv["relu"] else y).permute(0, 2, 3, 1)
