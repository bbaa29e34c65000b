import re

from streamer.views.formats import text
from streamer.views.result import Result
from tests.support.custom import custom
from tests.support.story import Story

OVEN = "Oven.bakery.example/shop/main"


def row(phases, unfolded=False):
    story = Story(custom(OVEN, phase="Ready"))
    for at, phase in phases.items():
        story.at(at).apply(custom(OVEN, phase=phase))
    lines = text.render(Result(story.report(1000), unfolded=unfolded)).splitlines()
    return next((line for line in lines if line.startswith("Oven/shop/main")), None)


def test_a_custom_resource_has_a_row_that_loses_no_short_failure():
    shown = row({200: "Updating", 400: "Failed", 402: "Ready", 800: "Paused"})
    assert re.fullmatch("Oven/shop/main ─+█+x{1,2}─+·+ paused", shown)


def test_a_routine_reconcile_has_a_row_only_with_all():
    assert row({200: "Reconciling", 203: "Ready"}) is None
    assert row({200: "Reconciling", 203: "Ready"}, unfolded=True)


def test_many_with_one_failure_share_a_row_and_leave_room_for_the_others():
    trays = [f"Tray.bakery.example/shop/tray-{number}" for number in range(12)]
    story = Story(*(custom(each, phase="Ready") for each in (*trays, OVEN)), custom(f"{OVEN}-old", phase="Failed"))
    story.at(100).apply(*(custom(each, phase="Failed") for each in trays), custom(OVEN, phase="Updating"))
    said = text.render(Result(story.at(400).apply(custom(OVEN, phase="Ready")).report(1000)))
    rows = re.findall(r"^(\S.*?) +[─x█]{20,} (\w+)$", said, re.M)
    assert rows == [("Oven/shop/main-old", "failed"), ("12 of kind Tray", "failed"), ("Oven/shop/main", "ready")]
    assert "1 of 14 custom resources ready" in said
