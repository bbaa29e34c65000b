import pytest

from models.facts import Unwatched
from tests.support.bodies import condition, deployment, pod, replica_set, thing
from tests.support.field_bodies import binding
from tests.support.story import Story, assert_survives_disguise, moment, seconds

KIND = "Kustomization.kustomize.toolkit.fluxcd.io"


def part(name, needs, ready=False):
    status = {"conditions": [condition("Ready", ready, reason="" if ready else "DependencyNotReady")]}
    return thing(f"{KIND}/flux/{name}", spec={"dependsOn": [{"name": each} for each in needs]}, status=status)


def ring(ready=False):
    parts = part("apps", ["certs"]), part("certs", ["infra"]), part("infra", ["apps"], ready), part("web", ["apps"])
    return Story().at(0).apply(*parts)


def test_three_that_wait_for_each_other_are_one_deadlock():
    [cycle] = ring().findings(until=60)
    assert (cycle.rule, cycle.outcome, seconds(cycle.since)) == ("wait-cycle", "will-not-heal", 0)
    assert [name.rpartition("/")[2] for name in cycle.objects] == ["apps", "certs", "infra"]
    assert ["{.spec.dependsOn}" in each for each in cycle.check] == [True] * 3


def test_one_that_waits_for_itself_is_a_deadlock():
    [cycle] = Story(part("apps", ["apps"])).findings(until=60)
    assert cycle.summary.endswith("it waits for itself.")


def test_it_heals_when_a_dependency_is_removed():
    [cycle] = ring().at(50).apply(part("infra", [])).findings(until=100)
    assert (cycle.outcome, seconds(cycle.until)) == ("healed", 50)


def test_a_ring_with_a_ready_member_holds_nobody():
    assert ring(ready=True).findings(600, "wait-cycle") == []


def test_it_survives_disguise():
    assert_survives_disguise(ring(), 60, {"certs": "aa", "infra": "zq"})


def test_a_workload_that_may_write_its_own_certificate_only_waits_for_it():
    rights = {"apiGroups": ["cert-manager.io"], "resources": ["*"], "verbs": ["*"]}
    story = Story(thing("ClusterRole/manager", rules=[rights]), binding("api", "shop/default"))
    story.given(thing("ServiceAccount/shop/default"))
    story.at(0).apply(deployment("shop/api", ready=0, secret="tls"), replica_set("shop/api"))
    story.apply(pod("shop/api-5d7f-a", "ReplicaSet/shop/api-5d7f", waiting=("ContainerCreating", ""), secret="tls"))
    story.apply(thing("Certificate.cert-manager.io/shop/tls", spec={"secretName": "tls"}))
    assert story.findings(600, "wait-cycle") == []


def test_a_member_that_goes_from_progressing_to_failed_does_not_interrupt_it():
    stalled = {"conditions": [condition("Ready", False), condition("Stalled", True)]}
    [cycle] = ring().at(100).patch(f"{KIND}/flux/certs", status=stalled).findings(200, "wait-cycle")
    assert (seconds(cycle.since), cycle.times) == (0, 1)


def test_the_coverage_says_when_a_refused_kind_hides_some_cycles():
    story = ring().without("Service").add_facts(Unwatched(moment(0), "Service", "forbidden"))
    [reason] = (each.reason for each in story.report(60).coverage.rules_not_run if each.rule == "wait-cycle")
    assert reason == "for some of its forms, the evidence has no Service: forbidden"


@pytest.mark.parametrize("kind", ["Pod", "Secret", "HelmRelease.helm.toolkit.fluxcd.io"])
def test_a_lasting_gap_in_another_kind_does_not_hide_it(kind):
    assert len(ring().gap(-5, kind=kind).findings(600, "wait-cycle")) == 1


def test_a_gap_in_its_own_kind_delays_it_and_does_not_heal_it():
    assert ring().gap(5, 200, KIND).findings(190, "wait-cycle") == []
    assert len(ring().gap(5, 200, KIND).findings(210, "wait-cycle")) == 1
    assert [each.until for each in ring().gap(100, kind=KIND).findings(600, "wait-cycle")] == [None]
