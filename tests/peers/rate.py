"""Rates a study's page in Chromium as a person would, and keeps the file that the page saves.

    rate.py PAGE LETTERS SAVED

The first two letters are clicked, the page is loaded again, and the rest are typed.
"""

import shutil
import sys
from pathlib import Path

from browser import Browser

CHOSEN = "[...document.querySelectorAll('.chosen input:checked')].map(i => i.value).join('')"
COUNT = "document.getElementById('count').textContent"
WARNS = "!document.getElementById('unkept').hidden"


def load(browser: Browser, page: Path) -> None:
    """The page shows its count once it has read what the browser kept."""
    browser.load(page)
    browser.evaluate(
        f"new Promise(function wait(done) {{ {COUNT} ? done() : setTimeout(wait, 5, done) }})"
    )


def click(browser: Browser, item: int, letter: str) -> None:
    browser.click(f"#item-{item} label:nth-child({'ABCDE'.index(letter) + 1})")


def main(page: Path, letters: str, saved: Path) -> None:
    with Browser() as browser:
        load(browser, page)
        assert browser.evaluate(COUNT) == f"0 of {len(letters)} rated"
        click(browser, 1, "C")
        click(browser, 1, letters[0])
        click(browser, 2, letters[1])
        load(browser, page)
        assert browser.evaluate(CHOSEN) == letters[:2] and not browser.evaluate(WARNS)

        browser.click("#next")
        browser.type(letters[2:].lower())
        assert browser.evaluate(CHOSEN) == letters, browser.evaluate(CHOSEN)
        assert browser.evaluate(COUNT) == f"{len(letters)} of {len(letters)} rated"
        browser.click("#save")
        shutil.copy(browser.downloaded(), saved)
        for width in (360, 768, 1280):
            browser.viewport(width, 700)
            assert browser.evaluate("document.documentElement.scrollWidth") <= width

        refusal = "Object.defineProperty(window, 'localStorage', {get() { throw new Error() }})"
        browser.call("Page.addScriptToEvaluateOnNewDocument", source=refusal)
        load(browser, page)
        click(browser, 1, "B")
        assert browser.evaluate(WARNS) and browser.evaluate(CHOSEN) == "B"
        assert not browser.errors + browser.requests, browser.errors + browser.requests


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
