"""The operations of workers/nn/ops/ other than the losses, each on a whole batch."""

from dataclasses import dataclass, field

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from . import rows
from .case import Batch, Spec

LOG_VARIANCE = -4.0
ATTEND_EPSILON = 1e-6
LOWEST = torch.finfo(torch.float32).min


@dataclass
class Pass:
    """What the operations of one forward pass share."""

    batch: Batch
    terms: dict[str, Tensor] = field(default_factory=dict)  # of the loss: a value an image
    surveys: dict[tuple, list[Tensor]] = field(default_factory=dict)  # see Attend.survey

    def charge(self, name: str, term: Tensor, weight: Tensor | float) -> None:
        for key, value in ((name, term), ("loss", term * weight)):
            self.terms[key] = self.terms[key] + value if key in self.terms else value

    def noise(self, tensor: int, shape: list[int]) -> Tensor:
        if tensor in self.batch.noise:
            return self.batch.noise[tensor]
        return torch.randn(len(self.batch.stored), *shape[1:], device=self.batch.stored.device)


def centres(height: int, width: int) -> Tensor:
    """The middles of a map's cells, in cells: [(x, y), cells]."""
    y, x = torch.meshgrid(torch.arange(height), torch.arange(width), indexing="ij")
    return torch.stack((x, y)).flatten(1) + 0.5


class Op(nn.Module):
    """Is called with the pass and its inputs (None where absent), and returns its outputs."""

    def __init__(self, spec: Spec, graph: Spec) -> None:
        super().__init__()
        self.spec = spec
        self.shape: list[int] = graph["shapes"][spec["out"][0]] if spec["out"][0] >= 0 else []
        self.input_shape: list[int] = graph["shapes"][spec["in"][0]] if spec["in"][0] >= 0 else []
        for name, value in self.constants(graph).items():
            self.register_buffer(name, value.contiguous())

    def constants(self, graph: Spec) -> dict[str, Tensor]:
        """Tensors to make once; they become attributes."""
        return {}


class MapOp(Op):
    """An operation whose first input is a map."""

    def constants(self, graph: Spec) -> dict[str, Tensor]:
        _, height, width, _ = self.input_shape
        return {"centres": centres(height, width), "extent": torch.tensor([width, height]).float()}


def taps(
    places: Tensor, scale: Tensor, shift: Tensor, extent: int
) -> tuple[Tensor, Tensor, Tensor]:
    """The two stored pixels that each place of each view falls between, and the second's share."""
    at = (places * scale[:, None] + shift[:, None]).clamp(0, extent - 1)
    low = at.long()
    return low, (low + 1).clamp(max=extent - 1), at - low


class View(Op):
    """Blends whole rows, then whole columns of the transpose, straight into the folded layout.
    A band is the `fold` rows of pixels in one row of blocks."""

    def constants(self, graph: Spec) -> dict[str, Tensor]:
        fold, width = self.spec["fold"], graph["width"]
        sources = torch.arange(fold * width * 3).view(fold, -1, fold * 3).transpose(0, 1).flatten()
        xs = sources // 3 % width
        return {
            "ys": torch.arange(graph["height"]),
            "xs": xs,  # this and the next two: for each value of a folded band
            "starts": sources - 3 * xs,
            "channels": sources % 3,
        }

    def augment(self, batch: Batch) -> Tensor:
        images, (_, height, width, _) = len(batch.image), batch.stored.shape
        low, high, share = taps(self.ys, batch.scale[:, 1], batch.shift[:, 1], height)
        firsts = batch.image[:, None] * height
        lines = rows.blend(batch.stored.view(-1, width * 3), firsts + low, firsts + high, share)

        bands, length = self.shape[1], len(self.xs)
        low, high, share = taps(self.xs, batch.scale[:, 0], batch.shift[:, 0], width)
        firsts = torch.arange(images, device=low.device)[:, None] * length + self.starts
        columns = lines.view(images, bands, length).mT.reshape(-1, bands)
        columns = rows.blend(columns, firsts + 3 * low, firsts + 3 * high, share)
        view = columns.view(images, length, bands).mT.contiguous()
        view.mul_(batch.gain[:, None, self.channels]).add_(batch.offset[:, None, self.channels])
        view.view(-1, 3).index_copy_(0, batch.painted, batch.paint)
        return view

    def forward(self, run: Pass) -> list[Tensor]:
        batch, fold = run.batch, self.spec["fold"]
        if self.training:
            view = self.augment(batch)
        else:
            blocks = batch.stored.view(-1, fold, self.shape[2], fold * 3).transpose(1, 2)
            view = blocks.contiguous() * batch.gain + batch.offset
        return [view.view(-1, *self.shape[1:])]


