"""Back, links, and the messages for a link that leads nowhere."""

import re

import pytest
from playwright.sync_api import expect

from tests.streamer.views.html.browser.looking import ETCD, click, drag, lanes, middle, row, top
from tests.streamer.views.page_stories import DNS, OPERATOR, late_update, result_of
from tests.support.bodies import cluster_operator

SHOWN = ("#inspector", "#axis", "#sheet")


@pytest.fixture(scope="module")
def address(saved):
    story = late_update().given(*(cluster_operator(f"idle-{number:02}") for number in range(60)))
    return saved(result_of(story, until=150))


def view(page):
    texts = [page.locator(part).inner_text() if page.locator(part).is_visible() else "" for part in SHOWN]
    return texts, round(page.evaluate("scrollY")), round(page.locator("#lanes").evaluate("node => node.scrollTop"))


def go(page, step):
    page.evaluate("step => new Promise(done => { addEventListener('popstate', done); history.go(step); })", step)


def test_back_undoes_each_selection_zoom_drag_and_search_in_turn(visit, address):
    page = visit(address)
    page.evaluate("scrollTo(0, 60)")
    steps = (
        lambda: click(page.get_by_role("link", name="Show on the timeline")),
        lambda: click(row(page, OPERATOR).locator(".name")),
        lambda: page.keyboard.press("+"),
        lambda: drag(page, (700, middle(row(page, DNS))[1]), (600, middle(row(page, DNS))[1])),
        lambda: page.get_by_role("searchbox").press_sequentially("etcd"),
    )
    before = []
    for step in steps:
        before.append(view(page))
        step()
        assert view(page) != before[-1]
    last = view(page)
    for expected in reversed(before):
        go(page, -1)
        assert view(page) == expected
    go(page, len(steps))
    assert view(page) == last


def test_a_link_keeps_the_zoom_the_open_lanes_the_cards_and_the_scroll(visit, address):
    page = visit(address)
    page.locator(".card > summary").click()
    row(page, ETCD).locator(".twisty").click()
    page.keyboard.press("+")
    opened = lanes(page)
    page.locator("#lanes").evaluate("node => node.scrollTo(0, 333)")
    page.evaluate("scrollTo(0, 420)")
    expect(row(page, "ClusterOperator/idle-35")).to_be_attached()
    expect(page.get_by_role("button", name="Copy link")).to_be_in_viewport(ratio=1)
    click(page.get_by_role("button", name="Copy link"))

    other = visit(page.evaluate("location.href"))
    assert view(other) == view(page)
    assert view(other)[1:] == (420, 333)
    expect(other.locator(".evidence")).to_be_hidden()
    other.locator("#lanes").evaluate("node => node.scrollTo(0, 0)")
    expect(row(other, "Deployment/openshift-etcd/etcd-operator")).to_be_visible()
    assert lanes(other) == opened


def test_a_link_brings_back_the_finding_and_the_change(visit, address):
    page = visit(address)
    page.keyboard.press("n")
    page.locator("#inspector [data-evidence='1']").click()
    page.get_by_role("button", name="Copy link").click()
    other = visit(page.evaluate("location.href"))
    assert view(other) == view(page)
    expect(other.get_by_label("What changed")).to_be_in_viewport()


def test_a_time_in_a_link_is_utc_unless_it_has_a_zone(visit, address):
    page = visit(address)
    for spelled in ("2025-03-04T10:00:25", "2025-03-04 10:00:25 UTC", "2025-03-04T12:00:25+02:00", "10:00:25"):
        page.keyboard.press("Escape")
        expect(page.locator("#inspector")).to_be_hidden()
        page.evaluate("hash => { location.hash = hash; }", f"at={spelled}")
        expect(page.locator("#inspector h2")).to_have_text("2025-03-04 10:00:25 UTC")
    assert 0 < top(page.locator("#axis")) < 200


def test_a_link_that_leads_nowhere_says_so_and_opens_the_whole_page(visit, address):
    page = visit(f"{address}#finding=gone&lane=__proto__&at=soon&from=%&change=x&flip=constructor&see=x&row=,")
    message = page.locator("#message")
    expect(message).to_be_in_viewport()
    expect(message).to_contain_text(re.compile("no finding “gone”.*no lane “__proto__”.*“soon” is not a time"))
    assert {ETCD, DNS} <= set(lanes(page))
    expect(page.locator("#inspector")).to_be_hidden()
    page.get_by_role("button", name="Dismiss").click()
    expect(message).to_be_hidden()
