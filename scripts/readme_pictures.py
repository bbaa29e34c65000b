"""Draw the README's timeline and diagram from the bundled demo. Run with `make pictures`."""

from importlib.resources import files
from pathlib import Path

from scripts.browsers import chromium
from streamer.replay import Replay
from streamer.views.diagrams import overview, to_svg
from streamer.views.formats import html

IMAGES = Path(__file__).parent.parent / "docs" / "images"


def main() -> None:
    result = Replay([str(files("streamer") / "demo" / "upgrade.jsonl.gz")]).run()
    (IMAGES / "graph.svg").write_text(to_svg(overview(result.report, result.graph())), encoding="utf-8")
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1400, "height": 1400}, device_scale_factor=1.5, color_scheme="light")
        page.set_content(html.render(result))
        for fold in (".card > summary", '.row[data-id="nodes"] .twisty'):
            page.locator(fold).first.click()
        page.mouse.move(0, 0)
        bottom = page.evaluate("document.getElementById('timeline').getBoundingClientRect().bottom")
        clip = {"x": 0, "y": 0, "width": 1400, "height": bottom + 12}
        page.screenshot(path=IMAGES / "timeline.png", full_page=True, clip=clip)


if __name__ == "__main__":
    main()
