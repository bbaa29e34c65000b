from datetime import timedelta

import pytest

from models.settings import Settings
from tests.support.bodies import cluster_version, condition, deployment, pod, replica_set, thing
from tests.support.custom import custom
from tests.support.story import Story, assert_survives_disguise, merged, seconds, stamp

RULE = "late-prerequisite"
REFUSAL = 'Error creating: pods "api-5d7f-" is forbidden: error looking up service account shop/runner: serviceaccount "runner" not found'  # noqa: E501


def late_account(after, *given, back_off=3):
    story = Story(deployment("shop/api"), thing("ServiceAccount/shop/default"), *given)
    story.at(0).apply(deployment("shop/api", account="runner", updated=0), replica_set("shop/api"))
    story.at(0.1).event("ReplicaSet/shop/api-5d7f", "FailedCreate", REFUSAL)
    if after:
        story.at(after).apply(thing("ServiceAccount/shop/runner"))
        story.at(after + back_off).apply(pod("shop/api-5d7f-x", "ReplicaSet/shop/api-5d7f", account="runner"))
        story.apply(deployment("shop/api", account="runner"))
    return story


def late_secret(after, *given):
    story = Story(thing("ServiceAccount/shop/default"), *given)
    story.at(0).apply(deployment("shop/api", secret="tls", ready=0), replica_set("shop/api"))
    story.apply(pod("shop/api-5d7f-x", "ReplicaSet/shop/api-5d7f", waiting=("ContainerCreating", ""), secret="tls"))
    story.at(1).event("Pod/shop/api-5d7f-x", "FailedMount", 'MountVolume.SetUp failed: secret "tls" not found')
    story.at(after).apply(thing("Secret/shop/tls"))
    story.at(after + 2).apply(pod("shop/api-5d7f-x", "ReplicaSet/shop/api-5d7f", secret="tls"))
    return story.apply(deployment("shop/api", secret="tls"))


def test_an_account_that_comes_forty_seconds_late_is_one_healed_warning():
    [finding] = late_account(40).findings(until=100)
    assert (finding.rule, finding.severity, finding.outcome) == ("late-prerequisite", "warning", "healed")
    assert (seconds(finding.since), seconds(finding.until), finding.certainty) == (0, 40, "observed")
    assert finding.objects == ("Deployment/shop/api", "ServiceAccount/shop/runner")
    assert "40 s before" in finding.summary


@pytest.mark.parametrize(("until", "severity"), [(10, "warning"), (301, "error")])
def test_an_account_that_has_not_come_is_absent_not_late(until, severity):
    finding = late_account(None).findings(until)[0]
    assert (finding.severity, finding.outcome, finding.until) == (severity, "waiting", None)
    assert "absent for at least" in finding.summary


def test_it_has_not_healed_until_the_controller_tries_again():
    story = late_account(200, back_off=130)
    [waiting], [healed] = story.findings(until=300, rule=RULE), story.findings(until=400, rule=RULE)
    assert (waiting.outcome, waiting.until, waiting.severity) == ("waiting", None, "warning")
    assert "3 min 20 s before" in waiting.summary
    assert "back-off" in waiting.summary
    assert (healed.ended, seconds(healed.until)) == ("healed", 200)


def account_pod(waiting=None):
    return pod("shop/api-5d7f-x", "ReplicaSet/shop/api-5d7f", waiting=waiting, account="runner")


def pod_created():
    story = late_account(None).at(40).apply(thing("ServiceAccount/shop/runner"))
    return story.at(50).apply(account_pod(("ContainerCreating", "")), deployment("shop/api", account="runner", ready=0))


def test_it_has_not_healed_until_a_pod_runs():
    story = pod_created().at(90).apply(account_pod())
    [starting], [healed] = story.findings(until=80), story.findings(until=95)
    assert (starting.outcome, starting.until) == ("waiting", None)
    assert "do not run yet" in starting.summary
    assert (healed.id, healed.ended, seconds(healed.until)) == (starting.id, "healed", 40)


def test_it_is_over_if_the_pod_then_fails_for_another_reason():
    story = pod_created().at(60).apply(account_pod(("InvalidImageName", "bad tag")))
    found = {each.rule: (each.outcome, each.caused_by) for each in story.findings(until=100)}
    assert found == {RULE: ("healed", ()), "stalled-rollout": ("will-not-heal", ())}
    story = pod_created().at(60).event("Pod/shop/api-5d7f-x", "FailedAttachVolume", "the disk is in use")
    assert [each.outcome for each in story.findings(70, RULE)] == ["healed"]
    assert [each.outcome for each in pod_created().findings(400, RULE)] == ["healed"]


