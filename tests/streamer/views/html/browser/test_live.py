"""The live page, against a server whose page the test replaces. tests/cluster has it with a real cluster."""

import re
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from msgspec import structs
from playwright.sync_api import expect

from models.facts import ChangeType, Listed
from models.report import Graph, Outcome, Report, Severity
from streamer.sources.decode import fact_of
from streamer.sources.observation import Observation
from streamer.views.html import Alarm, History, Live, page
from tests.streamer.views.html.browser.looking import entries, lanes, row, select_text, selected_text, top
from tests.streamer.views.page_stories import ACCOUNT, DNS, OPERATOR, SET, late_update, refusal, result_of
from tests.support.bodies import deployment, pod, replica_set, thing
from tests.support.story import Story, moment

WATCHING = Live()


def live_page(result, live=WATCHING):
    history = History()
    for record in result.records():
        history.add(fact_of(record), getattr(record, "body", None))
    return page(result.report, result.graph(), history, live)


def with_findings(result, *findings):
    return replace(result, report=structs.replace(result.report, findings=findings))


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200 if self.server.page else 503)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(self.server.page.encode())

    def log_message(self, *_):
        pass


class Watch:
    """Serves a page, and keeps a tab open on it."""

    def __init__(self, server, visit):
        self._server, self._visit, self.tab = server, visit, None

    def open(self, html):
        self._server.page = html
        self.tab = self._visit(f"http://127.0.0.1:{self._server.server_port}/", tolerated=["503"])
        return self.tab

    def serve(self, html):
        """A tab that comes to the front asks at once, which saves the test the wait."""
        self._server.page = html
        self.tab.evaluate("document.dispatchEvent(new Event('visibilitychange'))")

    def advance(self, result):
        self.serve(live_page(result))
        expect(self.tab.locator("#liveness")).to_contain_text(f"{result.report.span.until:%H:%M:%S}")


@pytest.fixture
def watch(visit):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.05,)).start()
        yield Watch(server, visit)
        server.shutdown()


def test_while_it_lists_or_is_stale_the_page_says_so_and_gives_no_all_clear(watch):
    tab = watch.open(page(Report(), Graph((), ()), History(), Live(synced=False)))
    expect(tab).to_have_title("Reading the cluster… · rolltrace")
    assert "No faults" not in tab.locator("body").inner_text()

    healthy = result_of(late_update(), 55)
    watch.advance(healthy)
    all_clear, alarm = tab.get_by_text("No faults found"), tab.locator(".alarm:visible")
    expect(all_clear).to_be_visible()
    tab.evaluate("scrollTo(0, 10000)")
    cluster_away = live_page(healthy, Live(alarm=Alarm("Stale since 10:00:50", "connection refused")))
    for served, words in ((cluster_away, "10:00:50: connection refused"), ("", "rolltrace does not answer")):
        watch.serve(served)
        expect(alarm).to_contain_text(words)
        expect(alarm).to_be_in_viewport(ratio=1)
        expect(tab).to_have_title(re.compile("^Stale since "))
        expect(tab.locator("#liveness")).to_be_hidden()
        expect(all_clear).to_be_hidden()
        watch.serve(live_page(healthy))
        expect(alarm).to_have_count(0)
        expect(tab).to_have_title(re.compile("^The update"))


def test_cards_and_the_panel_go_on_updating_under_a_selection(watch):
    tab = watch.open(live_page(result_of(late_update(), 80)))
    command = select_text(tab.locator(".card .command").first)
    watch.advance(result_of(late_update(), 90))
    expect(tab.locator(".sentence")).to_contain_text("30 s")
    assert selected_text(tab) == command != ""

    row(tab, OPERATOR).locator(".name").click()
    entry = tab.get_by_role("button", name="spec changed")
    entry.click()
    value = select_text(tab.get_by_label("What changed").locator("ins").first)
    before = entries(tab)
    watch.advance(result_of(late_update(), 150))
    assert len(entries(tab)) > len(before)
    assert selected_text(tab) == value != ""
    expect(entry).to_be_focused()


def test_an_update_touches_only_what_changed(watch):
    tab = watch.open(live_page(result_of(late_update(), 80)))
    tab.evaluate("""() => {
        window.touched = [];
        const note = (records) => touched.push(...records.map((each) => each.type));
        const everything = {subtree: true, childList: true, attributes: true, characterData: true};
        new MutationObserver(note).observe(document.getElementById("findings"), everything);
    }""")
    watch.advance(result_of(late_update(), 90))
    assert set(tab.evaluate("touched")) == {"characterData"}


