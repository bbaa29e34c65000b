"""The report printed to A4, and at 390 px."""

import subprocess
from unicodedata import normalize

import pytest
from playwright.sync_api import expect

from tests.streamer.views.html.browser.looking import middle, row
from tests.streamer.views.page_stories import result_of
from tests.support.rollouts import update

NAMES = [f"cloud-credential-number-{number:02}" for number in range(50)]
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True}


@pytest.fixture(scope="module")
def address(saved):
    stages = [dict.fromkeys(NAMES, 30), {"early": 30}, {"last": 30}]
    return saved(result_of(update(stages, late={"early": 20, "last": 40})))


def test_paper_has_every_operator_the_end_of_the_timeline_and_open_cards_but_no_buttons(visit, address, tmp_path):
    page = visit(address, color_scheme="dark")
    page.keyboard.press("n")
    page.pdf(path=tmp_path / "page.pdf", format="A4")
    text = subprocess.run(["pdftotext", "-layout", tmp_path / "page.pdf", "-"], capture_output=True, text=True).stdout
    cards, _, rest = normalize("NFKC", text).partition("Timeline")
    whole, _, selected = rest.partition("The view that was selected")
    assert cards.count("What to do") == cards.count("To confirm it") == 2
    assert [name for name in (*NAMES, "last-operator") if name not in whole] == []
    assert "40 s late" in whole  # the last race, at the right edge
    assert "s late" in selected
    assert [words for words in ("Copy link", "Show on the timeline", "Fit", "Only trouble") if words in text] == []


def test_on_a_phone_names_are_whole_and_nothing_sticks_out(visit, address):
    page = visit(address, **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    cut = "names => names.filter(name => name.scrollWidth > name.clientWidth).map(name => name.textContent)"
    expect(row(page, f"ClusterOperator/{NAMES[0]}")).to_be_visible()
    assert page.locator("#rows .name > span").evaluate_all(cut) == []
    heights = "texts => texts.map(text => text.getBoundingClientRect().height)"
    assert min(page.locator("#graph svg text").evaluate_all(heights)) >= 8


def test_on_a_phone_a_tap_shows_the_panel_and_its_lane_together(visit, address, browser):
    page, lane = visit(address, **PHONE), f"ClusterOperator/{NAMES[3]}"
    row(page, lane).evaluate("node => node.scrollIntoView({block: 'end'})")
    # Playwright has no touch over BiDi.
    (page.touchscreen.tap if browser.browser_type.name == "chromium" else page.mouse.click)(*middle(row(page, lane)))
    expect(page.locator("#inspector h2")).to_have_text(lane)
    expect(page.locator("#inspector")).to_be_in_viewport(ratio=0.99)
    expect(page.locator("#inspector [aria-current=true]")).to_have_count(0)
    box = row(page, lane).bounding_box()
    assert 0 < box["y"] + box["height"] <= page.locator("#inspector").bounding_box()["y"] + 1
