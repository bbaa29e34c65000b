"""What the report says beyond operators: releases, node steps, custom resources, triggers and disruptions."""

from dataclasses import replace

import pytest
from msgspec import structs
from playwright.sync_api import expect

from models.report import (
    Disruption,
    Downtime,
    FieldChange,
    NodeStep,
    NodeUpdate,
    Remaining,
    Rollout,
    RolloutStep,
    Trigger,
)
from tests.streamer.views.html.browser.looking import lanes, row, top
from tests.streamer.views.page_stories import OPERATOR, late_update, result_of
from tests.support.bodies import condition, deployment, node, thing
from tests.support.story import Story, moment

WEB, HOOK, RELEASE = "Deployment/shop/web", "ConfigMap/shop/migration", "release Helm release/shop/shop"
DATABASE = "Database.example.org/shop/orders"


def with_report(result, **fields):
    return replace(result, report=structs.replace(result.report, **fields))


def bars(lane):
    return [each.partition(" · ")[0] for each in lane.locator(".bar").all_inner_texts()]


def database(*conditions):
    metadata = {"name": "orders", "namespace": "shop"}
    status = {"conditions": list(conditions)}
    return {"apiVersion": "example.org/v1", "kind": "Database", "metadata": metadata, "status": status}


def step(name, since, until, state, *objects):
    return RolloutStep(name=name, since=moment(since), until=until and moment(until), state=state, objects=objects)


def test_a_release_has_its_revisions_then_its_hooks_and_workloads_under_it(visit, saved):
    result = result_of(Story(deployment("shop/web"), deployment("shop/other")).at(1).apply(thing(HOOK)), until=100)
    steps = (step("pre-upgrade hook", 0, 20, "succeeded", HOOK), step("resources", 20, 50, "succeeded", WEB))
    named = {"name": "shop", "namespace": "shop", "tool": "helm"}
    good = Rollout(revision="1", since=moment(0), until=moment(50), state="succeeded", steps=steps, **named)
    hook = step("pre-upgrade hook", 70, 90, "failed", HOOK)
    bad = Rollout(revision="2", since=moment(70), until=moment(90), state="failed", steps=(hook,), **named)
    long_ago = (step("resources", -900, -900, "succeeded", WEB),)
    old = Rollout(revision="0", since=moment(-900), until=moment(-900), state="succeeded", steps=long_ago, **named)
    page = visit(saved(with_report(result, rollouts=(old, good, bad))))
    assert top(row(page, f"{RELEASE} pre-upgrade hook")) < top(row(page, f"{RELEASE} resources")) < top(row(page, WEB))
    assert bars(row(page, RELEASE))[1:] == ["revision 1", "revision 1 succeeded", "revision 2 failed"]
    assert bars(row(page, f"{RELEASE} pre-upgrade hook")) == ["succeeded", "failed"]
    levels = [row(page, name).get_attribute("aria-level") for name in (RELEASE, WEB, "Deployment/shop/other")]
    assert levels == ["1", "2", "1"]
    row(page, f"{RELEASE} pre-upgrade hook").locator(".twisty").click()
    expect(row(page, HOOK)).to_have_attribute("aria-level", "3")
    expect(page.locator("#rollouts tr").last).to_contain_text("pre-upgrade hook: failed")


def test_a_custom_resource_that_is_not_ready_has_a_lane_and_forbids_the_all_clear(visit, saved):
    story = Story(database(condition("Ready", True)), deployment("shop/web"))
    story.at(50).apply(database(condition("Ready", False, "adding a disk", "Provisioning")))
    page = visit(saved(result_of(story, until=60)))
    assert bars(row(page, DATABASE)) == ["ready", "progressing"]
    expect(page.locator("#not-ready")).to_contain_text("adding a disk")
    expect(page.locator(".verdict.info .standing")).to_contain_text("but 1 object not ready")


@pytest.fixture(scope="module")
def updating(saved):
    result = result_of(late_update().given(node("a"), node("b"), node("idle")), until=110)
    times = {"draining": 10, "updating": 40, "rebooting": 60, "done": 90}
    steps = tuple(NodeStep(name, moment(at)) for name, at in times.items())
    updates = (
        NodeUpdate("Node/a", "worker", moment(10), moment(90), steps),
        NodeUpdate("Node/b", "worker", moment(10), None, steps[:1], pods_left=1, pods=("Pod/shop/db-0",)),
    )
    fields = (FieldChange("spec.template.spec.serviceAccountName", "default", "runner"),)
    trigger = Trigger(at=moment(60), object=OPERATOR, actor="cvo", fields=fields, summary="cvo changed its account")
    return saved(
        with_report(
            result,
            cluster=structs.replace(
                result.report.cluster, percent=60, remaining=Remaining(300, 600, "the last update")
            ),
            findings=(structs.replace(result.report.findings[0], trigger=trigger, victims=2000),),
            node_updates=updates,
            disruptions=(Disruption("Probe/kube-api", moment(20), moment(45), "timed out"),),
            downtime=(Downtime("Probe/kube-api", 1, 25, False, "timed out"),),
        )
    )


def test_an_update_shows_its_nodes_steps_its_disruptions_and_the_time_left(visit, updating):
    page = visit(updating)
    assert [each for each in lanes(page) if each.startswith("Node/")] == ["Node/a", "Node/b"]
    assert bars(row(page, "Node/a"))[1:4] == ["draining", "updating", "rebooting"]
    expect(page.locator("#node-updates")).to_contain_text("1 pod left: shop/db-0")
    assert bars(row(page, "Probe/kube-api")) == ["unavailable"]
    expect(page.locator("#downtime")).to_contain_text("25 s")
    expect(page.get_by_role("progressbar", name="Progress")).to_have_attribute("value", "60")
    expect(page.locator("#verdict")).to_contain_text("the last update")


def test_a_card_has_its_victims_and_its_trigger_which_opens_that_change(visit, updating):
    page = visit(updating)
    expect(page.locator(".card .facts")).to_contain_text("2,000 victims")
    expect(page.locator(".card .trigger ins")).to_have_text("runner")
    page.locator(".card .trigger a").click()
    expect(page.locator("#inspector [aria-current=true]")).to_contain_text("spec changed")
