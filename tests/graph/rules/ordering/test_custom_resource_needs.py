"""Late and removed, where neither end of the edge is a kind that rolltrace knows."""

import pytest

from models.facts import Listed
from tests.support.bodies import condition, deployment, pod, thing
from tests.support.field_bodies import definition, grades
from tests.support.story import Story, assert_survives_disguise, moment, seconds
from tests.support.stuck_pods import POD, new_pod, rolled_out_with

LOOM, DYE, SECRET = "Loom.mill.example.com/mill/big", "Dye.mill.example.com/mill/red", "Secret/mill/login"
LATE, REMOVED = "late-prerequisite", "removed-prerequisite"
NEEDS = {
    "secretRef": (SECRET, {"secretRef": {"name": "login"}}, 'cannot connect: secrets "login" not found'),
    "a field of no convention": (SECRET, {"existing": "login"}, 'cannot connect: Secret "login" not found'),
    "a custom kind": (DYE, {"dyeRef": {"name": "red"}}, "waiting for the dye"),
    "dependsOn": ("Loom.mill.example.com/mill/small", {"dependsOn": [{"name": "small"}]}, "waiting for a dependency"),
}


def custom(name, spec=None, trouble=""):
    kind, namespace, last = name.split("/")
    if "." not in kind:
        return thing(name)
    said = condition("Ready", not trouble, trouble, "ReconcileError" if trouble else "Done")
    head = {"apiVersion": "mill.example.com/v1", "kind": kind.partition(".")[0]}
    return head | {
        "metadata": {"name": last, "namespace": namespace},
        "spec": spec or {},
        "status": {"conditions": [said]},
    }


def mill(*given):
    story = Story(definition("Loom", "mill.example.com"), definition("Dye", "mill.example.com"), *given)
    return story.add_facts(*(Listed(moment(-10), name.partition("/")[0]) for name in (LOOM, DYE)))


def applied_first(need, spec, trouble):
    story = mill().at(0).apply(custom(LOOM, spec, trouble))
    return story.at(60).apply(custom(need)).at(62).apply(custom(LOOM, spec))


@pytest.mark.parametrize(("need", "spec", "trouble"), NEEDS.values(), ids=NEEDS)
def test_a_resource_that_is_applied_before_what_it_needs(need, spec, trouble):
    story = applied_first(need, spec, trouble)
    assert story.findings(until=10, rule=LATE) == []
    [waiting], [healed] = story.findings(until=25, rule=LATE), story.findings(until=100, rule=LATE)
    assert (waiting.objects, waiting.outcome) == ((LOOM, need), "waiting")
    assert (healed.outcome, seconds(healed.since), seconds(healed.until)) == ("healed", 0, 60)
    assert_survives_disguise(story, 100, {"big": "wide", "login": "entry"})


@pytest.mark.parametrize(("need", "spec", "trouble"), NEEDS.values(), ids=NEEDS)
def test_what_a_resource_needs_is_deleted(need, spec, trouble):
    story = mill(custom(need), custom(LOOM, spec)).at(0).delete(need).at(10).apply(custom(LOOM, spec, trouble))
    [finding] = [each for each in story.findings(until=60) if not each.caused_by]
    assert grades(finding) == (REMOVED, "error", "will-not-heal", "observed")
    assert finding.objects == (need, LOOM)


def test_a_resource_that_stays_ready_may_do_without():
    need, spec, _ = NEEDS["secretRef"]
    assert mill(custom(need), custom(LOOM, spec)).at(0).delete(need).findings(until=600) == []
    assert mill().at(0).apply(custom(LOOM, spec)).findings(until=600) == []


def test_a_secret_that_a_failed_resource_would_have_written_is_not_its_cause():
    story = mill().at(0).apply(custom(LOOM, {"writeToSecretRef": {"name": "login"}}, "the quota is used up"))
    assert story.findings(until=600, rule=LATE) == []


def test_a_message_alone_does_not_show_an_absence():
    assert applied_first(*NEEDS["a field of no convention"]).without("Secret").findings(until=50, rule=LATE) == []


def test_the_reference_tells_the_namespace_that_the_message_leaves_out():
    story = (
        mill().at(0).apply(custom(LOOM, {"secretRef": {"name": "login", "namespace": "vault"}}, NEEDS["secretRef"][2]))
    )
    assert [each.cause for each in story.findings(until=60, rule=LATE)] == ["Secret/vault/login"]


