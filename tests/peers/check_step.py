"""Repeats with the PyTorch twin the step that `bench_case` recorded in each given folder, and
compares the loss terms, every gradient and every update. Exits with 1 if any differs."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

import torch
from torch import Tensor
from twin.case import Case
from twin.network import Network
from twin.optimiser import Optimiser

# The most that a result may differ, as a share of its length. Gradients usually agree to 1e-6, but
# a single ReLU whose input rounds to the other side of zero can move them by half a percent.
TOLERANCES = {"loss": 1e-4, "gradient": 2e-2, "update": 2e-3, "average": 2e-3}
SHORTEST = 1e-5  # anything shorter is the rounding error of a zero, and is taken to be this long

Comparison = tuple[str, str, Tensor, Tensor]  # kind, name, Groundwork's result, the twin's


def restore(case: Case, network: Network, optimiser: Optimiser) -> None:
    averages, moments, variances = (
        network.parts_of(case.array(f"before.{block}"))
        for block in ("average", "moment", "variance")
    )
    optimiser.averages = averages
    momenta = dict(zip(optimiser.muon_weights, optimiser.momenta, strict=True))
    for parameter, moment, variance in zip(network.parameters(), moments, variances, strict=True):
        if parameter in momenta:
            momenta[parameter].copy_(moment)
        else:
            step = torch.tensor(case.step - 1.0)
            state = {"step": step, "exp_avg": moment, "exp_avg_sq": variance}
            optimiser.adam.state[parameter] = state


def repeat_step(case: Case, as_on_gpu: bool) -> Iterator[Comparison]:
    network = Network(case.graph, case.array("before.weights"), dense=as_on_gpu)
    optimiser = Optimiser(network, case.update, torch.float32, as_on_gpu)
    restore(case, network, optimiser)
    batch = case.batch()
    batch.noise = case.noise()
    loss, terms = network(batch)
    for name, value in case.losses.items():
        yield "loss", name, torch.tensor(value), (terms.get(name, 0) * batch.weight).sum()

    loss.backward()
    names = [f"{layer.spec['name']}.{p}" for layer in network.layers for p in ("weight", "bias")]
    masks = [mask for layer in network.layers for mask in (layer.mask, None)]
    gradients = network.parts_of(case.array("after.gradient"))
    for name, mask, ours, theirs in zip(names, masks, gradients, optimiser.parameters, strict=True):
        ours = ours if mask is None else ours * mask
        yield "gradient", name, ours, torch.zeros_like(ours) if theirs.grad is None else theirs.grad
        # Both optimisers get the same gradient, since AdamW makes a full step of mere rounding.
        theirs.grad = ours

    optimiser.step()
    results = (
        ("update", "weights", optimiser.parameters),
        ("average", "average", optimiser.averages),
    )
    for kind, block, twin in results:
        blocks = [network.parts_of(case.array(f"{when}.{block}")) for when in ("before", "after")]
        for name, before, ours, theirs in zip(names, *blocks, twin, strict=True):
            yield kind, name, ours - before, theirs.detach() - before


def check(folder: Path, as_on_gpu: bool) -> bool:
    worst = dict.fromkeys(TOLERANCES, 0.0)
    agrees = True
    for kind, name, ours, theirs in repeat_step(Case(folder), as_on_gpu):
        error = float((ours - theirs).norm() / theirs.norm().clamp(min=SHORTEST))
        worst[kind] = max(worst[kind], error)
        if not error <= TOLERANCES[kind]:
            print(f"{folder.name}: {kind} of {name} differs by {error:.1e} of {theirs.norm():.1e}")
            agrees = False
    summary = ", ".join(f"{kind} {error:.0e}" for kind, error in worst.items())
    print(f"{folder.name}: {'agrees' if agrees else 'DIFFERS'}; largest differences: {summary}")
    return agrees


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, nargs="+")
    parser.add_argument("--as-on-gpu", action="store_true", help="dense attention, padded Muon")
    options = parser.parse_args()
    torch.set_num_threads(1)
    verdicts = [check(folder, options.as_on_gpu) for folder in options.cases]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
