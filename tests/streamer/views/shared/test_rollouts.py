"""Revisions, hooks and waves in the text report, on the screen and in the diagram."""

import pytest

from streamer.views.diagrams import overview
from streamer.views.live.display import Status
from streamer.views.live.screen import frame
from streamer.views.live.wording import headline
from tests.support.bodies import deployment
from tests.support.delivery import helm_hook, of_helm, revision, web
from tests.support.story import Story


def story(releases=0):
    story = Story(revision(1, "deployed"), of_helm(web()), of_helm(deployment("shop/cart")), deployment("shop/alone"))
    story.at(0).apply(revision(2, "pending-upgrade")).at(1).apply(helm_hook("migrate-2"))
    story.at(20).apply(helm_hook("migrate-2", "Failed"), revision(2, "failed"))
    story.at(40).apply(revision(3, "pending-upgrade")).at(41).apply(helm_hook("migrate-3"))
    story.at(60).apply(helm_hook("migrate-3", "Complete"), of_helm(web("web:2", ready=False)))
    for number in range(releases):
        story.at(70).apply(revision(1, "deployed", f"other-{number}"))
    return story.at(80).apply(of_helm(web("web:2", ready=False)))


def test_the_text_has_each_workload_under_its_release(rolltrace, tmp_path):
    out = rolltrace("replay", story().write(tmp_path / "watch.jsonl")).out
    table = out[out.index("\nRollouts") :].split("\n\n")[0].splitlines()[2:]
    assert [line[:31].rstrip() for line in table[:-1]] == [
        "Helm shop/store",
        "  revision 2",
        "    pre-upgrade hook: migrate-2",
        "  revision 3",
        "    pre-upgrade hook: migrate-3",
        "    resources",
        "      Deployment/web",
        "    not changed",
        "      Deployment/cart",
    ]
    assert table[-1].startswith("Critical path: migrate-3 50% and web 50%")
    assert ("shop/alone" in out, "\nshop/web " in out) == (True, False)


@pytest.mark.parametrize(("width", "height"), [(120, 40), (80, 24), (50, 16)])
def test_the_screen_keeps_the_step_that_runs_in_view(width, height):
    lines = [each.plain for each in frame(story(20).report(90), [], Status("", synced=True), width, height)]
    assert (len(lines), max(map(len, lines)) <= width) == (height, True)
    assert any("revision 3" in line and "running" in line for line in lines)
    assert any("more releases" in line for line in lines)


def test_a_log_gets_a_line_for_each_step():
    assert "Helm shop/store revision 3 is running, at its pre-upgrade hook" in headline(story().report(50))


def test_the_diagram_has_a_row_for_each_step():
    engine = story().engine(90)
    rows = overview(engine.report(), engine.graph()).rows
    assert [(row.title, [card.title for card in row.cards]) for row in rows[:3]] == [
        ("store", ["revision 2", "revision 3"]),
        ("pre-upgrade hook", ["migrate-3"]),
        ("resources", ["web"]),
    ]
