"""Headless Chromium for the tests of pages, driven through its DevTools pipe.

It needs only the standard library, opens no port, and lets no request leave the machine.

    with Browser() as browser:
        browser.load(Path("report.html"))
        assert browser.evaluate("document.title") and not browser.errors + browser.requests

As a program it fails if a page reports an error or asks for anything outside itself:

    browser.py PAGE [--size 390x800] [--dark] [--evaluate SCRIPT]... [--screenshot FILE]
"""

import argparse
import base64
import json
import os
import select
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

PATIENCE = 120  # seconds without a message, after which the browser is taken to hang
FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-extensions",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--hide-scrollbars",
]

Message = dict[str, Any]


class Browser:
    """One tab. `errors` holds exceptions, console errors and dialogs; `requests` holds every
    address asked for but the page itself and data: or blob: addresses."""

    def __init__(self) -> None:
        self.errors: list[str] = []
        self.requests: list[str] = []
        self._events: list[Message] = []
        self._pending = bytearray()
        self._serial = 0
        self._session: str | None = None
        self._page = ""
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._downloads = Path(self._folder.name, "downloads")
        # Chromium talks on descriptors 3 and 4, and its sandbox refuses to run as root.
        self._process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", "chromium", *FLAGS]
            + [f"--user-data-dir={self._folder.name}/profile", "about:blank"]
            + ["--no-sandbox"] * (os.geteuid() == 0),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
        )
        self.call(
            "Browser.setDownloadBehavior",
            behavior="allow",
            downloadPath=str(self._downloads),
            eventsEnabled=True,
        )
        tab = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **tab)["sessionId"]
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.viewport(1280, 800)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.terminate()
        self._process.wait()
        self._folder.cleanup()

    def call(self, method: str, **parameters: object) -> Message:
        """Any method of the DevTools protocol."""
        serial = self._send(method, parameters)
        reply = self._await(lambda message: message.get("id") == serial)
        if "error" in reply:
            raise RuntimeError(f"{method}: {reply['error']}")
        return reply["result"]

    def load(self, page: Path) -> None:
        """Loads, or loads again, and waits for the load event."""
        self._page = page.resolve(strict=True).as_uri()
        self._events.clear()
        self.call("Page.navigate", url=self._page)
        self._await(lambda message: message.get("method") == "Page.loadEventFired")

    def viewport(self, width: int, height: int) -> None:
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=1,
            mobile=False,
        )

    def media(self, scheme: str = "light", medium: str = "screen") -> None:
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.call("Emulation.setEmulatedMedia", media=medium, features=features)

    def evaluate(self, script: str) -> Any:  # noqa: ANN401 (any value of JSON)
        """The script's value, awaited if it is a promise."""
        answer = self.call(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        if "exceptionDetails" in answer:
            raise RuntimeError(f"{script}: {answer['result'].get('description')}")
        return answer["result"].get("value")

    def click(self, selector: str) -> None:
        """Clicks with the mouse, so an element that is covered or hidden is missed."""
        x, y = self.evaluate(
            f"{{ const element = document.querySelector({json.dumps(selector)});"
            "element.scrollIntoView({block: 'center', behavior: 'instant'});"
            "const box = element.getBoundingClientRect();"
            "[box.x + box.width / 2, box.y + box.height / 2] }"
        )
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def type(self, text: str) -> None:
        for key in text:
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key, text=key)
            self.call("Input.dispatchKeyEvent", type="keyUp", key=key)

    def downloaded(self) -> Path:
        """Waits for the next download to finish. The file goes when the browser does."""
        begun = self._await(lambda message: message.get("method") == "Browser.downloadWillBegin")
        ours = {"guid": begun["params"]["guid"], "state": "completed"}
        self._await(lambda message: ours.items() <= message.get("params", {}).items())
        return self._downloads / begun["params"]["suggestedFilename"]

    def screenshot(self, path: Path, whole_page: bool = True) -> None:
        options: Message = {}
        if whole_page:
            size = self.call("Page.getLayoutMetrics")["cssContentSize"]
            options = {"clip": size | {"scale": 1}, "captureBeyondViewport": True}
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot", **options)["data"]))

    def _send(self, method: str, parameters: Message) -> int:
        self._serial += 1
        message = {"id": self._serial, "method": method, "params": parameters}
        if self._session:
            message["sessionId"] = self._session
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        return self._serial

    def _receive(self) -> Message:
        while (end := self._pending.find(0)) < 0:
            if not select.select([self._process.stdout], [], [], PATIENCE)[0]:
                raise TimeoutError("Chromium does not answer")
            if not (chunk := self._process.stdout.read(1 << 20)):
                raise RuntimeError("Chromium has ended")
            self._pending += chunk
        message = json.loads(self._pending[:end])
        del self._pending[: end + 1]
        return message

    def _await(self, wanted: Callable[[Message], bool]) -> Message:
        for earlier in filter(wanted, self._events):
            self._events.remove(earlier)
            return earlier
        while True:
            message = self._receive()
            self._note(message.get("method"), message.get("params", {}))
            if wanted(message):
                return message
            self._events.append(message)

    def _note(self, method: str | None, details: Message) -> None:
        match method:
            case "Runtime.exceptionThrown":
                thrown = details["exceptionDetails"]
                self.errors.append(thrown.get("exception", {}).get("description", thrown["text"]))
            case "Runtime.consoleAPICalled" if details["type"] in ("error", "assert"):
                self.errors.append(" ".join(str(word.get("value")) for word in details["args"]))
            case "Log.entryAdded" if details["entry"]["level"] == "error":
                self.errors.append(details["entry"]["text"])
            case "Page.javascriptDialogOpening":
                self.errors.append(f"dialog: {details['message']}")
                self._send("Page.handleJavaScriptDialog", {"accept": False})
            case "Network.requestWillBeSent":
                url = details["request"]["url"]
                if url != self._page and not url.startswith(("data:", "blob:")):
                    self.requests.append(url)


def main() -> int:
    parser = argparse.ArgumentParser(description="Loads a page and reports what is wrong with it.")
    parser.add_argument("page", type=Path)
    parser.add_argument("--size", default="1280x800")
    parser.add_argument("--dark", action="store_true")
    parser.add_argument("--evaluate", action="append", default=[], help="prints the value as JSON")
    parser.add_argument("--screenshot", type=Path)
    arguments = parser.parse_args()
    with Browser() as browser:
        browser.viewport(*map(int, arguments.size.split("x")))
        browser.media("dark" if arguments.dark else "light")
        browser.load(arguments.page)
        for script in arguments.evaluate:
            print(json.dumps(browser.evaluate(script)))
        if arguments.screenshot:
            browser.screenshot(arguments.screenshot)
    problems = browser.errors + [f"request: {url}" for url in browser.requests]
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
