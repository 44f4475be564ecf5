"""Writes files with NumPy, h5py and Pillow, and compares what `groundwork inspect` makes of them.

check_readers.py npz|hdf5|exif FOLDER
"""

import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
from PIL import Image, ImageOps

TILE = 240
COLUMNS = 6
TILES = 24


def inspect(*arguments: object) -> subprocess.CompletedProcess[str]:
    command = ["groundwork", "inspect", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def assert_sheet_shows(data: Path, images: list[Image.Image], tolerance: float) -> str:
    """Compares the contact sheet with Pillow's own scaling, and returns the report."""
    path = data.parent / "sheet.png"
    result = inspect(data, "--sheet", path)
    assert result.returncode == 0, result.stderr
    sheet = np.asarray(Image.open(path), dtype=float)
    count = min(len(images), TILES)
    height = len(sheet) // -(-count // COLUMNS)
    for tile in range(count):
        image = images[tile * len(images) // count].convert("RGB")
        expected = np.asarray(image.resize((TILE, height), Image.Resampling.BICUBIC))
        top, left = tile // COLUMNS * height, tile % COLUMNS * TILE
        error = np.abs(sheet[top : top + height, left : left + TILE] - expected).mean()
        assert error < tolerance, f"tile {tile} is off by {error}"
    path.unlink()
    return result.stdout


def assert_refused(data: Path, cause: str) -> None:
    result = inspect(data)
    assert result.returncode == 2 and cause in result.stderr and data.name in result.stderr, result


def check_npz(folder: Path, random: np.random.Generator) -> None:
    count, path = 300, folder / "dsprites.npz"
    pixels = random.integers(0, 2, (count, 16, 16), np.uint8).repeat(4, 1).repeat(4, 2)
    pixels[7] = pixels[3]
    latents = np.ones((count, 6))
    latents[:100, 1:3] = 3, 0.5
    images = [Image.fromarray(255 * each) for each in pixels]
    for save, columns in (np.savez, 6), (np.savez_compressed, 5):
        save(path, metadata=np.array({}), latents_values=latents[:, -columns:].copy(), imgs=pixels)
        report = assert_sheet_shows(path, images, 2)
        assert "square 200, ellipse 0, heart 100" in report and "small 100, large 200" in report
        assert "copies     1," in report

    np.savez(path, imgs=pixels, latents_values=latents)
    whole = bytearray(path.read_bytes())
    whole[5000] ^= 1
    path.write_bytes(whole)
    assert_refused(path, "CRC error")
    path.write_bytes(whole[:-100])
    assert_refused(path, "truncated")
    np.savez(path, imgs=pixels.astype(float), latents_values=latents)
    assert_refused(path, "expected an array of '|u1'")
    np.savez(path, imgs=pixels, latents_values=latents[1:])
    assert_refused(path, "axis 0 has length 299, not 300")


def check_hdf5(folder: Path, random: np.random.Generator) -> None:
    count, path = 50, folder / "3dshapes.h5"
    pixels = random.integers(60, 200, (count, 64, 64, 3), np.uint8)
    labels = np.tile([0.1, 0.5, 0.7, 1.25, 3, -30], (count, 1))
    for chunks in (20, 4, 4, 1), (7, 64, 24, 3), None:
        with h5py.File(path, "w") as file:
            file.create_dataset("images", data=pixels, chunks=chunks, compression=chunks and "gzip")
            file["labels"] = labels
        report = assert_sheet_shows(path, [Image.fromarray(each) for each in pixels], 1)
        assert all(f"{value} 50" in report for value in ("orange", "cyan", "blue", "capsule"))

    path.write_bytes(path.read_bytes()[:-100])
    assert_refused(path, "truncated")
    with h5py.File(path, "w") as file:
        file.create_dataset("images", (10**9, 64, 64, 3), np.uint8, chunks=(1, 64, 64, 3))
    assert_refused(path, "outside the limits")


def check_exif(folder: Path, random: np.random.Generator) -> None:
    images = []
    for orientation in range(1, 9):
        path = folder / "data" / str(orientation) / "photo.jpg"
        path.parent.mkdir(parents=True)
        exif = Image.Exif()
        exif[0x0112] = orientation
        coarse = Image.fromarray(random.integers(0, 256, (3, 4, 3), np.uint8))
        size = (2000, 1000) if orientation % 2 else (400, 300)
        coarse.resize(size, Image.Resampling.BICUBIC).save(path, exif=exif)
        images.append(ImageOps.exif_transpose(Image.open(path)))
    assert_sheet_shows(folder / "data", images, 2)


if __name__ == "__main__":
    check = {"npz": check_npz, "hdf5": check_hdf5, "exif": check_exif}[sys.argv[1]]
    check(Path(sys.argv[2]), np.random.default_rng(0))
