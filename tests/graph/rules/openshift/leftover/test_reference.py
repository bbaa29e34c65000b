from tests.support.bodies import deployment, pod, replica_set, thing
from tests.support.field_bodies import grades
from tests.support.manifests import TOMBSTONE, document, order
from tests.support.story import Story, assert_survives_disguise

CONFIG = "ConfigMap/cranes/old-ca"
STUCK = {"waiting": ("ContainerCreating", ""), "config": "old-ca", "image": "app:2"}


def release(**spec):
    files = {
        "0000_50_hoist_01-ca.yaml": [document(CONFIG, TOMBSTONE)],
        "0000_50_hoist_02-deployment.yaml": [deployment("cranes/hoist", image="app:2", **spec)],
    }
    return order(files)


def born_long_ago():
    story = Story(thing(CONFIG), thing("ServiceAccount/cranes/default"), deployment("cranes/hoist", config="old-ca"))
    story.at(0).delete(CONFIG)
    story.at(5).apply(deployment("cranes/hoist", config="old-ca", image="app:2", ready=0), replica_set("cranes/hoist"))
    story.apply(pod("cranes/hoist-5d7f-x", "ReplicaSet/cranes/hoist-5d7f", **STUCK))
    return story.at(6).event("Pod/cranes/hoist-5d7f-x", "FailedMount", 'configmap "old-ca" not found')


def roots(findings):
    return [each.rule for each in findings if not each.caused_by]


def test_the_release_shows_that_the_volume_is_the_leftover():
    findings = born_long_ago().findings(until=600, release=release())
    assert grades(findings[0]) == ("leftover", "error", "will-not-heal", "observed")
    assert findings[0].objects == ("Deployment/cranes/hoist", CONFIG)
    assert roots(findings) == ["leftover"]


def test_a_snapshot_shows_it_too():
    assert roots(born_long_ago().snapshot(at=600).findings(release=release())) == ["leftover"]


def test_without_the_release_or_if_it_has_the_volume_the_deletion_is_the_fault():
    assert roots(born_long_ago().findings(until=600)) == ["removed-prerequisite"]
    assert roots(born_long_ago().findings(until=600, release=release(config="old-ca"))) == ["removed-prerequisite"]


def test_it_survives_noise_and_late_arrival():
    assert_survives_disguise(born_long_ago(), 600, {"5d7f": "9c4b"}, release=release())
