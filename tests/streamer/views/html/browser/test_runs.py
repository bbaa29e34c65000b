"""The pages of `compare` and `fleet`."""

import pytest
from playwright.sync_api import expect

from streamer.fleet.digest import Failure, digest_of
from streamer.fleet.summary import summarise
from streamer.views.html.runs.fleet import fleet_page
from tests.streamer.views.page_stories import HOSTILE
from tests.support.rollouts import NEVER, update


def ends(locator):
    """Of each shape, in pixels from the left of its drawing."""
    return locator.evaluate_all("all => all.map(each => each.getBBox()).map(box => [box.x, box.x + box.width])")


def chart_row(page, name):
    return page.locator(".chart-table tr", has=page.get_by_role("rowheader", name=name, exact=True))


def fits_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 844})
    return page.evaluate("document.documentElement.scrollWidth") <= 390


def test_two_upgrades_share_one_axis(visit, rolltrace, tmp_path):
    good = update([{"etcd": 100}, {"dns": 50}]).write(tmp_path / "good.jsonl")
    bad = update([{"etcd": 200}, {"dns": 50}], late={"dns": NEVER}).write(tmp_path / "bad.jsonl")
    assert rolltrace("compare", good, bad, "--out", tmp_path / "both.html").status == 0
    page = visit((tmp_path / "both.html").as_uri())
    expect(page.locator("h1")).to_contain_text("B has 1 new fault (late-prerequisite)")
    (a_start, a_end), (b_start, b_end) = ends(chart_row(page, "etcd").locator("rect"))
    assert (b_start, b_end - b_start) == pytest.approx((a_start, 2 * (a_end - a_start)), abs=1)
    expect(chart_row(page, "etcd")).to_contain_text("+1 min 40 s")
    expect(chart_row(page, "dns").locator("rect.unfinished")).to_have_class("b unfinished")
    assert fits_a_phone(page)


def test_a_fleet_shows_its_root_causes_and_each_operators_spread(visit, saved):
    runs = [update([{"dns": took}], late={"dns": 30 * (took == 50)}) for took in (40, 40, 50, 50, 60, 60, 400)]
    digests = [digest_of(f"run-{number}", each.report()) for number, each in enumerate(runs)]
    page = visit(saved(fleet_page(summarise([*digests, Failure(HOSTILE[0], HOSTILE[1])]))))
    expect(page.locator(".card summary")).to_contain_text("2 of 7")
    expect(page.locator(".card summary")).to_contain_text("late-prerequisite")
    row = chart_row(page, "dns")
    [(shortest, longest)], [(median, _)] = ends(row.locator("rect.a")), ends(row.locator(".box"))
    assert (shortest / longest, median / longest) == pytest.approx((40 / 400, 60 / 400), abs=0.005)
    expect(row.locator("circle title")).to_have_text("run-6: 6 min 40 s")
    expect(page.locator("li")).to_have_text(f"{HOSTILE[0]}: {HOSTILE[1]}")
    assert fits_a_phone(page)
