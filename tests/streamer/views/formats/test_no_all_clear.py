import json

import pytest

from streamer.views.formats import json as as_json
from streamer.views.formats import junit, markdown, text
from streamer.views.result import Result
from tests.support.bodies import cluster_operator, condition, deployment, settled_version, thing
from tests.support.custom import custom
from tests.support.story import Story, merged, stamp

VIEWS = [text, markdown, junit]
OVEN, CLAIM = "Oven.bakery.example/shop/main", "PersistentVolumeClaim/shop/data"


def shown(view, story, until=60):
    return " ".join(view.render(Result(story.report(until))).split())


@pytest.mark.parametrize("view", VIEWS)
def test_what_has_just_failed_is_named_and_not_cleared(view):
    story = Story(settled_version(), cluster_operator("sky")).at(0).apply(cluster_operator("sky", down="no quorum"))
    said = shown(view, story)
    assert "No faults found" not in said
    assert "has settled" not in said
    assert "no quorum" in said


@pytest.mark.parametrize("view", VIEWS)
def test_what_is_merely_not_ready_is_named_with_its_reason(view):
    said = shown(view, Story(deployment("shop/api")).at(50).apply(deployment("shop/api", ready=0)))
    assert "Deployment/shop/api" in said
    assert "0 of 1 pods are ready" in said
    assert "1 workload" in said
    assert "has settled" not in said


def test_a_job_that_failed_long_ago_is_not_waited_on():
    story = Story(thing("Job/shop/migrate", spec={}, status={"conditions": [condition("Failed", True, "gave up")]}))
    assert story.report(60).cluster.waiting_on == ()
    assert "deploying" not in shown(text, story)
    assert "1 failed" in shown(text, story)


def test_current_operators_share_a_row_and_the_unhealthy_one_keeps_its_own():
    story = Story(settled_version(), *(cluster_operator(f"part-{n}") for n in range(9)))
    said = shown(text, story.at(0).apply(cluster_operator("part-4", degraded="slow")))
    assert "8 operators" in said
    assert "part-4" in said
    assert "part-5" not in said


@pytest.mark.parametrize("view", [as_json, junit])
def test_control_characters_are_spelled_out(view):
    words = "red \x1b[31m \x9b \x7f \u202e é \\u001b"
    story = Story(settled_version(), cluster_operator("sky")).at(0).apply(cluster_operator("sky", down=words))
    said = view.render(Result(story.report(400)))
    said = json.loads(said)["findings"][0]["summary"] if view is as_json else said
    assert r"red \x1b[31m \x9b \x7f \u202e é \u001b" in said


@pytest.mark.parametrize("view", VIEWS)
def test_a_phase_without_a_time_is_overdue_if_nothing_has_written_the_object_for_long(view):
    def pending(*writers):
        body = merged(custom(OVEN, phase="Pending"), {"metadata": {"managedFields": list(writers)}})
        return shown(view, Story().given(body, created=-300_000))

    assert "is overdue" in pending()
    assert "overdue" not in pending({"manager": "baker", "subresource": "status", "time": stamp(-30)})


def unused_claim():
    return Story().at(0).apply(thing(CLAIM, spec={"storageClassName": "fast"}, status={"phase": "Pending"}))


def test_a_claim_that_begins_to_fail_is_named_with_the_words_of_its_events():
    story = unused_claim()
    for at in (5, 20):
        story.at(at).event(CLAIM, "ProvisioningFailed", "the pool is full")
    said = shown(text, story)
    assert f"{CLAIM} is failing" in said
    assert "ProvisioningFailed: the pool is full" in said


def test_a_claim_that_waits_for_its_first_pod_is_well():
    assert "is overdue" in shown(text, unused_claim(), 3600)
    story = unused_claim().apply(thing("StorageClass/fast", volumeBindingMode="WaitForFirstConsumer"))
    assert "No faults found" in shown(text, story, 3600)


def test_an_old_resource_is_not_overdue_for_a_change_of_unknown_age():
    story = Story(custom(OVEN, phase="Running")).at(0).patch(OVEN, spec={"replicas": 2}, status={"phase": "Upgrading"})
    said = shown(text, story.snapshot(5))
    assert "overdue" not in said
    assert f"{OVEN}, not ready: phase=Upgrading" in said
