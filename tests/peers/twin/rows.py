"""Gathering rows of a table, in the way that is fastest on each device.

torch.compile fuses a gather into whatever reads it. That suits a GPU, but on a CPU it makes scalar
loops several times slower than the library's kernels, so there the gathers are kept whole.
"""

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.autograd.function import FunctionCtx


@torch.library.custom_op("twin::take_rows", mutates_args=())
def _take_whole(table: Tensor, rows: Tensor) -> Tensor:
    return table.index_select(0, rows)


@_take_whole.register_fake
def _(table: Tensor, rows: Tensor) -> Tensor:
    return table.new_empty(len(rows), table.shape[1])


def _remember(ctx: FunctionCtx, inputs: tuple[Tensor, Tensor], output: Tensor) -> None:
    ctx.shape = inputs[0].shape
    ctx.save_for_backward(inputs[1])


def _put_back(ctx: FunctionCtx, gradient: Tensor) -> tuple[Tensor, None]:
    rows = ctx.saved_tensors[0][:, None].expand_as(gradient)
    return gradient.new_zeros(ctx.shape).scatter_add(0, rows, gradient), None


_take_whole.register_autograd(_put_back, setup_context=_remember)


def take(table: Tensor, rows: Tensor) -> Tensor:
    return _take_whole(table, rows) if table.is_cpu else table.index_select(0, rows)


def blend(table: Tensor, low: Tensor, high: Tensor, share: Tensor) -> Tensor:
    """Each row of the result lies `share` of the way from row `low` to row `high`."""
    low, high, share = low.flatten(), high.flatten(), share.flatten()
    if not table.is_cpu:
        return torch.lerp(take(table, low).float(), take(table, high).float(), share[:, None])
    pairs, weights = torch.stack((low, high), 1), torch.stack((1 - share, share), 1)
    return F.embedding_bag(pairs, table.float(), per_sample_weights=weights, mode="sum")
