import pytest

from tests.support.bodies import thing
from tests.support.story import assert_survives_disguise, merged
from tests.support.stuck_pods import OTHER_NAMES, POD, new_pod, only_finding, pending, rolled_out_with, worker

CLAIM = "PersistentVolumeClaim/shop/data"
UNBOUND = "pod has unbound immediate PersistentVolumeClaims"
VOLUMES = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]


def claim(phase="Pending", **spec):
    usual = {"storageClassName": "", "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "2Gi"}}}
    return thing(CLAIM, spec=usual | spec, status={"phase": phase})


def volume(name="disk", phase="Available", **spec):
    usual = {"accessModes": ["ReadWriteOnce"], "capacity": {"storage": "2Gi"}}
    return thing(f"PersistentVolume/{name}", spec=usual | spec, status={"phase": phase})


def waiting_for(*given, message=UNBOUND):
    return rolled_out_with(pending(message, volumes=VOLUMES), worker("node-a"), *given)


@pytest.mark.parametrize(
    ("wants", "has", "said"),
    [
        ({}, {"capacity": {"storage": "2G"}}, "capacity of only 2G, and the claim asks for 2Gi"),
        ({"accessModes": ["ReadWriteMany"]}, {}, "access mode ReadWriteOnce, and the claim asks for ReadWriteMany"),
        ({"selector": {"matchLabels": {"tier": "gold"}}}, {}, "the claim's selector tier=gold"),
        ({}, {"storageClassName": "slow"}, 'has the storage class "slow", not ""'),
        ({"volumeMode": "Block"}, {}, "volume mode Filesystem, not Block"),
        ({}, {"phase": "Bound", "claimRef": {"namespace": "hr", "name": "files"}}, "another claim, hr/files"),
        ({}, {"phase": "Released", "claimRef": {"namespace": "shop", "name": "data"}}, "the deleted claim shop/data"),
        ({"volumeName": "other"}, {}, "the volume other, which does not exist"),
    ],
)
def test_why_no_volume_binds_the_claim(wants, has, said):
    unrelated = volume("archive", "Bound", storageClassName="tape", claimRef={"namespace": "hr", "name": "old"})
    story = waiting_for(claim(**wants), volume(**has), unrelated)
    [finding] = story.findings(25, "stalled-rollout")
    assert (said in finding.summary, CLAIM in finding.objects, finding.outcome) == (True, True, "will-not-heal")
    assert story.without("PersistentVolume").findings(until=100) == []
    assert_survives_disguise(story, 30, OTHER_NAMES)


def test_the_class_does_not_exist():
    story = waiting_for(claim(storageClassName="fsat"), thing("StorageClass/fast"))
    assert "class fsat, which does not exist (the cluster has fast)" in story.findings(25, "stalled-rollout")[0].summary


@pytest.mark.parametrize("message", [UNBOUND, ""], ids=["bound at once", "bound once a node is chosen"])
def test_a_provisioner_gets_minutes_and_the_scheduler_is_not_blamed(message):
    story = waiting_for(
        claim(storageClassName="fast"), thing("StorageClass/fast", provisioner="csi.x"), message=message
    )
    story.event(CLAIM, "ExternalProvisioning", "Waiting for a volume to be created", "Normal")
    assert story.findings(until=280) == []
    assert "the provisioner csi.x has not made a volume" in only_finding(story, 310).summary


def test_a_provisioner_that_keeps_refusing():
    story = waiting_for(claim(storageClassName="fast"), thing("StorageClass/fast", provisioner="csi.x"))
    for at in (1, 3, 7):
        story.at(at).event(CLAIM, "ProvisioningFailed", "rpc error: code = InvalidArgument desc = no such disk type")
    assert only_finding(story).summary.endswith("no such disk type.")


def test_a_claim_that_waits_for_its_pod_is_not_why_the_pod_waits():
    story = waiting_for(claim(storageClassName="late"), thing("StorageClass/late"), message="1 Insufficient memory")
    assert "requests memory" in only_finding(story).summary


def test_the_volume_is_in_a_zone_without_nodes():
    terms = [{"matchExpressions": [{"key": "zone", "operator": "In", "values": ["north"]}]}]
    zonal = volume(phase="Bound", nodeAffinity={"required": {"nodeSelectorTerms": terms}})
    story = waiting_for(claim("Bound", volumeName="disk"), zonal, message="1 node(s) had volume node affinity conflict")
    assert "PersistentVolume/disk's node affinity zone=north" in only_finding(story).summary


@pytest.mark.parametrize(
    ("reason", "error", "after"),
    [
        ("FailedMount", "hostPath type check failed: /srv is not a directory", 25),
        ("FailedAttachVolume", "Multi-Attach error: Volume is already exclusively attached to one node", 310),
    ],
)
def test_a_volume_does_not_attach_or_mount(reason, error, after):
    story = rolled_out_with(new_pod(waiting=("ContainerCreating", ""))).at(2).event(POD, reason, error)
    story.at(12).event(POD, "FailedMount", "Unable to attach or mount volumes: timed out waiting for the condition")
    assert story.findings(until=after - 15) == []
    assert error in only_finding(story, after).summary


def test_a_full_quota_is_why_the_claim_does_not_exist():
    quota = thing("ResourceQuota/shop/disks", spec={"hard": {"requests.storage": "5Gi"}})
    story = waiting_for(
        merged(quota, {"status": {"used": {"requests.storage": "5Gi"}}}),
        message='persistentvolumeclaim "data" not found',
    )
    assert "ResourceQuota/shop/disks leaves no room for it: 5Gi of 5Gi" in story.findings(until=25)[0].summary


def test_an_absent_class_is_among_the_objects():
    story = rolled_out_with(pending(UNBOUND, volumes=VOLUMES), worker("node-a"), claim(storageClassName="fast"))
    assert "StorageClass/fast" in only_finding(story).objects


def test_an_absent_volume_is_named_without_events():
    story = rolled_out_with(new_pod(waiting=("ContainerCreating", ""), secret="ca")).without("Event")
    assert "it mounts Secret/shop/ca, which does not exist" in only_finding(story, 400).summary