@pytest.mark.parametrize("account_at", [None, 40, 90])
def test_deleting_the_broken_workload_is_no_healing(account_at):
    story = late_account(None).at(60).delete("Deployment/shop/api", "ReplicaSet/shop/api-5d7f")
    if account_at:
        story.at(account_at).apply(thing("ServiceAccount/shop/runner"))
    [finding] = story.findings(until=200)
    assert (finding.ended, seconds(finding.until)) == ("removed", 60)


def stuck(story, name, at, **template):
    """Its pod mounts the Secret, whether or not its template does."""
    story.at(at).apply(deployment(name, ready=0, **template), replica_set(name))
    story.apply(pod(f"{name}-5d7f-x", f"ReplicaSet/{name}-5d7f", waiting=("ContainerCreating", ""), secret="tls"))
    return story.at(at + 1).event(f"Pod/{name}-5d7f-x", "FailedMount", 'SetUp failed: secret "tls" not found')


def test_one_missing_secret_is_one_finding_with_its_victims():
    story = Story(thing("ServiceAccount/shop/default"))
    for number in range(6):
        stuck(story, f"shop/app{number}", number, secret="tls")
    for findings in (story.findings(until=25), story.snapshot(at=25).findings()):
        [root] = [each for each in findings if not each.caused_by]
        assert (root.rule, root.cause, root.victims) == (RULE, "Secret/shop/tls", 6)


def test_a_volume_that_a_webhook_adds_is_a_need_too():
    story = stuck(Story(thing("ServiceAccount/shop/default")), "shop/api", 0)
    [finding] = story.findings(until=60, rule=RULE)
    assert finding.objects == ("Deployment/shop/api", "Secret/shop/tls")
    assert any("template does not" in each.fact for each in finding.evidence)
    assert story.without("Pod").findings(until=60, rule=RULE) == []


def test_a_pod_without_a_workload_is_its_own_victim():
    story = Story().at(0).apply(pod("shop/solo", waiting=("ContainerCreating", ""), secret="tls"))
    [finding] = story.at(1).event("Pod/shop/solo", "FailedMount", 'secret "tls" not found').findings(30, RULE)
    assert finding.objects == ("Pod/shop/solo", "Secret/shop/tls")


def test_a_refusal_of_under_two_seconds_is_ordinary():
    assert late_account(1.5).findings(until=100) == []


def test_an_install_promises_no_order():
    assert late_account(40, cluster_version(source=None, started=-100)).findings(until=100) == []


def test_the_second_in_which_an_install_ends_and_an_update_begins_is_the_updates():
    version = cluster_version(started=0)
    version["status"]["history"][1]["completionTime"] = stamp(0)
    assert [each.rule for each in late_account(40, version).findings(until=100)] == ["late-prerequisite"]


def test_it_stops_without_the_refusal_and_the_account():
    assert late_account(40).without("Event", "ServiceAccount").findings(until=100) == []


def test_without_events_it_is_inferred():
    [finding] = late_account(40).without("Event").findings(until=100)
    assert finding.certainty == "inferred"


def test_no_order_is_observed_across_a_gap():
    [finding] = late_account(40).gap(20, 45).findings(until=100)
    assert finding.certainty == "inferred"


def test_a_late_secret_counts_unless_it_is_made_on_request():
    [finding] = late_secret(60).findings(until=100)
    assert finding.cause == "Secret/shop/tls"
    annotations = {"service.beta.openshift.io/serving-cert-secret-name": "tls"}
    assert late_secret(60, thing("Service/shop/api", metadata={"annotations": annotations})).findings(until=100) == []


@pytest.mark.parametrize(
    ("metadata", "found"),
    [
        ({}, 0),
        ({"managedFields": [{"manager": "cluster-version-operator"}]}, 1),
        (
            {
                "ownerReferences": [
                    {"apiVersion": "config.openshift.io/v1", "kind": "ClusterVersion", "name": "version"}
                ]
            },
            1,
        ),
    ],
)
def test_in_openshifts_namespaces_only_what_the_release_ships_can_be_late(metadata, found):
    story = late_secret(60).at(60).patch("Secret/shop/tls", metadata=metadata).renamed({'"shop"': '"openshift-shop"'})
    assert len(story.findings(until=100)) == found


def test_the_age_of_a_secret_alone_is_no_evidence():
    assert late_secret(60).without("Event").snapshot(100).findings() == []


def test_without_events_a_pod_that_runs_shows_that_its_secret_is_only_out_of_sight():
    story = Story(thing("ServiceAccount/shop/default")).at(0).apply(deployment("shop/api", secret="tls", ready=0))
    story.at(1).apply(replica_set("shop/api"), pod("shop/api-5d7f-x", "ReplicaSet/shop/api-5d7f", secret="tls"))
    assert story.without("Event").findings(until=60) == []


def test_its_threshold_can_be_set():
    patient = Settings({"late-prerequisite": {"warn_after": timedelta(minutes=1)}})
    assert late_account(40).findings(until=100, settings=patient) == []


