"""Draw the README's pictures from the bundled demo. Run with `make pictures`."""

import io
from collections.abc import Iterable
from datetime import timedelta
from importlib.resources import files
from pathlib import Path

from playwright.sync_api import Browser
from rich.console import Console
from rich.terminal_theme import TerminalTheme

from models.facts import Fact
from models.report import News
from scripts.browsers import chromium
from streamer.engine import Engine
from streamer.replay import Replay
from streamer.views.diagrams import overview, to_svg
from streamer.views.formats import html
from streamer.views.live.display import Status
from streamer.views.live.screen import frame
from streamer.views.live.wording import is_worth_printing
from streamer.views.result import Result

IMAGES = Path(__file__).parent.parent / "docs" / "images"
DEMO = str(files("streamer") / "demo" / "upgrade.jsonl.gz")

_SCREEN_AT = timedelta(minutes=42)  # into the demo: nodes are updating, and a fault is open
_SCREEN_SIZE = 118, 36
_COLOURS = [
    *((23, 28, 36), (255, 123, 114), (92, 197, 143), (242, 189, 92)),
    *((120, 173, 255), (210, 168, 255), (86, 200, 216), (228, 233, 240)),
]
_TERMINAL = """<body style="margin: 0"><pre style="width: max-content; margin: 0; padding: 14px;
color: {foreground}; background: {background}; font: 14px/1.25 'DejaVu Sans Mono', monospace">{code}</pre>"""


def main() -> None:
    result = Replay([DEMO]).run()
    (IMAGES / "graph.svg").write_text(to_svg(overview(result.report, result.graph())), encoding="utf-8")
    with chromium() as browser:
        _draw_page(browser, result)
        _draw_live_screen(browser)


def _draw_page(browser: Browser, result: Result) -> None:
    page = browser.new_page(viewport={"width": 1400, "height": 1600}, device_scale_factor=1.5, color_scheme="light")
    page.set_content(html.render(result))
    page.locator(".card > summary").first.click()
    page.mouse.move(0, 0)
    bottom = page.evaluate("document.getElementById('timeline').getBoundingClientRect().bottom")
    page.screenshot(path=IMAGES / "timeline.png", clip={"x": 0, "y": 0, "width": 1400, "height": bottom + 12})


def _draw_live_screen(browser: Browser) -> None:
    console = Console(file=io.StringIO(), record=True, width=_SCREEN_SIZE[0], color_system="standard")

    def play(engine: Engine, facts: Iterable[Fact]) -> None:
        news: list[News] = []
        began = None
        for fact in facts:
            began = began or fact.at
            if fact.at - began > _SCREEN_AT:
                break
            news += engine.feed(fact)
        report = engine.report()
        changes = [each for each in news if is_worth_printing(each, report.span.since)]
        console.print(
            *frame(report, changes, Status("replaying the demo"), *_SCREEN_SIZE),
            sep="\n",
            end="",
            style="white on black",
        )

    Replay([DEMO]).run(play)
    theme = TerminalTheme(_COLOURS[0], _COLOURS[-1], _COLOURS)
    page = browser.new_page(device_scale_factor=1.5)
    page.set_content(console.export_html(theme=theme, code_format=_TERMINAL, inline_styles=True))
    page.locator("pre").screenshot(path=IMAGES / "live.png")


if __name__ == "__main__":
    main()
