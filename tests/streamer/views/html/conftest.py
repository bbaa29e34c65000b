import pytest

from scripts.chromium import chromium


# Playwright keeps an event loop running in this thread, so it must end before other modules' tests start theirs.
@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def visit(browser):
    """Open an address. The test fails on any console message, script error or request for another address."""
    context = browser.new_context(viewport={"width": 1400, "height": 900}, color_scheme="light")
    complaints = []

    def open_page(address, tolerated=()):
        def complain(words):
            if not any(each in words for each in tolerated):
                complaints.append(words)

        page = context.new_page()
        page.on("console", lambda message: complain(message.text))
        page.on("pageerror", lambda error: complain(str(error)))
        page.on("dialog", lambda dialog: (complain(dialog.message), dialog.dismiss()))
        page.on("request", lambda sent: sent.url.split("#")[0] == address.split("#")[0] or complain(sent.url))
        page.goto(address)
        return page

    yield open_page
    context.close()
    assert complaints == []
