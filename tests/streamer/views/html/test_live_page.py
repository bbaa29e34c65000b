"""The live page, in Chromium, against a server whose page the test replaces."""

from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import expect

from streamer.sources.decode import fact_of
from streamer.views.html import History, page
from tests.streamer.views.page_stories import ACCOUNT, DNS, OPERATOR, late_update, result_of


def live_page(until):
    result, history = result_of(late_update(), until), History()
    for record in result.records():
        history.add(fact_of(record), record.body)
    return page(result.report, result.graph(), history, live=True)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200 if self.server.page else 503)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(self.server.page.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as started:
        Thread(target=started.serve_forever, args=(0.05,)).start()
        yield started
        started.shutdown()


def test_a_live_page_follows_the_update_and_keeps_the_readers_place(server, visit):
    server.page = live_page(until=55)
    tab = visit(f"http://127.0.0.1:{server.server_port}/", tolerated=["503"])
    expect(tab.locator(".standing")).to_contain_text("No faults found")
    tab.locator(f'.row[data-id="{DNS}"] .name').click()

    server.page = live_page(until=90)
    expect(tab.locator(".sentence")).to_contain_text(f"needs {ACCOUNT}, which has been absent", timeout=15_000)
    expect(tab.locator(f'.row[data-id="{DNS}"]')).to_have_attribute("aria-selected", "true")
    expect(tab.locator("#inspector")).to_contain_text("deploying")
    tab.locator(f'.row[data-id="{OPERATOR}"] .name').click()
    tab.get_by_role("button", name="spec changed").click()
    expect(tab.get_by_label("What changed")).to_contain_text("runner")
    tab.locator(".card > summary").click()

    server.page = ""
    expect(tab.locator("#liveness")).to_contain_text("No answer since", timeout=15_000)

    server.page = live_page(until=150)
    expect(tab.locator(".race")).to_have_text("40 s late", timeout=15_000)
    expect(tab).to_have_title("The update from 4.1.0 to 4.2.0 completed in 2 min · rolltrace")
    expect(tab.locator("#liveness")).to_contain_text("Live")
    expect(tab.locator(".evidence")).to_be_hidden()
