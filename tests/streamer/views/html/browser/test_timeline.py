"""The first screen, the timeline and its controls."""

import re
from datetime import datetime
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from tests.streamer.views.html.browser.looking import ETCD, click, drag, lanes, middle, row
from tests.streamer.views.page_stories import (
    ACCOUNT,
    CONTROLS,
    DNS,
    HOSTILE,
    OPERATOR,
    POD,
    SET,
    hostile_story,
    late_update,
    result_of,
)
from tests.support.bodies import pod
from tests.support.rollouts import update
from tests.support.story import seconds


@pytest.fixture(scope="module")
def address(saved):
    return saved(result_of(late_update().gap(20, 35), until=150))


@pytest.fixture
def page(visit, address):
    return visit(address)


def updating(page):
    """The box of etcd's bar from 15 s to 50 s."""
    return row(page, ETCD).locator(".working").bounding_box()


def test_the_first_screen_has_the_verdict_the_cause_and_the_race(page):
    expect(page.locator("h1")).to_have_text("The update from 4.1.0 to 4.2.0 completed in 2 min")
    expect(page.locator(".sentence")).to_contain_text(f"{OPERATOR} rolled 40 s before {ACCOUNT} existed")
    expect(page.locator(".race")).to_have_text("40 s late")
    for selector in (".sentence", ".evidence", ".race"):
        expect(page.locator(selector)).to_be_in_viewport(ratio=0.99)


def test_an_arrow_runs_from_the_late_object_back_to_the_rollout(page):
    tail, shaft = middle(page.locator(".race circle")), page.locator(".race .shaft").bounding_box()
    created = row(page, ACCOUNT).locator(".bar").bounding_box()
    rolling = row(page, OPERATOR).locator(".rolling").bounding_box()
    assert tail == pytest.approx((created["x"], created["y"] + created["height"] / 2), abs=2)
    assert (shaft["x"], shaft["y"]) == pytest.approx((rolling["x"], rolling["y"] + rolling["height"]), abs=10)


def test_a_gap_is_hatched_where_it_was(page):
    gap, bar = page.locator("#backdrop .gap"), updating(page)
    expect(gap).to_have_css("background-image", re.compile("repeating-linear-gradient"))
    second = bar["width"] / 35
    assert (gap.bounding_box()["x"], gap.bounding_box()["width"]) == pytest.approx(
        (bar["x"] + 5 * second, 15 * second), abs=1
    )


def test_an_operator_opens_into_its_workloads_pods_and_events(page):
    expect(row(page, POD)).to_have_count(0)
    row(page, OPERATOR).locator(".twisty").click()
    expect(row(page, POD)).to_have_attribute("aria-level", "3")
    row(page, SET).locator(".mark.warning").hover()
    expect(page.get_by_role("tooltip")).to_contain_text("FailedCreate")
    row(page, DNS).locator(".twisty").click()
    assert not {OPERATOR, POD} & set(lanes(page))


def test_selecting_a_finding_shows_its_evidence_on_the_timeline_and_in_the_graph(page):
    page.get_by_role("link", name="Show on the timeline").click()
    assert lanes(page) == [DNS, OPERATOR, SET, ACCOUNT]
    assert [row(page, name).locator(".pin").inner_text() for name in (OPERATOR, SET, ACCOUNT)] == ["1", "2", "3"]
    expect(page.locator("#chains .arrow[data-chosen]")).to_be_in_viewport()
    expect(page.locator(f'#graph [data-chosen][data-objects~="{ACCOUNT}"]')).to_have_count(1)
    page.get_by_role("button", name="Show all lanes").click()
    assert ETCD in lanes(page)


def test_selecting_a_change_shows_what_changed(page):
    page.locator(".race rect").click()
    row(page, OPERATOR).locator(".pin").click()
    changed = page.get_by_label("What changed")
    expect(changed).to_contain_text("spec.template.spec.serviceAccountName")
    assert {"default", "4.1.0"} <= set(changed.locator("del").all_inner_texts())
    assert {"runner", "4.2.0"} <= set(changed.locator("ins").all_inner_texts())


def test_a_box_in_the_graph_leads_to_its_lane(page):
    page.locator(f'#graph .box[data-objects~="{ETCD}"]').click()
    expect(row(page, ETCD)).to_have_attribute("aria-selected", "true")
    expect(row(page, ETCD)).to_be_in_viewport()


def test_zooming_and_panning(page):
    whole = updating(page)
    click(page.get_by_role("button", name="Zoom out"))
    assert updating(page)["width"] < whole["width"] * 0.6
    click(page.get_by_role("button", name="Fit"))
    assert updating(page) == whole

    page.mouse.move(whole["x"], whole["y"])
    page.keyboard.down("Control")
    page.mouse.wheel(0, -200)
    page.keyboard.up("Control")
    page.wait_for_url(re.compile("from="))
    zoomed = updating(page)
    assert zoomed["width"] > whole["width"] * 1.5
    assert zoomed["x"] == pytest.approx(whole["x"], abs=2)

    drag(page, (800, whole["y"]), (860, whole["y"]))
    assert updating(page)["x"] == pytest.approx(zoomed["x"] + 60, abs=1)
    expect(page.locator("#inspector")).to_be_hidden()

    bar, axis = updating(page), middle(page.locator("#axis"))[1]
    drag(page, (bar["x"], axis), (bar["x"] + bar["width"], axis))
    assert updating(page)["width"] == pytest.approx(page.locator("#backdrop").bounding_box()["width"], abs=6)