class Grid(Op):
    """The same for every image, so it is made once and broadcast."""

    def constants(self, graph: Spec) -> dict[str, Tensor]:
        _, height, width, _ = self.shape
        places = centres(height, width).T / torch.tensor([width, height])
        return {"grid": torch.cat((places, 1 - places), 1).view(self.shape)}

    def forward(self, run: Pass) -> list[Tensor]:
        return [self.grid]


class Noise(Op):
    def forward(self, run: Pass) -> list[Tensor]:
        return [run.noise(self.spec["out"][0], self.shape)]


class Norm(Op):
    def forward(self, run: Pass, x: Tensor) -> list[Tensor]:
        return [F.layer_norm(x, x.shape[-1:])]


class Pick(MapOp):
    """Its anchors are [images, slots, (x, y, cell)]."""

    def forward(self, run: Pass, heat: Tensor, features: Tensor) -> list[Tensor]:
        votes = heat.detach().float().flatten(1, 2).mT
        score, places = votes[:, 0], self.centres + votes[:, 1:3].contiguous()
        cells, chosen = [], []
        for _ in range(self.shape[2]):
            cells.append(score.argmax(1, keepdim=True))
            chosen.append(places.gather(2, cells[-1][:, None].expand(-1, 2, 1)))
            distances = (places - chosen[-1]).square().sum(1)
            score = score.masked_fill(distances <= self.spec["radius"] ** 2, LOWEST)
        cell = torch.stack(cells, 1)
        slots = features.flatten(1, 2).gather(1, cell.expand(-1, -1, self.shape[3]))
        return [slots[:, None], torch.cat((torch.cat(chosen, 2).mT / self.extent, cell), 2)]


def weighted_mean(attention: Tensor, sums: Tensor) -> Tensor:
    return (sums / (attention.sum(2, keepdim=True) + ATTEND_EPSILON))[:, None]


