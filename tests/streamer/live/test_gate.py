"""`watch --until-complete --fail-on error` beside a rollout. The watch begins at second -10."""

from typing import NamedTuple

import pytest

from models.errors import InputError
from models.facts import Tick
from streamer.engine import Engine
from streamer.live.completion import Completion
from streamer.live.gate import Gate
from streamer.live.targets import parse_target
from tests.support.bodies import cluster_operator, cluster_version, condition, pod, replica_set, thing
from tests.support.delivery import (
    KUSTOMIZATION,
    application,
    argo_hook,
    custom,
    failed_pod,
    flux,
    helm_hook,
    of_helm,
    revision,
    web,
)
from tests.support.story import LISTED_AT, Story, merged, moment

WEB, POD = "Deployment/shop/web", "Pod/shop/web-5d7f-x7k2p"


class Verdict(NamedTuple):
    at: int | None  # None: it still waits after four minutes
    said: str
    errors: list[str] | None = None


def gate(story, *names, until=240):
    engine = Engine()
    completion = Completion(engine.store, Gate(engine.state, [*map(parse_target, names)], moment(LISTED_AT)))
    for fact in sorted([*story.facts(), *(Tick(moment(at)) for at in range(-5, until))], key=lambda fact: fact.at):
        engine.feed(fact)
        if isinstance(fact, Tick) and completion.reached(report := engine.report()):
            counted = completion.counted(report)
            errors = [
                each.subject for each in (report.findings if counted is None else counted) if each.severity == "error"
            ]
            return Verdict(round((fact.at - moment(0)).total_seconds()), completion.failure, errors)
    return Verdict(None, completion.awaited)


def installed(*more):
    return Story(revision(1, "deployed"), of_helm(web()), *more)


def upgrade(story, at, version, result="deployed", took=60, release="store"):
    story.at(at).apply(revision(version, "pending-upgrade", release))
    return story.at(at + took).apply(revision(version, result, release))


def bad_pod():
    return [
        replica_set("shop/web"),
        pod("shop/web-5d7f-x7k2p", "ReplicaSet/shop/web-5d7f", waiting=("InvalidImageName", "bad tag")),
    ]


def passes(verdict, after):
    return verdict.at is not None and after < verdict.at < after + 12 and (verdict.said, verdict.errors) == ("", [])


def test_it_waits_for_helm_to_begin_and_to_end():
    assert passes(gate(upgrade(installed(), 15, 2)), after=75)


def test_without_a_rollout_it_judges_what_is_there():
    assert passes(gate(installed()), after=20)
    assert (
        "No rollout began. Revision 2 of Helm release shop/store failed" in gate(installed(revision(2, "failed"))).said
    )


def test_it_passes_a_good_release_in_spite_of_old_failures():
    old = [revision(2, "failed"), helm_hook(result="Failed"), revision(7, "pending-upgrade", "other")]
    assert passes(gate(upgrade(installed(*old), 5, 3)), after=65)


def test_without_wait_it_follows_the_workloads_although_their_old_pods_still_fail():
    story = upgrade(Story(revision(1, "failed"), of_helm(web(ready=False)), *bad_pod()), 5, 2, took=1)
    story.at(5.5).apply(of_helm(web("web:2", ready=False))).at(90).apply(of_helm(web("web:2"))).delete(POD)
    assert passes(gate(story), after=90)


def test_without_wait_a_bad_workload_fails_it():
    story = upgrade(installed(), 5, 2, took=1).at(5.5).apply(of_helm(web("web:2", ready=False)))
    verdict = gate(story.at(7).apply(*bad_pod()))
    assert verdict.said.startswith(f"{WEB} is not ready")
    assert "bad tag" in verdict.said


def test_it_waits_for_the_rollback_and_fails_with_the_cause():
    story = upgrade(installed(), 5, 2, "failed").at(6).apply(of_helm(web("web:2", ready=False)), *bad_pod())
    story.at(65).apply(revision(3, "pending-rollback")).at(66).apply(of_helm(web())).delete(POD)
    verdict = gate(story.at(100).apply(revision(3, "deployed")))
    assert 100 < verdict.at < 112
    assert "revision 2 was rolled back" in verdict.said
    assert "bad tag" in verdict.said


def test_a_rollback_that_the_user_runs_passes():
    story = installed(revision(2, "failed")).at(5).apply(revision(3, "pending-rollback"))
    assert passes(gate(story.at(9).apply(revision(3, "deployed"))), after=9)


@pytest.mark.parametrize("name", ["store", "shop/store", "helm/shop/store@2"])
def test_a_named_release_is_waited_for_however_late_and_whatever_others_do(name):
    story = upgrade(upgrade(installed(), 5, 1, "failed", 5, "other"), 100, 2)
    assert passes(gate(story, name), after=160)


def test_a_named_revision_may_be_over_already():
    assert passes(gate(installed(), "store@1"), after=-5)
    assert passes(gate(Story(application()), "app/argocd/store@0009000a"), after=-5)


