"""The system's browsers, driven by Playwright, for the tests, the benchmark and the README's pictures."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, sync_playwright

_QUIET = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
)


@contextmanager
def chromium() -> Iterator[Browser]:
    path = _find("CHROMIUM", "chromium", "chromium-browser", "google-chrome")
    if path is None:
        raise RuntimeError("Chromium is not on PATH; install it, or set CHROMIUM to its path")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_QUIET)


def firefox_path() -> str | None:
    return _find("FIREFOX", "firefox-esr", "firefox")


@contextmanager
def firefox() -> Iterator[Browser]:
    """Playwright's own protocol needs a patched Firefox. This channel speaks WebDriver BiDi to a stock one."""
    with sync_playwright() as playwright:
        yield playwright.firefox.launch(channel="moz-firefox", executable_path=firefox_path())


def _find(variable: str, *names: str) -> str | None:
    return os.environ.get(variable) or next(filter(None, map(shutil.which, names)), None)
