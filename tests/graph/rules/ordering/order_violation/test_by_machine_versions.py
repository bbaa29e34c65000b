import pytest

from tests.support.story import Story, assert_survives_disguise, seconds

RULE = "order-violation"
API, PLANES = "cluster.x-k8s.io", "controlplane.cluster.x-k8s.io"
WORKERS = f"MachineDeployment.{API}/sites/web"


def resource(kind, name, group=API, owner=None, **parts):
    metadata = {"name": name, "namespace": "sites", "labels": {f"{API}/cluster-name": "heron"}}
    if owner:
        metadata["ownerReferences"] = [{"apiVersion": f"{API}/v1beta2", "kind": owner[0], "name": owner[1]}]
    return {"apiVersion": f"{group}/v1beta2", "kind": kind, "metadata": metadata, **parts}


def workers(version, kind="MachineDeployment"):
    return resource(kind, "web", spec={"template": {"spec": {"version": version}}})


def plane(wanted, running, kind="KubeadmControlPlane"):
    return resource(kind, "cp", PLANES, spec={"version": wanted}, status={"version": running})


def machine(version):
    owner = resource(
        "MachineSet", "web-x", owner=("MachineDeployment", "web"), spec={"template": {"spec": {"version": version}}}
    )
    return owner, resource("Machine", "web-x-1", owner=("MachineSet", "web-x"), spec={"version": version})


def settled(plane_kind="KubeadmControlPlane", kind="MachineDeployment"):
    cluster = resource(
        "Cluster", "heron", spec={"controlPlaneRef": {"apiGroup": PLANES, "kind": plane_kind, "name": "cp"}}
    )
    return Story(cluster, plane("v1.31.4", "v1.31.4", plane_kind), workers("v1.31.4", kind))


def raised():
    return settled().at(0).apply(workers("v1.32.0")).at(5).apply(*machine("v1.32.0"))


def test_workers_ahead_of_their_control_plane_are_one_finding_that_heals_when_it_has_caught_up():
    story = raised().at(600).apply(plane("v1.32.0", "v1.31.4")).at(900).apply(plane("v1.32.0", "v1.32.0"))
    [finding] = story.findings(until=1000, rule=RULE)
    assert finding.objects == (WORKERS, f"KubeadmControlPlane.{PLANES}/sites/cp", f"Machine.{API}/sites/web-x-1")
    assert (finding.outcome, seconds(finding.since), seconds(finding.until)) == ("healed", 0, 900)


@pytest.mark.parametrize("kinds", [("TalosControlPlane", "MachineSet"), ("AWSManagedControlPlane", "MachinePool")])
def test_any_providers_kinds_will_do_in_a_snapshot_too(kinds):
    story = settled(*kinds).at(0).apply(workers("1.32", kinds[1]))
    for each in (story.findings(until=60, rule=RULE), story.snapshot(at=60).findings(rule=RULE)):
        assert [finding.subject for finding in each] == [f"{kinds[1]}.{API}/sites/web"]


def test_raising_both_at_once_is_a_fault_only_if_a_machine_does_not_wait():
    story = settled().at(0).apply(workers("v1.32.0"), plane("v1.32.0", "v1.31.4"))
    assert story.findings(until=300, rule=RULE) == []
    assert len(story.at(300).apply(*machine("v1.32.0")).findings(until=330, rule=RULE)) == 1


def test_a_newer_patch_is_allowed_and_four_minors_behind_is_not():
    assert settled().at(0).apply(workers("v1.31.9")).findings(until=60, rule=RULE) == []
    [finding] = settled().at(0).apply(plane("v1.35.0", "v1.35.0")).findings(until=60, rule=RULE)
    assert "too far behind" in finding.summary


def test_it_stops_without_the_control_plane():
    assert raised().without(f"KubeadmControlPlane.{PLANES}").findings(until=60, rule=RULE) == []


def test_it_survives_disguise():
    assert_survives_disguise(raised(), 60, {"heron": "ibis", "Kubeadm": "K0s"})