def test_it_survives_disguise():
    assert_survives_disguise(late_account(40), 100, {"shop": "depot", "runner": "clerk"})


COMPLAINTS = {
    "ServiceAccount": ({"account": "it"}, "FailedCreate", 'pods "api-" is forbidden: serviceaccount "it" not found'),
    "PriorityClass": ({"priorityClassName": "it"}, "FailedCreate", "no PriorityClass with name it was found"),
    "RuntimeClass": ({"runtimeClassName": "it"}, "FailedCreate", 'pod rejected: RuntimeClass "it" not found'),
    "Secret": ({"secret": "it"}, "FailedMount", 'MountVolume.SetUp failed for volume "a" : secret "it" not found'),
    "ConfigMap": (
        {"config": "it"},
        "FailedMount",
        'MountVolume.SetUp failed for volume "a" : configmap "it" not found',
    ),
    "PersistentVolumeClaim": (
        {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "it"}}]},
        "FailedScheduling",
        '0/3 nodes are available: persistentvolumeclaim "it" not found.',
    ),
}


@pytest.mark.parametrize("unseen", [(), ("Event",), ("Pod", "ReplicaSet")])
@pytest.mark.parametrize("need", COMPLAINTS)
@pytest.mark.parametrize("kind", ["Deployment", "DaemonSet", "StatefulSet", "Job"])
def test_any_workload_and_any_need(kind, need, unseen):
    spec, reason, message = COMPLAINTS[need]
    cause = f"{need}/it" if need.endswith("Class") else f"{need}/shop/it"
    story = Story(thing("ServiceAccount/shop/default"))
    story.at(0).apply(deployment("shop/api", kind=kind, ready=0, updated=int(reason != "FailedCreate"), **spec))
    witness = "ReplicaSet/shop/api-5d7f" if kind == "Deployment" else f"{kind}/shop/api"
    if kind == "Deployment":
        story.apply(replica_set("shop/api"))
    owner, name = witness, witness.partition("/")[2] + ("-0" if kind == "StatefulSet" else "-x2x4z")
    if reason != "FailedCreate":
        story.apply(pod(name, owner, waiting=("ContainerCreating", ""), **spec))
        witness = f"Pod/{name}"
    story.at(1).event(witness, reason, message).at(90).apply(thing(cause))
    done = [condition("Complete", True)] if kind == "Job" else []
    story.at(95).apply(pod(name, owner, **spec), deployment("shop/api", kind=kind, conditions=done, **spec))
    story = story.without(*unseen)
    for until, outcome in ((60, "waiting"), (100, "healed")):
        [finding] = story.findings(until)
        assert (finding.rule, finding.objects) == ("late-prerequisite", (f"{kind}/shop/api", cause))
        assert (finding.outcome, seconds(finding.since)) == (outcome, 0)


BUSY = condition("Ready", False, "the cluster is being set up", "Creating")
OWNER = {"apiVersion": "db.example/v1", "kind": "Ledger", "name": "books"}


def operator_at_work(name="books", owns=True, state=BUSY, spec=None):
    story = stuck(Story(thing("ServiceAccount/shop/default")), "shop/api", 0, secret="tls")
    story.at(0).apply(custom(f"Ledger.db.example/shop/{name}", state, spec=spec))
    return story.patch("Deployment/shop/api", metadata={"ownerReferences": [OWNER]}) if owns else story


@pytest.mark.parametrize("story", [operator_at_work(), operator_at_work("tls", owns=False)], ids=["owner", "namesake"])
def test_an_operator_that_is_at_work_has_two_minutes_to_make_a_secret(story):
    assert story.findings(until=110) == []
    assert [each.cause for each in story.findings(until=130, rule=RULE)] == ["Secret/shop/tls"]


def test_nothing_is_left_to_say_once_it_has_made_the_secret():
    story = operator_at_work().at(60).apply(thing("Secret/shop/tls", metadata={"ownerReferences": [OWNER]}))
    story.at(70).apply(pod("shop/api-5d7f-x", "ReplicaSet/shop/api-5d7f", secret="tls"))
    assert story.findings(until=65) == story.findings(until=100) == []


@pytest.mark.parametrize(
    "story",
    [
        operator_at_work(owns=False),
        operator_at_work(spec={"tlsSecretRef": {"name": "tls"}}),
        operator_at_work(state=merged(BUSY, {"message": 'secret "tls" not found'})),
        operator_at_work().at(20).apply(custom("Ledger.db.example/shop/books", condition("Ready", True))),
    ],
    ids=["it is unrelated", "its spec names the Secret", "it waits for the Secret too", "it has finished"],
)
def test_an_operator_that_will_not_make_the_secret_is_no_excuse(story):
    assert [each.cause for each in story.findings(until=25, rule=RULE)] == ["Secret/shop/tls"]
