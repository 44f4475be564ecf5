"""Uses a report in headless Chromium as a reader would, at laptop and phone widths.

report_page.py PAGE EXPORT_FOLDER [TEXT]...

Each TEXT must be on the page as text, and what the page saves must equal what was exported.
"""

import csv
import sys
from pathlib import Path
from xml.etree import ElementTree

from browser import Browser

LAPTOP, PHONE = 1280, 360
SMALLEST_PIXELS = 8.5

SHOW_EVERYTHING = """
document.querySelectorAll("[hidden]").forEach((element) => (element.hidden = false));
document.querySelectorAll("details").forEach((element) => (element.open = true));
document.querySelectorAll(".unfold").forEach((button) => button.click());
"""
SMALLEST_FIGURE_TEXT = """Math.min(99, ...[...document.querySelectorAll("svg text")].map((text) =>
    text.getAttribute("font-size") * text.ownerSVGElement.getScreenCTM().a))"""
CLIPPED_FIGURE_TEXT = """[...document.querySelectorAll("svg text")].filter((text) => {
    const own = text.getBoundingClientRect(), all = text.ownerSVGElement.getBoundingClientRect();
    return own.left < all.left - 2 || own.right > all.right + 2 || own.bottom > all.bottom + 2;
}).map((text) => text.textContent)"""
BROKEN_IMAGES = "[...document.images].filter((image) => !image.naturalWidth).length"


def check_layout(browser: Browser, page: Path, width: int, texts: list[str]) -> None:
    browser.viewport(width, 800)
    browser.load(page)
    browser.evaluate(SHOW_EVERYTHING)
    assert browser.evaluate("document.documentElement.scrollWidth") <= width, "it scrolls sideways"
    assert browser.evaluate(SMALLEST_FIGURE_TEXT) >= SMALLEST_PIXELS
    assert not (clipped := browser.evaluate(CLIPPED_FIGURE_TEXT)), clipped
    assert browser.evaluate(BROKEN_IMAGES) == 0
    assert browser.evaluate("document.scripts.length") == 1, "a name became a script"
    assert browser.evaluate("document.querySelectorAll('[onerror], [onload]').length") == 0
    shown = browser.evaluate("document.body.innerText")
    for text in texts:
        assert text in shown, f"{text!r} is not on the page"


def check_controls(browser: Browser, page: Path, exported: Path) -> None:
    browser.viewport(LAPTOP, 800)
    browser.load(page)
    for index in range(3):
        browser.click(f".sheet .tools button:nth-of-type({index + 1})")
        saved = browser.downloaded()
        name = browser.evaluate("document.querySelector('.sheet').dataset.name")
        original = exported / "tables" / f"{name}.{('csv', 'md', 'tex')[index]}"
        assert saved.read_bytes() == original.read_bytes(), original
    browser.evaluate("document.querySelector('figure button').click()")
    assert ElementTree.parse(browser.downloaded()).getroot().tag.endswith("svg")
    browser.click(".chooser button:nth-child(2)")
    hidden = "[...document.querySelector('.chooser').parentNode.children].map((tab) => tab.hidden)"
    assert browser.evaluate(hidden)[1:3] == [True, False]


def check_files(exported: Path) -> None:
    for figure in exported.glob("figures/*.svg"):
        tags = {element.tag.split("}")[1] for element in ElementTree.parse(figure).iter()}
        assert tags <= {"svg", "rect", "path", "text", "image"}, figure
    for table in exported.glob("tables/*.csv"):
        with table.open(newline="", encoding="utf-8") as lines:
            rows = list(csv.reader(lines))
        assert len({len(row) for row in rows}) == 1, table
        for cell in (cell for row in rows for cell in row if cell[:1] in tuple("=+-@")):
            float(cell)  # anything else would be run by a spreadsheet


def main() -> None:
    page, exported, texts = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]
    check_files(exported)
    with Browser() as browser:
        check_layout(browser, page, LAPTOP, texts)
        check_layout(browser, page, PHONE, texts)
        check_controls(browser, page, exported)
        assert not browser.errors, browser.errors
        assert not browser.requests, browser.requests


if __name__ == "__main__":
    main()