@pytest.mark.parametrize("name", ["store", "app/store@1", "typo"])
def test_a_named_rollout_that_never_begins_does_not_pass(name):
    assert gate(installed(), name) == Verdict(None, f"no rollout of {name} has begun")


def test_a_named_release_that_is_stuck_fails():
    assert "pending-upgrade" in gate(installed(revision(2, "pending-upgrade")), "store").said


def test_a_deadlocked_sync_fails():
    waves = {WEB: 1, "ConfigMap/shop/flags": 2}
    story = Story(application(), thing("ServiceAccount/shop/default")).at(1).apply(web(ready=False, config="flags"))
    verdict = gate(story.at(3).apply(application("Running", 0, waves=waves, applied={WEB: "Running"})))
    assert "is stuck at wave 1" in verdict.said
    assert "ConfigMap/shop/flags" in verdict.said


def test_an_error_that_flux_gets_past_does_not_fail_it():
    story = Story(flux("store")).at(0).apply(flux("store", False, reason="ArtifactFailed", attempted="2"))
    assert passes(gate(story.at(20).apply(flux("store", applied="2", attempted="2"))), after=20)


def hook_fails_once():
    hook = "Job/shop/migrate"

    def sync(phase, result, **fields):
        return application(phase, 0, waves={WEB: 1}, applied={hook: ("PreSync", result)}, **fields)

    story = Story(application(), web()).at(1).apply(argo_hook()).at(2).apply(sync("Running", "Running"))
    story.at(9).apply(failed_pod("migrate-x7k2p", hook, "the database is busy"))
    story.at(10).apply(argo_hook(result="Failed"), sync("Running", "Failed", retryCount=1))
    story.at(20).delete(hook, "Pod/shop/migrate-x7k2p")
    story.at(30).apply(argo_hook()).at(31).apply(sync("Running", "Running", retryCount=1))
    return story.at(40).apply(argo_hook(result="Complete"), sync("Succeeded", "Succeeded", retryCount=1, finished=40))


def test_a_hook_that_succeeds_on_a_retry_passes_and_is_still_reported():
    assert passes(gate(hook_fails_once()), after=40)
    assert [each.subject for each in hook_fails_once().findings(60) if each.severity == "error"] == ["Job/shop/migrate"]


def test_a_retry_does_not_excuse_another_fault():
    story = hook_fails_once().at(32).apply(web(ready=False), *bad_pod()).at(38).apply(web()).delete(POD)
    assert gate(story).errors == [WEB]


def attempt(ready, failures=0, retries=2):
    reason, applied = ("UpgradeSucceeded", "2") if ready is True else ("UpgradeFailed", "1")
    remediation = {"remediation": {"retries": retries}}
    body = flux("store", ready, reason=reason, applied=applied, attempted="2", upgrade=remediation)
    return merged(body, {"status": {"upgradeFailures": failures}})


def flux_fails_once(retries):
    story = Story(flux("store", upgrade={"remediation": {"retries": retries}}))
    return story.at(0).apply(attempt("Unknown", 0, retries)).at(20).apply(attempt(False, 1, retries))


@pytest.mark.parametrize("retries", [1, -1])
def test_it_waits_for_the_retries_of_a_helm_release(retries):
    story = flux_fails_once(retries).at(100).apply(attempt("Unknown", 1, retries))
    assert passes(gate(story.at(150).apply(attempt(True, 1, retries))), after=150)


def test_a_helm_release_fails_it_with_its_last_attempt():
    assert gate(flux_fails_once(0)).at < 60
    verdict = gate(flux_fails_once(1).at(100).apply(attempt("Unknown", 1, 1)).at(150).apply(attempt(False, 2, 1)))
    assert 150 < verdict.at < 162
    assert "failed" in verdict.said


def test_retries_without_end_get_ten_minutes():
    fields = {"kind": KUSTOMIZATION, "retryInterval": "1m"}
    failed = flux("store", False, reason="HealthCheckFailed", attempted="2", **fields)
    verdict = gate(Story(flux("store", **fields)).at(0).apply(failed), until=620)
    assert 600 < verdict.at < 612
    assert "failed" in verdict.said


def test_no_all_clear_over_a_custom_resource():
    assert gate(Story(web(), custom("orders", ready=False))).at is None
    story = upgrade(installed(of_helm(custom("orders"))), 5, 2, took=1)
    story.at(5.5).apply(of_helm(custom("orders", False, "2")))
    assert gate(story) == Verdict(None, "Database.db.example/shop/orders is not ready")
    failed = {"status": {"conditions": [condition("Stalled", True, "the disk is full", "Failed")]}}
    assert "the disk is full" in gate(story.at(9).apply(merged(of_helm(custom("orders", False, "2")), failed))).said


def test_an_applications_rollout_does_not_end_the_watch_of_a_clusters_update():
    story = upgrade(installed(cluster_version(), cluster_operator("dns", "4.2.0")), 5, 2, "failed", 5)
    assert gate(story).at is None


@pytest.mark.parametrize("text", ["", "a/b/c/d", "shop@", "two words"])
def test_a_name_that_is_none(text):
    with pytest.raises(InputError, match="--wait-for"):
        parse_target(text)
