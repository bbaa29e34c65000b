from tests.support.bodies import deployment, pod, replica_set, thing
from tests.support.story import Story, assert_survives_disguise, seconds

ROOT = ("CreateContainerConfigError", "container has runAsNonRoot and image will run as root")


def labelled(level="1", waiting=ROOT):
    story = Story(thing("Namespace/vault", labels={"openshift.io/run-level": level}), deployment("vault/keeper"))
    story.at(0).apply(deployment("vault/keeper", image="app:2", ready=0), replica_set("vault/keeper"))
    return story.at(5).apply(pod("vault/keeper-5d7f-x", "ReplicaSet/vault/keeper-5d7f", waiting=waiting))


def test_the_label_is_the_root_at_the_first_error():
    cause, symptom = labelled().findings(until=8)
    assert (cause.rule, cause.subject, seconds(cause.since)) == ("leftover", "Namespace/vault", 5)
    assert (cause.outcome, cause.certainty) == ("will-not-heal", "inferred")
    assert (symptom.rule, symptom.caused_by) == ("stalled-rollout", (cause.id,))


def test_the_label_alone_is_no_fault():
    assert labelled(waiting=None).findings(until=600, rule="leftover") == []


def test_it_stops_without_the_label():
    for story in (labelled(level=""), labelled().without("Namespace")):
        assert [each.rule for each in story.findings(until=8)] == ["stalled-rollout"]


def test_it_survives_disguise():
    assert_survives_disguise(labelled(), 60, {"vault": "depot", "keeper": "crane"})
