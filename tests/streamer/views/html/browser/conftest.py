import pytest
from playwright.sync_api import expect

from scripts.browsers import chromium, firefox, firefox_path
from streamer.views.formats import html

# A time zone far from UTC shows any time that is read or written as local.
_DESKTOP = {"viewport": {"width": 1400, "height": 900}, "color_scheme": "light", "timezone_id": "Asia/Tokyo"}
expect.set_options(timeout=15_000)


# Playwright keeps an event loop running in this thread, so it must end before other modules' tests start theirs.
@pytest.fixture(scope="module", params=[chromium, firefox], ids=lambda each: each.__name__)
def browser(request):
    if request.param is firefox and not firefox_path():
        pytest.skip("Firefox is not on PATH")
    with request.param() as started:
        yield started


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """Write a page, or the page of a result, and give its address."""

    def save(page):
        path = tmp_path_factory.mktemp("page") / "page.html"
        path.write_text(page if isinstance(page, str) else html.render(page), encoding="utf-8")
        return path.as_uri()

    return save


@pytest.fixture
def visit(browser):
    """Open an address. The test fails on any console message, script error or request for another address."""
    contexts, complaints = [], []

    def open_page(address, tolerated=(), **options):
        def complain(words):
            if not any(each in words for each in tolerated):
                complaints.append(words)

        contexts.append(browser.new_context(**_DESKTOP | options))
        page = contexts[-1].new_page()
        page.set_default_timeout(15_000)
        page.on("console", lambda message: complain(message.text))
        page.on("pageerror", lambda error: complain(str(error)))
        page.on("dialog", lambda dialog: (complain(dialog.message), dialog.dismiss()))
        page.on("request", lambda sent: sent.url.split("#")[0] == address.split("#")[0] or complain(sent.url))
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert complaints == []
