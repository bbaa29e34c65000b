"""Faults that Helm, Flux and people bring about, and their look-alikes, with every rule at work."""

import pytest

from tests.support.bodies import condition, deployment, pod, replica_set, thing
from tests.support.manifests import order
from tests.support.story import Story, assert_survives_disguise, merged, seconds, stamp

ACCOUNT = thing("ServiceAccount/shop/default")


def hook_job(**status):
    job = merged(deployment("shop/migrate", kind="Job", account="runner"), {"status": None})
    return merged(job, {"metadata": {"annotations": {"helm.sh/hook": "pre-upgrade"}}, "status": status})


def test_a_helm_hook_that_needs_an_account_which_the_chart_makes_later():
    story = Story().at(0).apply(hook_job())
    refusal = 'Error creating: pods "migrate-" is forbidden: error looking up service account shop/runner: '
    for at in range(0, 1800, 60):
        story.at(at).event("Job/shop/migrate", "FailedCreate", refusal + 'serviceaccount "runner" not found')
    [finding] = story.findings(until=1800)
    assert (finding.rule, finding.severity, finding.until) == ("late-prerequisite", "error", None)
    assert finding.objects == ("Job/shop/migrate", "ServiceAccount/shop/runner")
    assert_survives_disguise(story, 1800, {"runner": "walker", "migrate": "seed"})


def pruned_mid_rollout():
    def old_pod(**state):
        return pod("shop/api-5d7f-x", "ReplicaSet/shop/api-5d7f", config="settings-h1", **state)

    story = Story(ACCOUNT, thing("ConfigMap/shop/settings-h1"), deployment("shop/api", config="settings-h1"))
    story.given(replica_set("shop/api"), old_pod())
    story.at(0).apply(thing("ConfigMap/shop/settings-h2"), deployment("shop/api", config="settings-h2", updated=0))
    story.at(1).delete("ConfigMap/shop/settings-h1")
    return story.at(40).apply(
        old_pod(crashed_at=39, waiting=("CreateContainerConfigError", 'configmap "settings-h1" not found'))
    )


def test_a_configmap_that_is_pruned_while_the_old_pods_still_need_it():
    root, *symptoms = pruned_mid_rollout().findings(until=100)
    assert (root.rule, root.outcome, seconds(root.since)) == ("removed-prerequisite", "waiting", 1)
    assert root.objects == ("ConfigMap/shop/settings-h1", "Deployment/shop/api")
    assert all(each.caused_by == (root.id,) for each in symptoms)


def test_a_snapshot_shows_that_the_old_pod_once_had_it():
    root, *symptoms = pruned_mid_rollout().snapshot(at=400).findings()
    assert (root.rule, root.certainty, root.subject) == (
        "removed-prerequisite",
        "inferred",
        "ConfigMap/shop/settings-h1",
    )
    assert all(each.caused_by == (root.id,) for each in symptoms)


def test_without_configmaps_it_lasts_for_as_long_as_the_pod_says_so():
    [finding] = pruned_mid_rollout().without("ConfigMap").findings(until=7200, rule="removed-prerequisite")
    assert finding.until is None


def test_that_heals_when_the_rollout_completes():
    story = pruned_mid_rollout().at(120).delete("Pod/shop/api-5d7f-x")
    assert {each.outcome for each in story.apply(deployment("shop/api", config="settings-h2")).findings(200)} == {
        "healed"
    }


def test_a_kubelet_that_warns_about_a_job_which_ran_well():
    job = deployment("shop/report", kind="Job", config="settings")
    its_pod = pod("shop/report-x", "Job/shop/report", config="settings")
    story = Story(ACCOUNT, thing("ConfigMap/shop/settings")).at(0).apply(job, its_pod)
    story.at(20).apply(merged(its_pod, {"status": {"phase": "Succeeded", "conditions": [condition("Ready", False)]}}))
    story.apply(merged(job, {"status": {"conditions": [condition("Complete", True)]}}))
    noise = 'MountVolume.SetUp failed for volume "config" : object "shop"/"settings" not registered'
    story.at(21).event("Pod/shop/report-x", "FailedMount", noise)
    assert story.report(until=3600).findings == ()


def edited_by_hand(editor):
    def edited(**times):
        managers = [{"manager": name, "time": stamp(at)} for name, at in times.items()]
        return merged(deployment("shop/api", secret="typo", ready=0), {"metadata": {"managedFields": managers}})

    error = ("CreateContainerConfigError", 'secret "typo" not found')
    story = Story(ACCOUNT, deployment("shop/api")).at(0).apply(edited(helm=-9000, **{editor: 0}))
    story.at(2).apply(replica_set("shop/api"))
    story.apply(pod("shop/api-5d7f-x", "ReplicaSet/shop/api-5d7f", secret="typo", waiting=error))
    return story.at(200).apply(edited(helm=200, **{editor: 0}))  # the next apply leaves the addition alone


@pytest.mark.parametrize("editor", ["kubectl-edit", "oc", "Mozilla"])
def test_an_edit_by_hand_that_names_a_secret_which_never_was_is_a_stall_and_no_race(editor):
    for story in (edited_by_hand(editor), edited_by_hand(editor).snapshot(900)):
        [finding] = story.findings(until=900)
        assert (finding.rule, finding.race) == ("stalled-rollout", None)
        assert any(editor in each.fact for each in finding.evidence)


@pytest.mark.parametrize(("secret", "root"), [(None, "stalled-rollout"), ("typo", "late-prerequisite")])
def test_whoever_wrote_it_the_release_shows_whether_the_name_is_an_addition(secret, root):
    release = order({"0000_50_shop_api.yaml": [deployment("shop/api", secret=secret)]})
    assert edited_by_hand("a-script").findings(until=900, release=release)[0].rule == root
