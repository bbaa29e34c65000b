"""The size of a page, and how long it takes to become usable, beside the demo's page in the same run.

Usage: python -m benchmarks.page INPUT...
"""

import sys
from importlib.resources import files
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from playwright.sync_api import Browser

from scripts.browsers import chromium
from streamer.replay import Replay
from streamer.views.formats import html

RUNS = 5

# Each ends when a frame that shows the result has been painted.
_PAINTED = "await new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
_USABLE = f"async () => {{ {_PAINTED}; return performance.now(); }}"
_AFTER = f"async () => {{ const began = performance.now(); %s; {_PAINTED}; return performance.now() - began; }}"
_ZOOM = _AFTER % "document.getElementById('zoom-in').click()"
_SEARCH = (
    _AFTER % "const box = document.getElementById('search'); box.value = 'fail'; box.dispatchEvent(new Event('input'))"
)


def timings(browser: Browser, path: Path) -> list[float]:
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.goto(path.as_uri())
    taken = [page.evaluate(step) for step in (_USABLE, _ZOOM, _SEARCH)]
    page.close()
    return taken


def measure(browser: Browser, name: str, inputs: list[str], path: Path) -> float:
    began = perf_counter()
    result = Replay(inputs).run()
    replayed = perf_counter()
    size = path.write_bytes(html.render(result).encode())
    writing = (perf_counter() - replayed) / (replayed - began)
    usable, zoom, search = map(median, zip(*(timings(browser, path) for _ in range(RUNS)), strict=True))
    print(
        f"{name}: {result.report.coverage.observations:,} records, {size / 1e6:.2f} MB, written in {writing:.1f}× the"
        f" replay's time; usable after {usable:.0f} ms, a zoom {zoom:.0f} ms, a search {search:.0f} ms"
    )
    return usable


def main(inputs: list[str]) -> None:
    with chromium() as browser, TemporaryDirectory() as folder:
        path = Path(folder, "page.html")
        demo = measure(browser, "demo", [str(files("streamer") / "demo" / "upgrade.jsonl.gz")], path)
        print(f"{measure(browser, 'input', inputs, path) / demo:.1f}× the demo's time to become usable")


if __name__ == "__main__":
    main(sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
