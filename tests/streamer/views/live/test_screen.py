import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamer.views.live.display import Status
from streamer.views.live.screen import frame
from tests.support.bodies import cluster_operator, cluster_version, deployment, thing
from tests.support.story import Story

CONNECTED = Status("connected")
NAMES = [f"operator-{number:02}" for number in range(35)]


def update(degraded="the disk is slow"):
    """Ten operators are done, one after the other. Two are at work, and one that waits is degraded."""
    pool = thing("MachineConfigPool/worker", status={"machineCount": 6, "updatedMachineCount": 2})
    story = Story(cluster_version(started=-5), pool, *map(cluster_operator, NAMES))
    for number, name in enumerate(NAMES[:12]):
        story.at(number * 60).apply(cluster_operator(name, progressing="rolling"))
        if number < 10:
            story.at(number * 60 + 50).apply(cluster_operator(name, "4.2.0"))
    story.at(680).apply(cluster_operator(NAMES[30], degraded=degraded), deployment("shop/api", 0, 0, account="api"))
    story.event("Deployment/shop/api", "FailedCreate", 'service account shop/api: serviceaccount "api" not found')
    return story.report(until=720)


@pytest.fixture(scope="module")
def report():
    return update()


def screen(report, width=80, height=24, status=CONNECTED):
    return [line.plain for line in frame(report, [], status, width, height)]


def test_on_a_small_screen_the_busy_and_the_unwell_keep_their_rows_and_the_rest_are_counted(report):
    lines = screen(report)
    assert "10 of 35 operators" in lines[0]
    assert lines[1] == "Waiting on operator-10, operator-11"
    assert "worker 2/6" in lines[2]
    assert any("late-prerequisite" in line for line in lines[3:6])
    rows = {words[1]: words[2:5] for line in lines if len(words := line.split()) > 4 and words[1] in NAMES}
    assert rows["operator-10"] == ["updating", "healthy", "2m00s"]
    assert rows["operator-30"] == ["waiting", "degraded", "40s"]
    assert list(rows) == sorted(rows)
    folded = [int(line.split()[1]) for line in lines if line[2:3].isdigit() and line[0] in "✓·"]
    assert len(rows) + sum(folded) == 35


def test_a_tall_screen_has_every_operator_and_its_bars_show_the_order(report):
    rows = [line for line in screen(report, 120, 60) if line[2:].startswith("operator-")]
    assert len(rows) == 35
    starts = [row.index("█") for row in rows[:12]]
    assert starts == sorted(set(starts))


def test_long_versions_and_names_leave_the_figures_and_stay_distinct():
    names = [f"operator-lifecycle-manager-{each}" for each in ("catalog", "packageserver")]
    story = Story(cluster_version(target="4.2.0-0.nightly-2031-03-04-114051"), *map(cluster_operator, names))
    lines = screen(story.report(until=20))
    assert lines[0].endswith("0 of 2 operators")
    assert [line.split()[1][-7:] for line in lines if " healthy " in line] == ["catalog", "eserver"]


def test_the_awaited_operator_is_explained_by_its_work_once_it_is_healthy_again():
    story = Story(cluster_version(), cluster_operator("dns"))
    story.at(5).apply(cluster_operator("dns", progressing="3 of 6 pods"))
    story.at(10).apply(cluster_operator("dns", progressing="3 of 6 pods", degraded="the disk is slow"))
    assert "the disk is slow" in screen(story.report(until=15))[1]
    story.at(20).apply(cluster_operator("dns", progressing="3 of 6 pods"))
    assert "3 of 6 pods" in screen(story.report(until=25))[1]


def test_until_the_lists_are_in_it_says_nothing_of_the_cluster(report):
    lines = screen(report, status=Status("listing", synced=False))
    assert [line.split()[0] for line in lines if line] == ["Reading", "listing"]


@given(st.integers(1, 250), st.integers(1, 70))
def test_it_fills_any_size_and_never_overflows(report, width, height):
    lines = frame(report, [], CONNECTED, width, height)
    assert len(lines) == height
    assert max(line.cell_len for line in lines) <= width


def test_a_clusters_words_cannot_steer_the_terminal():
    story = Story(cluster_version(target="4.2.0\x1b[2J"), cluster_operator("dns"))
    story.at(5).apply(cluster_operator("dns", progressing="[red]\x1b]0;title\x07"))
    text = "".join(screen(story.report(until=20), 200))
    assert r"[red]\x1b]0;title\x07" in text
    assert "\x1b" not in text
