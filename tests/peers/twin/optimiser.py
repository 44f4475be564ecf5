"""PyTorch's fused AdamW, Muon for the layers that ask for it, and the average of the weights.

torch.optim.Muon takes only matrices, one at a time and always in bfloat16, so Muon is written out
here: it then batches its matrix products, and can be checked in single precision.
"""

from collections import defaultdict

import torch
import torch.nn.functional as F
from torch import Tensor

from .network import Network

MUON_ROUNDS, MUON_A, MUON_B, MUON_C, MUON_EPSILON = 5, 3.4445, -4.7750, 2.0315, 1e-12


def as_matrix(weight: Tensor) -> Tensor:
    """A view of a weight with no more rows than columns."""
    matrix = weight if weight.dim() == 2 else weight.permute(0, 2, 3, 1).flatten(1)
    return matrix if matrix.shape[0] <= matrix.shape[1] else matrix.T


def orthogonalise(matrices: list[Tensor], dtype: torch.dtype) -> list[Tensor]:
    """Runs Newton-Schulz on one batch. Padding with zeros does not change its result."""
    rows, columns = (max([matrix.shape[dim] for matrix in matrices]) for dim in (0, 1))
    x = torch.stack([F.pad(m, (0, columns - m.shape[1], 0, rows - m.shape[0])) for m in matrices])
    x = (x / (torch.linalg.vector_norm(x, dim=(1, 2), keepdim=True) + MUON_EPSILON)).to(dtype)
    for _ in range(MUON_ROUNDS):
        gram = x @ x.mT
        x = torch.baddbmm(
            x, torch.baddbmm(gram, gram, gram, beta=MUON_B, alpha=MUON_C), x, beta=MUON_A
        )
    return [x[i, : m.shape[0], : m.shape[1]] for i, m in enumerate(matrices)]


class Optimiser:
    """Muon works in `dtype`. With `padded` it makes one batch of all its matrices, which saves
    launches on a GPU; otherwise one of each shape, which saves arithmetic."""

    def __init__(
        self, network: Network, update: dict[str, float], dtype: torch.dtype, padded: bool
    ) -> None:
        self.update, self.dtype = update, dtype
        self.parameters = list(network.parameters())
        self.averages = [parameter.detach().clone() for parameter in self.parameters]
        self.muon_weights = [layer.weight for layer in network.layers if layer.spec["muon"]]
        self.matrices = [as_matrix(weight.detach()) for weight in self.muon_weights]
        self.momenta = [torch.zeros_like(weight) for weight in self.muon_weights]
        batches = defaultdict(list)
        for index, matrix in enumerate(self.matrices):
            batches[None if padded else matrix.shape].append(index)
        self.batches = list(batches.values())
        decaying = [layer.weight for layer in network.layers if not layer.spec["muon"]]
        self.adam = torch.optim.AdamW(
            [
                {"params": decaying, "weight_decay": update["weight_decay"]},
                {"params": [layer.bias for layer in network.layers], "weight_decay": 0.0},
            ],
            lr=update["adam_rate"],
            betas=(update["beta1"], update["beta2"]),
            fused=True,
            capturable=self.parameters[0].is_cuda,
        )

    def muon(self, gradients: list[Tensor]) -> None:
        rate, beta = self.update["muon_rate"], self.update["muon_beta"]
        torch._foreach_mul_(self.momenta, beta)
        torch._foreach_add_(self.momenta, gradients)
        ahead = torch._foreach_add(gradients, self.momenta, alpha=beta)
        torch._foreach_mul_(self.matrices, 1 - rate * self.update["weight_decay"])
        for batch in self.batches:
            steps = orthogonalise([as_matrix(ahead[index]) for index in batch], self.dtype)
            for index, step in zip(batch, steps, strict=True):
                self.matrices[index].add_(step, alpha=-rate * 0.2 * step.shape[1] ** 0.5)

    @torch.no_grad()
    def step(self) -> None:
        self.adam.step()
        if self.muon_weights:
            self.muon([weight.grad for weight in self.muon_weights])
        torch._foreach_lerp_(self.averages, self.parameters, self.update["averaging"])

    def zero_grad(self) -> None:
        for parameter in self.parameters:
            parameter.grad = None