def test_a_certificate_whose_issuer_is_absent_is_the_root_of_the_pods_that_lack_its_secret():
    issuing = condition("Ready", False, "Issuing certificate as Secret does not exist", "DoesNotExist")
    spec = {"secretName": "tls", "issuerRef": {"name": "acme", "kind": "ClusterIssuer", "group": "cert-manager.io"}}
    story = Story(definition("ClusterIssuer", "cert-manager.io", scope="Cluster"), thing("ServiceAccount/shop/default"))
    story.add_facts(Listed(moment(-10), "ClusterIssuer.cert-manager.io"))
    story.at(0).apply(thing("Certificate.cert-manager.io/shop/tls", spec=spec, status={"conditions": [issuing]}))
    story.apply(pod("shop/web", waiting=("ContainerCreating", ""), secret="tls"))
    story.at(1).event("Pod/shop/web", "FailedMount", 'secret "tls" not found')
    root, *symptoms = story.findings(until=400)
    assert (root.rule, root.cause) == (LATE, "ClusterIssuer.cert-manager.io/acme")
    assert symptoms
    assert all(each.caused_by for each in symptoms)


def test_after_a_slow_certificate_the_advice_is_to_apply_it_earlier_and_not_its_secret():
    story = Story(thing("ServiceAccount/shop/default"))
    story.at(0).apply(thing("Certificate.cert-manager.io/shop/tls", spec={"secretName": "tls"}))
    story.apply(pod("shop/web", waiting=("ContainerCreating", ""), secret="tls"))
    story.at(1).event("Pod/shop/web", "FailedMount", 'secret "tls" not found')
    story.at(330).apply(thing("Secret/shop/tls")).at(335).apply(pod("shop/web", secret="tls"))
    assert story.findings(until=400)[0].remedy.startswith("Apply Certificate.cert-manager.io/shop/tls, which makes")


def test_a_pod_can_wait_for_a_custom_resource_that_its_volume_driver_looks_up():
    need = "Keyring.mill.example.com/shop/main"
    story = rolled_out_with(new_pod(waiting=("ContainerCreating", "")), custom("Keyring.mill.example.com/shop/other"))
    story.add_facts(Listed(moment(-10), "Keyring.mill.example.com"))
    story.at(1).event(POD, "FailedMount", 'MountVolume.SetUp failed: Keyring.mill.example.com "main" not found')
    story.at(200).apply(custom(need)).at(230).apply(new_pod(), deployment("shop/api"))
    [finding] = story.findings(900)
    assert (finding.rule, finding.cause, finding.outcome) == ("late-prerequisite", need, "healed")


def test_a_resource_that_is_deleted_just_after_its_secret_has_lost_nothing():
    spec = {"secretName": "login"}
    for deleted, found in ((20, 0), (200, 1)):
        story = Story(thing(SECRET), custom(LOOM, spec)).at(0).delete(SECRET)
        story.at(1).apply(custom(LOOM, spec, 'Secret "login" not found')).at(deleted).delete(LOOM)
        assert len(story.findings(600, REMOVED)) == found


def lacking_its_login(trouble='Secret "login" not found'):
    return Story().at(0).apply(custom(LOOM, {"secretName": "login"}, trouble))


def test_what_a_resource_makes_itself_is_not_late():
    writer = {"manager": "weaver", "time": "2025-03-04T10:00:45Z"}
    owner = {"apiVersion": "mill.example.com/v1", "kind": "Loom", "name": "big"}
    for metadata, found in (({"ownerReferences": [owner]}, 0), ({"managedFields": [writer]}, 0), ({}, 1)):
        story = lacking_its_login().patch(LOOM, metadata={"managedFields": [writer | {"subresource": "status"}]})
        story.at(45).apply(thing(SECRET, metadata=metadata))
        story.at(46).patch(LOOM, status={"conditions": [condition("Ready", True)]})
        assert len(story.findings(600)) == found
    assert lacking_its_login('Secret "login" not found, generating one').findings(60, LATE) == []


def test_nor_is_what_it_becomes_ready_without():
    assert lacking_its_login().findings(40, LATE)
    assert lacking_its_login().at(50).apply(custom(LOOM, {"secretName": "login"})).findings(600) == []
