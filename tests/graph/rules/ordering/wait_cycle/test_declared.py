from tests.support.bodies import condition, thing
from tests.support.story import Story, assert_survives_disguise, seconds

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
