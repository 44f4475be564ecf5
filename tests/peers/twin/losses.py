"""The loss operations of workers/nn/ops/, each on a whole batch and in single precision."""

import numpy as np
import torch
import torch.nn.functional as F
from scipy.optimize import linear_sum_assignment
from torch import Tensor

from .case import Spec
from .ops import MapOp, Op, Pass

HEAT_PRIOR, HEAT_REACH, HEAT_KNEE, HEAT_OBJECTS = -4.0, 2.0, 0.1, 10.0
UNMATCHED = 1000.0
POSITION, PRESENCE, FIRST_CONCEPT = range(3)


def logistic_loss(logits: Tensor, wanted: Tensor) -> Tensor:
    return F.binary_cross_entropy_with_logits(logits, wanted, reduction="none")


class HeatLoss(MapOp):
    def forward(self, run: Pass, votes: Tensor) -> list[Tensor]:
        batch, votes = run.batch, votes.float().flatten(1, 2).mT
        numbers = torch.arange(batch.targets.shape[1], device=votes.device)
        absent = (numbers >= batch.target_count[:, None])[..., None]
        objects = (batch.targets[:, :, POSITION, :2] * self.extent).masked_fill(absent, 1e4)
        distance, nearest = (objects[..., None] - self.centres).square().sum(2).min(1)
        way = objects.mT.gather(2, nearest[:, None].expand(-1, 2, -1)) - self.centres
        near = distance < HEAT_REACH**2
        certain = batch.targets[:, :, PRESENCE, 0].gather(1, nearest) > 0
        heat = (distance.clamp(max=HEAT_REACH**2) / (-2 * self.spec["spread"] ** 2)).exp() * near

        logits, pointers, _ = votes.split([1, 2, 1], 1)
        lengths = ((pointers - way).square() + HEAT_KNEE**2).sqrt() - HEAT_KNEE
        loss = logistic_loss(logits[:, 0] + HEAT_PRIOR, heat)
        loss = loss + lengths.sum(1) * ((heat + 0.1) * near)
        counted = (certain | ~near) & (batch.label_weight > 0)[:, None]
        weight = self.spec["weight"] * batch.label_weight
        run.charge("heat", (loss * counted).sum(1) / HEAT_OBJECTS, weight)
        return []


@torch.library.custom_op("twin::match", mutates_args=())
def match(costs: Tensor, counts: Tensor) -> Tensor:
    """Each slot's target, or -1, from costs of [images, slots, targets]. Being an operator, it
    does not break the compiled graph."""
    matches = np.full(costs.shape[:2], -1)
    for found, cost, count in zip(matches, costs.numpy(), counts.tolist(), strict=True):
        slots, targets = linear_sum_assignment(cost[:, :count])
        found[slots] = np.where(cost[slots, targets] < UNMATCHED, targets, -1)
    return torch.from_numpy(matches)


@match.register_fake
def _(costs: Tensor, counts: Tensor) -> Tensor:
    return counts.new_empty(costs.shape[:2])


class SetLoss(Op):
    def constants(self, graph: Spec) -> dict[str, Tensor]:
        widths = torch.tensor(graph["heads"][FIRST_CONCEPT:])[:, None]
        used = torch.arange(graph["head_stride"]) < widths
        return {"unused": ~used, "even": used / widths, "cells": torch.tensor(self.spec["cells"])}

    @torch.no_grad()
    def costs(self, places: Tensor, presence: Tensor, log_p: Tensor, targets: Tensor) -> Tensor:
        wanted = targets[:, None, :, POSITION, :2] * self.cells
        distance = (places[:, :, None] - wanted).square().sum(3).sqrt()
        doubt = (1 - log_p.exp()).flatten(2) @ targets[:, :, FIRST_CONCEPT:].flatten(2).mT
        cost = distance + (1 - presence.sigmoid())[..., None] + 0.5 * doubt
        return cost.clamp(max=UNMATCHED).masked_fill(distance >= self.spec["gate"], UNMATCHED)

    def concept_loss(self, log_p: Tensor, wanted: Tensor) -> Tensor:
        known = wanted.sum(3, keepdim=True)
        if self.spec["huber"]:
            return (F.huber_loss(log_p.exp(), wanted, reduction="none") * (known > 0)).sum((2, 3))
        return -(torch.lerp(wanted, known * self.even, self.spec["smoothing"]) * log_p).sum((2, 3))

    def forward(self, run: Pass, rows: Tensor, anchors: Tensor | None = None) -> list[Tensor]:
        batch, targets = run.batch, run.batch.targets
        rows = rows[:, 0].float().unflatten(2, targets.shape[2:])
        origins = 0.5 if anchors is None else anchors[..., :2]
        places = rows[:, :, POSITION, :2] + origins * self.cells
        presence = rows[:, :, PRESENCE, 0]
        log_p = rows[:, :, FIRST_CONCEPT:].masked_fill(self.unused, -1e4).log_softmax(3)
        matches = batch.matches
        if matches is None:
            matches = match(self.costs(places, presence, log_p, targets), batch.target_count)

        wanted = targets.gather(1, matches.clamp(min=0)[..., None, None].expand_as(rows))
        matched, certain = matches >= 0, wanted[:, :, PRESENCE, 0] > 0
        counted = ((certain | ~matched) & (batch.label_weight > 0)[:, None]).float()
        taught = counted * matched
        misses = places - wanted[:, :, POSITION, :2] * self.cells
        terms = {
            "position": misses.square().sum(2) * taught,
            "presence": logistic_loss(presence, matched.float()) * counted,
            "concepts": self.concept_loss(log_p, wanted[:, :, FIRST_CONCEPT:]) * taught,
        }
        for name, term in terms.items():
            run.charge(name, term.mean(1), self.spec[name] * batch.label_weight)
        return []


class ImageLoss(Op):
    def constants(self, graph: Spec) -> dict[str, Tensor]:
        """The four pixels of the folded view that stand for each decoded cell."""
        _, height, width, _ = self.input_shape
        fold, quarters = self.spec["fold"], torch.tensor([1, 3])[:, None]
        x = (torch.arange(width) * 4 + quarters) * graph["width"] // (4 * width)
        y = (torch.arange(height) * 4 + quarters) * graph["height"] // (4 * height)
        x, y = x[None, :, None, :], y[:, None, :, None]
        cell = y // fold * (graph["width"] // fold) + x // fold
        pixels = ((cell * fold + y % fold) * fold + x % fold).flatten(0, 1).flatten(1)
        return {"pixels": pixels.unique(dim=0)}

    def forward(self, run: Pass, decoded: Tensor, view: Tensor) -> list[Tensor]:
        images = len(view)
        wanted = view.view(images, -1, 3)[:, self.pixels].mean(1)
        colours, masks = decoded.float().reshape(images, self.input_shape[0], -1, 4).split(3, 3)
        mixed = (colours * masks.softmax(1)).sum(1)
        run.charge("image", (mixed - wanted).square().mean((1, 2)), self.spec["weight"])
        return []
