"""What goes into the page."""

import json
import re
from dataclasses import replace

import msgspec
import pytest

from models.facts import ChangeType, Refused, Written
from models.refs import Ref
from models.report import Graph, Report
from models.state.differences import differences, fields_of
from streamer.sources.decode import fact_of
from streamer.views.formats import html
from streamer.views.html import History
from streamer.views.html.history import collector, life
from streamer.views.html.history.states import Look
from streamer.views.html.lanes import tree
from streamer.views.html.lanes.lane import Bar, Lane, Mark
from streamer.views.html.lanes.thinning import thin
from tests.streamer.views.page_stories import (
    ACCOUNT,
    CONTROLS,
    DNS,
    OPERATOR,
    POD,
    SET,
    hostile_story,
    late_update,
    result_of,
)
from tests.support import canaries
from tests.support.bodies import deployment, node, pod, thing
from tests.support.custom import custom
from tests.support.story import START, Story, moment, ref_of


def data_in(page):
    return json.loads(re.search(r'<script id="data"[^>]*>(.*?)</script>', page)[1])


def lanes_of(result):
    return {lane["id"]: lane for lane in data_in(html.render(result))["lanes"]}


def bars(lane):
    return [(label, since / 1000 - START.timestamp()) for since, _, _, label, _ in lane["bars"]]


def involving(result, names):
    findings = (msgspec.structs.replace(result.report.findings[0], objects=tuple(names)),)
    return replace(result, report=msgspec.structs.replace(result.report, findings=findings))


def history_of(story):
    kept = History()
    for record in result_of(story).records():
        kept.add(fact_of(record))
    return kept


def test_lanes_nest_from_the_operator_down():
    lanes = lanes_of(result_of(late_update()))
    assert [lanes[name].get("parent") for name in (DNS, OPERATOR, SET, POD, ACCOUNT)] == [None, DNS, *[OPERATOR] * 3]
    assert bars(lanes[DNS])[-4:] == [("waiting", 0), ("deploying", 60), ("updating", 105), ("current", 120)]


def test_a_pods_lane_follows_it_from_creation_to_deletion():
    story = Story(deployment("shop/api"))
    story.at(0).apply(pod("shop/api-1", waiting=("ContainerCreating", "")))
    story.at(5).apply(pod("shop/api-1"))
    story.at(9).apply(pod("shop/api-1", crashed_at=9))
    story.at(20).delete("Pod/shop/api-1")
    lane = lanes_of(result_of(story, until=30))["Pod/shop/api-1"]
    assert bars(lane) == [("starting", 0), ("ready", 5), ("CrashLoopBackOff", 9), ("deleted", 20)]
    assert [text.split(";")[0] for _, _, text, _ in lane["marks"]] == [
        "created",
        "now ready",
        "now CrashLoopBackOff",
        "deleted",
    ]


def test_a_snapshot_is_dated_by_its_own_timestamps():
    story = Story(node("a")).at(10).apply(node("a", ready=False))
    assert bars(lanes_of(result_of(story.snapshot(500)))["Node/a"]) == [("exists", -86400), ("not ready", 10)]


def test_an_audit_log_gives_lanes_without_bodies():
    account = Ref("ServiceAccount", "shop", "api")
    story = late_update().add_facts(
        Refused(moment(1), account, "create", 403, "quota", "ci"), Written(moment(2), account, ChangeType.CREATED, "ci")
    )
    lane = lanes_of(result_of(story))[str(account)]
    assert [mark[1:3] for mark in lane["marks"]] == [
        ["warning", "create by ci refused with 403: quota"],
        ["change", "created by ci"],
    ]
    assert bars(lane) == [("exists", 2)]


def test_objects_that_own_each_other_still_hang_from_the_top():
    story = Story().at(0).apply(thing("Secret/a/x", "Secret/a/y"), thing("Secret/a/y", "Secret/a/x"))
    lanes = lanes_of(result_of(story))
    assert [lanes[name].get("parent") for name in ("Secret/a/x", "Secret/a/y", "in a", "others")] == [
        "Secret/a/y",
        "in a",
        "others",
        None,
    ]


def test_an_input_that_cannot_be_read_twice_still_gives_operators_and_findings():
    lanes = lanes_of(replace(result_of(late_update()), records=tuple))
    assert lanes[DNS]["bars"]
    assert lanes[ACCOUNT]["parent"] == OPERATOR


def test_no_secret_reaches_the_page_even_from_the_objects_of_a_finding():
    planted = [*canaries.PLANTED, *canaries.UNSTORABLE]
    story = late_update()
    for number, body in enumerate(planted):
        story.at(200 + number).apply(body)
    page = html.render(involving(result_of(story), (str(ref_of(body)) for body in planted)))
    assert "spec.template.spec.containers[app].env[PASSWORD]" in page
    assert "cannot clone" in page
    assert canaries.CANARY not in page
    assert canaries.ENCODED not in page


def test_no_control_character_reaches_the_page_or_its_data():
    page = html.render(result_of(hostile_story(), until=600))
    texts = [mark[2] for lane in data_in(page)["lanes"] for mark in lane.get("marks", ())]
    assert any(r"\x00 \x1b[2J" in each for each in texts)
    assert not CONTROLS.search(page + "".join(texts))