class Attend(MapOp):
    """Anchored slots attend to their gathered windows, which is the faster form on a CPU; or, with
    `dense`, to the whole map under a mask."""

    dense = False

    def constants(self, graph: Spec) -> dict[str, Tensor]:
        _, height, width, _ = self.input_shape
        tall, wide = (min(2 * self.spec["reach"] + 1, extent) for extent in (height, width))
        window = {"side": torch.tensor([wide, tall]), "window": centres(tall, wide)}
        return super().constants(graph) | window

    def survey(self, features: Tensor, anchors: Tensor) -> list[Tensor]:
        """What stays the same in every round: the bias, and each window's cells and features."""
        _, height, width, channels = self.input_shape
        cell = torch.stack((anchors[..., 2] % width, anchors[..., 2] // width), 2)
        start = torch.minimum((cell - self.side // 2).clamp(min=0), self.extent - self.side)
        places = start[..., None] + self.window
        cells = (places[:, :, 0] - 0.5 + (places[:, :, 1] - 0.5) * width).long()
        distances = (places - (anchors[..., :2] * self.extent)[..., None]).square().sum(2)
        bias = distances / (-2 * self.spec["spread"] ** 2)
        if self.dense:
            return [bias.new_full((*bias.shape[:2], height * width), -1e4).scatter(2, cells, bias)]
        firsts = torch.arange(len(cells), device=cells.device) * (height * width)
        cells = (cells + firsts[:, None, None]).flatten()
        return [
            bias,
            cells,
            rows.take(features.flatten(0, 1), cells).view(*bias.shape, channels),
        ]

    @staticmethod
    def in_windows(
        queries: Tensor, bias: Tensor, cells: Tensor, seen: Tensor, count: int
    ) -> Tensor:
        """The batch has `count` cells, at each of which the background has logit 0."""
        logits = ((seen * queries[:, :, None]).sum(3) + bias).flatten()
        top = logits.new_zeros(count).scatter_reduce(0, cells, logits.detach(), "amax")
        powers = (logits - top.gather(0, cells)).exp()
        attention = powers / (-top).exp().scatter_add(0, cells, powers).gather(0, cells)
        attention = attention.view_as(bias)
        return weighted_mean(attention, (attention[..., None] * seen).sum(2))

    def forward(
        self, run: Pass, features: Tensor, queries: Tensor, anchors: Tensor | None = None
    ) -> list[Tensor]:
        features = features.flatten(1, 2)
        queries = queries[:, 0] * features.shape[2] ** -0.5
        if anchors is None:
            attention = (queries @ features.mT).softmax(1)
            return [weighted_mean(attention, attention @ features)]
        key = (*self.spec["in"][::2], self.spec["reach"], self.spec["spread"])
        if key not in run.surveys:
            run.surveys[key] = self.survey(features, anchors)
        if not self.dense:
            return [
                self.in_windows(queries, *run.surveys[key], features.shape[0] * features.shape[1])
            ]
        logits = queries @ features.mT + run.surveys[key][0]
        attention = F.pad(logits, (0, 0, 0, 1)).softmax(1)[:, :-1]
        return [weighted_mean(attention, attention @ features)]


class Gru(Op):
    def forward(self, run: Pass, given: Tensor, held: Tensor, state: Tensor) -> list[Tensor]:
        sizes = [2 * self.shape[3], self.shape[3]]
        given_gates, given_candidate = given.split(sizes, 3)
        held_gates, held_candidate = held.split(sizes, 3)
        reset, keep = (given_gates + held_gates).sigmoid().chunk(2, 3)
        candidate = torch.addcmul(given_candidate, reset, held_candidate).tanh()
        return [candidate + keep * (state - candidate)]


class Sample(Op):
    def forward(self, run: Pass, moments: Tensor) -> list[Tensor]:
        moments = moments.float().unflatten(3, (-1, 2, self.spec["latent"]))
        mean, log_variance = (part.flatten(3) for part in moments.unbind(4))
        if not self.training:
            return [mean]
        log_variance = log_variance + LOG_VARIANCE
        deviation = (0.5 * log_variance).exp()
        divergence = (mean.square() + deviation.square() - 1 - log_variance).sum((1, 2, 3))
        run.charge("kl", divergence * (0.5 / self.shape[2]), run.batch.kl_weight)
        return [torch.addcmul(mean, deviation, run.noise(self.spec["out"][0], self.shape))]


class Broadcast(Op):
    def constants(self, graph: Spec) -> dict[str, Tensor]:
        _, height, width, channels = self.shape
        places = 4 * centres(height, width).T / torch.tensor([width, height])
        return {"marks": F.pad(places, (0, channels - 2)).view(height, width, channels)}

    def forward(self, run: Pass, codes: Tensor, anchors: Tensor | None = None) -> list[Tensor]:
        codes = codes[:, 0]
        origins = torch.full_like(codes[..., :2], 0.5) if anchors is None else anchors[..., :2]
        codes = codes - F.pad(4 * origins, (0, self.shape[3] - 2))
        if torch.is_autocast_enabled(codes.device.type):  # spares a cast of the large result
            codes = codes.bfloat16()
        return [codes.flatten(0, 1)[:, None, None] + self.marks.to(codes.dtype)]
