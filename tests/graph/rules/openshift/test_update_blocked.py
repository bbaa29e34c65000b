import pytest

from tests.support.bodies import cluster_operator, cluster_version, condition, settled_version, thing
from tests.support.field_bodies import grades
from tests.support.story import Story, assert_survives_disguise, merged, seconds

RULE = "update-blocked"
NOT_UPGRADEABLE = (
    'Preconditions failed for payload loaded version="4.2.0": Precondition "ClusterVersionUpgradeable" failed'
)


def requested(reason="", message="", **spec):
    version = merged(settled_version(), {"spec": {"desiredUpdate": {"version": "4.2.0"}, **spec}})
    if reason:
        version["status"]["conditions"].append(condition("ReleaseAccepted", False, message, reason))
    return version


def objecting(name):
    operator = cluster_operator(name)
    operator["status"]["conditions"].append(condition("Upgradeable", False, "an administrator must acknowledge"))
    return operator


def refused():
    story = Story(settled_version(), objecting("storage"), cluster_operator("dns"))
    return story.at(0).apply(requested()).at(20).apply(requested("PreconditionChecks", NOT_UPGRADEABLE))


def pool(name, updated, paused=False):
    status = {"machineCount": 3, "updatedMachineCount": updated, "conditions": [condition("Updated", updated == 3)]}
    return thing(f"MachineConfigPool/{name}", spec={"paused": paused}, status=status)


def paused_workers():
    story = Story(settled_version(), pool("master", 3), pool("worker", 3, paused=True))
    story.at(0).apply(cluster_version()).at(100).apply(pool("master", 0), pool("worker", 0, paused=True))
    return story.at(600).apply(pool("master", 3), cluster_version(completed=600))


def test_an_operator_that_objects_is_named():
    [finding] = refused().findings(until=60)
    assert grades(finding) == (RULE, "warning", "will-not-heal", "observed")
    assert finding.objects == ("ClusterVersion/version", "ClusterOperator/storage")


def test_it_heals_when_the_update_starts():
    [finding] = refused().at(400).apply(cluster_version(started=400)).findings(until=420)
    assert (finding.severity, finding.outcome, seconds(finding.until)) == ("error", "healed", 400)


def test_an_objection_without_a_request_is_no_fault():
    assert Story(settled_version(), objecting("storage")).findings(until=3600) == []
    assert refused().without("ClusterVersion").findings(until=3600) == []


@pytest.mark.parametrize(
    ("target", "why"),
    [("4.21.0", "more than one minor version"), ("4.18.3", "is older than"), ("4.19.2", "some check")],
)
def test_an_operator_that_objects_is_not_blamed_for_another_precondition(target, why):
    version = merged(settled_version("4.19.1"), {"spec": {"desiredUpdate": {"version": target}}})
    said = condition("ReleaseAccepted", False, "some check of the upgrade failed", "PreconditionChecks")
    version["status"]["conditions"].append(said)
    [finding] = Story(objecting("storage")).at(0).apply(version).findings(until=60, rule=RULE)
    assert why in finding.summary and "Upgradeable" not in finding.remedy


def test_overrides_are_named():
    overrides = [{"kind": "Deployment", "name": "dns-operator", "unmanaged": True}]
    message = f"{NOT_UPGRADEABLE}: Disabling ownership via cluster version overrides prevents upgrades."
    [finding] = Story(requested("PreconditionChecks", message, overrides=overrides)).findings(until=0)
    assert "Deployment dns-operator unmanaged" in finding.summary


@pytest.mark.parametrize("version", [requested(), requested("RetrievePayload", "the signature cannot be verified")])
def test_fetching_a_release_may_take_a_while(version):
    story = Story(settled_version()).at(0).apply(version)
    assert story.findings(until=200) == []
    assert [(each.rule, each.outcome) for each in story.findings(until=400)] == [(RULE, "waiting")]


def test_a_paused_pool_counts_once_nothing_else_is_left():
    assert paused_workers().findings(until=500) == []
    [finding] = paused_workers().findings(until=700)
    assert (finding.rule, finding.subject, finding.outcome) == (RULE, "MachineConfigPool/worker", "will-not-heal")
    assert "3 of 3 nodes" in finding.summary


def test_a_pool_that_holds_back_a_later_configuration_blocks_no_update():
    story = Story(cluster_version(started=-9000, completed=-5000), pool("worker", 3, paused=True))
    assert story.at(0).apply(pool("worker", 0, paused=True)).findings(until=700) == []


def test_it_stops_without_the_request_or_the_pool():
    assert refused().without("ClusterVersion").findings(until=900) == []
    assert paused_workers().without("MachineConfigPool").findings(until=900) == []


def test_it_survives_disguise():
    assert_survives_disguise(refused(), 60, {"storage": "attic"})
    assert_survives_disguise(paused_workers(), 700, {"worker": "edge"})