def test_a_selected_lane_stays_where_it_is_when_it_rolls_and_findings_arrive(watch):
    story = Story(*(deployment(f"shop/app-{number:02}") for number in range(60)), thing("ServiceAccount/shop/default"))
    story.at(0).apply(thing("ConfigMap/shop/tick"))
    tab, lane = watch.open(live_page(result_of(story, 5))), "Deployment/shop/app-20"
    row(tab, lane).locator(".name").click()
    place, order = top(row(tab, lane)), lanes(tab)

    story.at(10).apply(deployment("shop/app-20", account="missing", updated=0))
    story.apply(replica_set("shop/app-20")).event(
        "ReplicaSet/shop/app-20-5d7f", "FailedCreate", refusal("shop", "missing")
    )
    story.at(11).apply(deployment("shop/app-03", image="app:2", updated=0))
    rolled = result_of(story, 400)
    assert [each.object for each in rolled.report.operators].index(lane) != 20
    watch.advance(rolled)
    expect(tab.locator(".card").first).to_be_visible()
    assert top(row(tab, lane)) == pytest.approx(place, abs=1)
    assert [each for each in lanes(tab) if each in order][:22] == order[:22]


def test_an_open_card_stays_open_and_in_place_when_worse_findings_arrive(watch):
    early, later = (result_of(late_update(), until) for until in (80, 90))
    tab = watch.open(live_page(early))
    card = tab.locator(f"#card-{early.report.findings[0].id}")
    place = top(card)
    mine = later.report.findings[0]
    worse = [structs.replace(mine, id=f"worse{number}", severity=Severity.ERROR) for number in range(7)]
    watch.advance(with_findings(later, *worse, mine))
    expect(tab.locator(".standing")).to_contain_text("8 open findings")
    expect(card.locator(".evidence")).to_be_visible()
    expect(tab.locator("#card-worse0")).to_be_in_viewport()
    assert top(card) == place


def test_an_error_that_outlasts_its_healed_cause_is_in_plain_sight(watch):
    result = result_of(late_update(), 150)
    [cause] = result.report.findings
    tab = watch.open(live_page(result_of(late_update(), 80)))
    tab.locator(".card > summary").click()
    lasting = {"severity": Severity.ERROR, "outcome": Outcome.WAITING, "until": None, "ended": None}
    symptom = structs.replace(cause, id="b", caused_by=(cause.id,), summary="The pods still crash.", **lasting)
    watch.advance(with_findings(result, cause, symptom))
    expect(tab.locator(".card.error:visible > summary")).to_contain_text(
        re.compile("healed.*Still open.*still crash", re.S)
    )
    expect(tab.locator(".standing")).to_contain_text("1 open finding")
    expect(tab.locator("#menu")).to_contain_text("1 open finding")


def test_after_a_relist_each_event_is_there_once_and_what_went_meanwhile_is_deleted(watch):
    gone = "Pod/openshift-dns/dns-operator-5d7f-gone"
    story = late_update(after=None).at(70).apply(pod(gone.removeprefix("Pod/"), SET))
    tab = watch.open(live_page(result_of(story, 80)))
    result = result_of(story, 120)
    bodies = {each.body: None for each in result.records() if b'"Event"' in each.body}
    relist = [
        *(Observation(moment(110), ChangeType.LISTED, each) for each in bodies),
        Listed(moment(111), "Pod", "", moment(109)),
    ]
    watch.advance(replace(result, records=lambda: [*result.records(), *relist]))
    row(tab, OPERATOR).locator(".twisty").click()
    row(tab, SET).locator(".name").click()
    assert [each.partition(":")[0] for each in entries(tab)] == ["created", "FailedCreate"]
    row(tab, gone).locator(".name").click()
    assert entries(tab)[-1].startswith("deleted")
    expect(row(tab, gone).locator(".bar.gone")).to_be_visible()


def test_a_fault_heals_only_when_pods_run_and_one_whose_workload_is_deleted_is_removed(watch):
    story = late_update(after=None).at(400).apply(thing(ACCOUNT))
    tab = watch.open(live_page(result_of(story, 420)))
    card = tab.locator(".card:visible", has_text="late-prerequisite")
    expect(card.locator(".outcome")).to_have_text("may still heal")
    expect(card).to_contain_text("back-off")
    story.at(430).delete(OPERATOR, SET)
    watch.advance(result_of(story, 440))
    expect(card.locator(".outcome")).to_have_text("removed")


def test_a_live_page_follows_a_fault_from_its_start_to_its_end(watch):
    tab = watch.open(live_page(result_of(late_update(), 55)))
    row(tab, DNS).locator(".name").click()
    watch.advance(result_of(late_update(), 90))
    expect(tab.locator(".sentence")).to_contain_text(ACCOUNT)
    expect(tab.locator("#inspector")).to_contain_text("deploying")
    watch.advance(result_of(late_update(), 150))
    expect(tab.locator(".race")).to_have_text("40 s late")
    expect(tab.locator(".outcome")).to_have_text("healed")
    expect(tab).to_have_title("The update from 4.1.0 to 4.2.0 completed in 2 min · rolltrace")