def test_a_write_to_a_secret_shows_without_its_contents():
    story = late_update().given(thing("Secret/shop/tls", data={"key": "b2xk"}))
    story.at(7).patch("Secret/shop/tls", data={"key": "bmV3"})
    marks = lanes_of(involving(result_of(story), ["Secret/shop/tls"]))["Secret/shop/tls"]["marks"]
    assert marks[-1][2:] == ["written; its contents are never kept", []]


def test_items_of_a_list_are_compared_by_name():
    before = {"metadata": {"resourceVersion": "1"}, "env": [{"name": "B", "value": "1"}, {"name": "C"}]}
    after = {"metadata": {"resourceVersion": "2"}, "env": [{"name": "A"}, {"name": "B", "value": "2"}, {"name": "C"}]}
    assert differences(fields_of(before), fields_of(after)) == [("env[A]", None, "present"), ("env[B].value", "1", "2")]


def test_thinning_spares_quiet_lanes_warnings_and_the_objects_of_findings():
    def lane(name, count):
        return Lane(
            name, "Pod", name, marks=[Mark(n, "warning" if n == 250 else "event", "x" * 80, ()) for n in range(count)]
        )

    quiet, busy, faulty = lanes = [lane("quiet", 5), lane("busy", 500), lane("faulty", 100)]
    thin(lanes, {"faulty"}, budget=16_000)
    assert 15_000 < len(msgspec.json.encode(lanes)) < 16_100
    assert (quiet.omitted, faulty.omitted, busy.omitted) == (0, 0, 500 - len(busy.marks))
    assert {0, 250, 499} <= {mark.at for mark in busy.marks}


def test_lanes_that_do_not_fit_are_counted_and_are_never_those_of_a_finding(monkeypatch):
    monkeypatch.setattr(tree, "MOST_LANES", 10)
    data = data_in(html.render(result_of(late_update().given(*(pod(f"shop/web-{n}") for n in range(50))))))
    assert data["omitted"] > 40
    assert {OPERATOR, SET, ACCOUNT} <= {lane["id"] for lane in data["lanes"]}


@pytest.mark.parametrize(("module", "limit"), [(collector, "MOST_OBJECTS"), (life, "MOST_MOMENTS")])
def test_a_history_is_bounded(monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 3)
    story = Story()
    for number in range(8):
        story.at(number).apply(pod(f"shop/web-{number}")).event("Node/a", "Pulled", f"image {number}")
    kept = history_of(story)
    sizes = {"MOST_OBJECTS": len(kept.lives), "MOST_MOMENTS": len(kept.lives["Node/a"].moments)}
    assert sizes[limit] == 3
    assert kept.lives["Node/a"].moments[-1].text == "Pulled: image 7"


def test_forgetting_keeps_what_still_holds():
    story = Story().at(0).apply(pod("shop/gone"), pod("shop/stays", ready=False))
    story.at(5).delete("Pod/shop/gone").apply(pod("shop/stays"))
    kept = history_of(story)
    kept.forget(moment(10))
    lanes = tree.Tree(Report(), Graph((), ()), kept).lanes
    assert "Pod/shop/gone" not in lanes
    assert ([bar.label for bar in lanes["Pod/shop/stays"].bars], lanes["Pod/shop/stays"].marks) == (["ready"], [])


def test_a_history_that_grows_too_heavy_trims_its_busiest_objects(monkeypatch):
    monkeypatch.setattr(collector, "MOST_ENTRIES", 600)
    kept = History()
    kept.add(Written(moment(0), Ref("Node", "", "quiet"), ChangeType.CREATED))
    for number in range(1, 5000):
        kept.add(Written(moment(number), Ref("Node", "", f"busy-{number % 4}"), ChangeType.CHANGED))
    assert sum(each.weight() for each in kept.lives.values()) <= 600
    assert (kept.lives["Node/quiet"].dropped, kept.lives["Node/busy-3"].moments[-1].at) == (0, moment(4999))


def test_lanes_that_flap_keep_their_latest_bars():
    lane = Lane("flapping", "Pod", "flapping", bars=[Bar(n, n + 1, Look.READY, "ready") for n in range(1000)])
    thin([lane], (), budget=6_000)
    assert len(msgspec.json.encode(lane)) < 6_000
    assert (lane.bars[-1].since, lane.omitted) == (999, 1000 - len(lane.bars))


def test_a_snapshot_shows_the_update_from_the_clusters_history():
    lane = lanes_of(result_of(late_update().snapshot(500)))["ClusterVersion/version"]
    assert ("Progressing", 0) in bars(lane)


def test_a_routine_reconcile_does_not_bring_a_custom_resource_to_the_front():
    quick, slow = ovens = [f"Oven.bakery.example/shop/{name}" for name in ("quick", "slow")]
    story = Story(*(custom(each, phase="Ready") for each in ovens))
    story.at(10).apply(*(custom(each, phase="Updating") for each in ovens))
    story.at(12).apply(custom(quick, phase="Ready")).at(90).apply(custom(slow, phase="Ready"))
    lanes = lanes_of(result_of(story, 100))
    assert [each for each in ovens if lanes[each].get("prominent")] == [slow]


def test_a_fault_from_long_before_does_not_squeeze_those_that_were_seen():
    failed = {"type": "Ready", "status": "False", "reason": "Failed"}
    story = Story(custom("Oven.bakery.example/shop/old", failed))

    def opens_on():
        since, until = data_in(html.render(result_of(story, 600)))["home"]
        return (until - since) // 1000

    assert opens_on() > 86_400
    story.at(10).apply(custom("Tray.bakery.example/shop/new", failed))
    assert opens_on() == 610