def test_search_and_filters(page):
    page.keyboard.press("/")
    page.keyboard.type("Became leader")
    assert lanes(page) == [ETCD, "Deployment/openshift-etcd/etcd-operator"]
    page.get_by_label("Events", exact=True).uncheck()
    expect(page.locator("#lanes-notice")).to_have_text("No lane matches.")
    page.get_by_role("searchbox").fill("x2x4q")
    assert lanes(page) == [DNS, OPERATOR, POD]
    page.get_by_role("searchbox").fill("")
    page.get_by_label("Only trouble").check()
    assert lanes(page) == [DNS, OPERATOR, SET, ACCOUNT]


def test_the_keyboard_alone_reaches_what_changed(page):
    for key in ("n", "Home", "ArrowDown", "ArrowDown"):
        page.keyboard.press(key)
    active = page.locator("#lanes").get_attribute("aria-activedescendant")
    expect(page.locator(f"#{active}")).to_have_attribute("data-id", OPERATOR)
    page.keyboard.press("ArrowRight")
    assert POD in lanes(page)
    page.keyboard.press("ArrowLeft")
    assert POD not in lanes(page)
    for key in "...,":
        page.keyboard.press(key)
    expect(page.locator("#inspector [aria-current=true]")).to_contain_text("spec changed")
    expect(page.get_by_label("What changed")).to_contain_text("runner")
    page.keyboard.press("Escape")
    expect(page.locator("#inspector")).to_be_hidden()
    whole = updating(page)
    for key in "-]":
        page.keyboard.press(key)
    assert updating(page)["width"] < whole["width"]
    page.keyboard.press("0")
    assert updating(page) == whole
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Next or previous finding")


def test_a_moment_says_what_was_going_on_and_has_a_link(page):
    bar = updating(page)
    page.mouse.click(bar["x"] + bar["width"] * 2 / 7, middle(page.locator("#axis"))[1])
    expect(page.locator("#inspector")).to_contain_text("etcd: updating")
    expect(page.locator("#inspector")).to_contain_text("A gap in every kind")
    page.wait_for_url(re.compile("at="))
    [at] = parse_qs(urlsplit(page.url).fragment)["at"]
    assert seconds(datetime.fromisoformat(at)) == pytest.approx(25, abs=0.5)


def test_the_theme_follows_the_system_until_it_is_switched(page, browser):
    def is_dark():
        ground = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return max(map(int, re.findall(r"\d+", ground))) < 64

    assert not is_dark()
    if browser.browser_type.name == "chromium":  # BiDi cannot change the system's theme
        page.emulate_media(color_scheme="dark")
    else:
        page.keyboard.press("t")
    assert is_dark()
    page.get_by_role("button", name="Theme").click()
    assert not is_dark()


def test_hostile_text_stays_text(visit, saved):
    result = result_of(hostile_story(), until=600)
    page = visit(saved(result))
    expect(page.locator("h1")).to_contain_text(HOSTILE[1])
    for _ in result.report.findings:
        page.keyboard.press("n")
        page.locator("#inspector .choice").first.click()
        expect(page.locator("#inspector h2")).to_be_visible()
    page.get_by_role("searchbox").fill("FailedCreate")
    page.locator('#rows .row[data-id^="ReplicaSet"] .mark').hover()
    page.locator('#rows .row[data-id^="ReplicaSet"] .name').click()
    for text in HOSTILE[:-1]:
        expect(page.locator("#inspector")).to_contain_text(text)
    expect(page.locator("img, [onerror], [onload], a[href]:not([href^='#'])")).to_have_count(0)
    expect(page.locator("script")).to_have_count(2)
    assert page.evaluate("window.hacked") is None
    shown = page.locator("#inspector, #findings, #verdict").all_text_contents()
    assert r"\x1b[2J" in shown[-1]
    assert not CONTROLS.search("".join(shown))


def test_thousands_of_lanes_are_drawn_only_as_they_come_into_sight(visit, saved):
    story = late_update().given(*(pod(f"shop/web-{number:04}") for number in range(2000)))
    page = visit(saved(result_of(story)))
    page.get_by_role("searchbox").fill("web-")
    page.keyboard.press("Enter")
    page.keyboard.press("End")
    expect(row(page, "Pod/shop/web-1999")).to_be_in_viewport()
    assert len(lanes(page)) < 60


def test_a_faulty_lane_that_is_out_of_sight_is_named_and_a_click_away(visit, saved):
    story = update([{f"op-{number}": 30 for number in range(60)}, {"last": 30}], late={"last": 40})
    page = visit(saved(result_of(story)))
    expect(page.get_by_text("The stages are inferred from the times")).to_be_visible()
    page.get_by_role("button", name="more below, among them last-operator,").click()
    expect(row(page, "ClusterOperator/last")).to_be_in_viewport()
