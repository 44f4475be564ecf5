"""Times `groundwork ask` beside OpenAI's Python client, on a server that answers at once.

    ask.py EXPLANATION [--limit N]

The explanation needs images. One peer does the same work, shrinking each image and dropping its
metadata with Pillow. The other sends the files as they are. Neither parses or stores an answer.
"""

import argparse
import base64
import io
import json
import math
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import add_common_options, chat_server, print_table, usage_of

PIXELS, CONCURRENCY = 512 * 512, 8


def as_png(path: str) -> bytes:
    from PIL import Image, ImageOps

    image = ImageOps.exif_transpose(Image.open(path)).convert("RGB")
    scale = min(math.sqrt(PIXELS / (image.width * image.height)), 1)
    image = image.resize((int(image.width * scale), int(image.height * scale)), Image.BOX)
    image.save(file := io.BytesIO(), "PNG", compress_level=1)
    return file.getvalue()


def run_peer(arguments: argparse.Namespace) -> None:
    import openai

    client = openai.OpenAI(
        base_url=f"{arguments.server}/v1",
        api_key="none",
        http_client=openai.DefaultHttpxClient(trust_env=False),
    )

    def ask(path: str) -> None:
        picture = as_png(path) if arguments.peer == "same" else Path(path).read_bytes()
        url = "data:image/png;base64," + base64.b64encode(picture).decode()
        content = [{"type": "image_url", "image_url": {"url": url}}, {"type": "text", "text": "?"}]
        client.chat.completions.create(model="any", messages=[{"role": "user", "content": content}])

    cases = map(json.loads, (arguments.explanation / "chains.jsonl").open())
    images = [case["image"] for case in cases if case["split"] == "train"][: arguments.limit]
    with ThreadPoolExecutor(CONCURRENCY) as pool:
        list(pool.map(ask, images))


def compare(arguments: argparse.Namespace, server: str, folder: Path) -> None:
    common = [arguments.explanation, "--server", server, "--limit", str(arguments.limit)]
    ours = [arguments.build / "groundwork", "ask", *common, "--split", "train", "--out"]
    peer = [sys.executable, __file__, *common, "--peer"]
    clients = {
        "groundwork ask": lambda: [*ours, tempfile.mkdtemp(dir=folder)],
        "openai and Pillow": lambda: [*peer, "same"],
        "openai, files as they are": lambda: [*peer, "raw"],
    }
    rows = []
    for name, command in clients.items():
        seconds, processor, _ = min(usage_of(command()) for _ in range(arguments.rounds))
        rows.append({"client": name, "seconds": f"{seconds:.2f}", "processor": f"{processor:.2f}"})
    print_table(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_common_options(parser)
    parser.add_argument("explanation", type=Path)
    parser.add_argument("--limit", type=int, default=395)
    parser.add_argument("--server", help=argparse.SUPPRESS)
    parser.add_argument("--peer", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.peer:
        return run_peer(arguments)
    with tempfile.TemporaryDirectory() as folder, chat_server("No answer.") as address:
        compare(arguments, address, Path(folder))


if __name__ == "__main__":
    main()
