"""Backbones as transformers and timm compute them, to check and to time ours against."""

import argparse
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file, save_file

MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
TOLERANCE = 1e-3

Images = NDArray[np.uint8]


class Reference(torch.nn.Module):
    """Takes [images][height][width][3] bytes to features laid out like ours."""

    def __init__(self, folder: Path, grid: int) -> None:
        super().__init__()
        config = json.loads((folder / "config.json").read_text())
        stated = config.get("pretrained_cfg", {})
        self.mean = 255 * torch.tensor(stated.get("mean", MEAN)).view(3, 1, 1)
        self.deviation = 255 * torch.tensor(stated.get("std", DEVIATION)).view(3, 1, 1)
        self.grid = grid
        self.kind = config.get("model_type", "timm")
        if self.kind == "timm":
            import timm

            self.network = timm.create_model(config["architecture"])
            self.network.load_state_dict(load_file(folder / "model.safetensors"))
        else:
            import transformers

            transformers.logging.set_verbosity_error()
            transformers.logging.disable_progress_bar()
            self.network = transformers.AutoModel.from_pretrained(folder, dtype=torch.float32)
        self.eval()

    def fix_size(self, side: int) -> None:
        """Resamples a transformer's positions once, instead of at every call."""
        if self.kind == "dinov2":
            embeddings = self.network.embeddings
            count = 1 + (side // self.network.config.patch_size) ** 2
            tokens = torch.zeros(1, count, self.network.config.hidden_size)
            table = embeddings.interpolate_pos_encoding(tokens, side, side).detach()
            embeddings.interpolate_pos_encoding = lambda *_: table

    def fold_norms(self) -> None:
        """Folds each batch norm into the convolution before it."""
        for parent in list(self.modules()):
            for (name, conv), (norm_name, norm) in pairwise(list(parent.named_children())):
                if isinstance(conv, torch.nn.Conv2d) and isinstance(norm, torch.nn.BatchNorm2d):
                    setattr(parent, name, torch.nn.utils.fuse_conv_bn_eval(conv, norm))
                    setattr(parent, norm_name, torch.nn.Identity())

    def forward(self, rgb: torch.Tensor) -> torch.Tensor:
        pixels = (rgb.permute(0, 3, 1, 2).float() - self.mean) / self.deviation
        if self.kind == "timm":
            cells = self.network.forward_features(pixels)
        else:
            cells = self.network(pixels).last_hidden_state
        if self.kind == "dinov2":
            rows = rgb.shape[1] // self.network.config.patch_size
            whole, cells = cells[:, 0], cells[:, 1:].transpose(1, 2).unflatten(2, (rows, -1))
        else:
            whole = cells.mean((2, 3))
        size = [min(int(side), self.grid) for side in cells.shape[2:]]
        cells = torch.nn.functional.adaptive_avg_pool2d(cells, size)
        return torch.cat([whole[:, None], cells.flatten(2).transpose(1, 2)], 1)


def make_images(count: int, width: int, height: int) -> Images:
    """Smooth colours under noise."""
    generator = torch.Generator().manual_seed(1)
    coarse = torch.rand(count, 3, 5, 5, generator=generator)
    smooth = torch.nn.functional.interpolate(coarse, (height, width), mode="bilinear")
    mixed = 200 * smooth + 55 * torch.rand(smooth.shape, generator=generator)
    return mixed.permute(0, 2, 3, 1).to(torch.uint8).contiguous().numpy()


def scramble(network: torch.nn.Module) -> torch.nn.Module:
    """Gives every gain, bias and statistic a value of its own, so that none can be overlooked."""
    for name, tensor in network.state_dict().items():
        if tensor.ndim == 1 and tensor.is_floating_point():
            centred = name.endswith(("bias", "running_mean"))
            tensor.uniform_(*((-0.2, 0.2) if centred else (0.5, 1.0)))
    return network


def make_dinov2(folder: Path, *, classifier: bool) -> None:
    import transformers

    config = transformers.Dinov2Config(
        hidden_size=128,
        num_hidden_layers=2,
        num_attention_heads=2,
        image_size=70,
        qkv_bias=not classifier,
        initializer_range=0.1,
        layer_norm_eps=1e-2 if classifier else 1e-6,
    )
    kind = transformers.Dinov2ForImageClassification if classifier else transformers.Dinov2Model
    scramble(kind(config)).to(torch.float16 if classifier else torch.float32).save_pretrained(
        folder
    )


def make_resnet(folder: Path, *, classifier: bool) -> None:
    import transformers

    config = transformers.ResNetConfig(
        embedding_size=16,
        hidden_sizes=[64, 64, 128, 192] if classifier else [16, 32, 48, 80],
        depths=[2, 1, 1, 2],
        layer_type="bottleneck" if classifier else "basic",
    )
    kind = transformers.ResNetForImageClassification if classifier else transformers.ResNetModel
    scramble(kind(config)).to(torch.bfloat16 if classifier else torch.float32).save_pretrained(
        folder
    )


def make_timm(folder: Path) -> None:
    import timm

    folder.mkdir()
    save_file(scramble(timm.create_model("resnet18")).state_dict(), folder / "model.safetensors")
    stated = {"mean": [0.5, 0.4, 0.3], "std": [0.5, 0.6, 0.7]}
    config = {"architecture": "resnet18", "pretrained_cfg": stated}
    (folder / "config.json").write_text(json.dumps(config))


@dataclass
class Case:
    folder: Path
    width: int = 224
    height: int = 224
    grid: int = 8


def make_cases(root: Path) -> list[Case]:
    torch.manual_seed(0)
    make_dinov2(root / "dinov2", classifier=False)
    make_dinov2(root / "dinov2-classifier", classifier=True)
    make_resnet(root / "resnet", classifier=False)
    make_resnet(root / "resnet-classifier", classifier=True)
    make_timm(root / "timm")
    return [
        Case(root / "dinov2", 70, 70),
        Case(root / "dinov2", 294, 196, grid=4),
        Case(root / "dinov2-classifier", 42, 56),
        Case(root / "resnet", 160, 96, grid=2),
        Case(root / "resnet-classifier", 64, 128),
        Case(root / "timm", 64, 32),
    ]


def our_features(case: Case, images: Images, scratch: Path, isa: str) -> NDArray[np.float32]:
    images.tofile(scratch / "images.rgb")
    sizes = [f"--width={case.width}", f"--height={case.height}", f"--grid={case.grid}"]
    files = [case.folder, scratch / "images.rgb", scratch / "features.f32"]
    subprocess.run(["env", f"GROUNDWORK_ISA={isa}", "bench_backbone", *sizes, *files], check=True)
    return np.fromfile(scratch / "features.f32", np.float32)


def check(arguments: argparse.Namespace) -> None:
    agreed = True
    with tempfile.TemporaryDirectory() as scratch, torch.no_grad():
        for case in [Case(f) for f in arguments.folders] or make_cases(Path(scratch)):
            images = make_images(2, case.width, case.height)
            expected = Reference(case.folder, case.grid)(torch.from_numpy(images)).numpy().ravel()
            for isa in ("", "baseline"):
                worst = np.abs(our_features(case, images, Path(scratch), isa) - expected).max()
                print(
                    f"{case.folder.name} {case.width}x{case.height} {isa or 'best'}: "
                    f"differs by {worst:.1e} in values up to {np.abs(expected).max():.1f}"
                )
                agreed &= bool(worst <= TOLERANCE)
    sys.exit(0 if agreed else 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="*", help="default: small random models")
    torch.set_num_threads(1)
    check(parser.parse_args())


if __name__ == "__main__":
    main()
