from tests.support.bodies import cluster_operator, deployment, pod, replica_set, settled_version, thing
from tests.support.story import Story, assert_survives_disguise, seconds

CONFIG, PULL_SECRET = "ConfigMap/shop/settings", "Secret/openshift-config/pull-secret"
SIGN = 'Secret "installation-pull-secrets" is invalid: data[.dockerconfigjson]: Required value'


def pruned():
    story = Story(thing(CONFIG), deployment("shop/api", config="settings"), replica_set("shop/api"))
    story.given(pod("shop/api-5d7f-x", "ReplicaSet/shop/api-5d7f", config="settings"))
    return story.at(0).delete(CONFIG)


def complain(story, at):
    return story.at(at).event(
        "Pod/shop/api-5d7f-x", "FailedMount", 'MountVolume failed: configmap "settings" not found'
    )


def pull_secret_deleted():
    story = Story(settled_version(), thing(PULL_SECRET), *map(cluster_operator, ["machine-config", "image-registry"]))
    story.at(0).delete(PULL_SECRET).at(4).apply(cluster_operator("image-registry", progressing=SIGN))
    story.at(90).apply(cluster_operator("machine-config", down="Cluster not available"))
    return story.at(474).apply(settled_version(failing="Cluster operator machine-config is not available"))


def replaced(story, at):
    """Its pod is made anew, and cannot start."""
    stuck = pod("shop/api-5d7f-x", "ReplicaSet/shop/api-5d7f", config="settings", waiting=("ContainerCreating", ""))
    return complain(story.at(at).delete("Pod/shop/api-5d7f-x").apply(stuck), at + 1)


def test_an_object_that_stays_away_is_a_warning_before_any_pod_fails():
    assert pruned().findings(until=100) == []
    [finding] = pruned().findings(until=130)
    assert (finding.rule, finding.severity, finding.subject) == ("removed-prerequisite", "warning", CONFIG)


def test_it_is_an_error_once_pods_fail_and_heals_when_restored():
    [finding] = replaced(pruned(), 40).at(70).apply(thing(CONFIG)).findings(until=100)
    assert (finding.severity, finding.outcome) == ("error", "healed")
    assert (seconds(finding.since), seconds(finding.until)) == (0, 70)


def test_a_short_absence_that_kept_a_pod_from_starting_is_a_warning():
    [finding] = replaced(pruned(), 2).at(20).apply(thing(CONFIG)).findings(until=100)
    assert (finding.rule, finding.severity, finding.outcome) == ("removed-prerequisite", "warning", "healed")


def test_a_running_pod_whose_volume_cannot_be_refreshed_has_not_failed():
    [finding] = complain(pruned(), 40).findings(until=200)
    assert (finding.severity, finding.summary.rpartition("; ")[2]) == ("warning", "the next pod will not start.")


def test_a_pod_that_started_with_it_shows_that_it_was_deleted():
    story = complain(pruned(), 40)
    for partial in (story.without("ConfigMap"), story.snapshot(300)):
        [finding] = partial.findings(until=300)
        assert (finding.rule, finding.subject, finding.certainty) == ("removed-prerequisite", CONFIG, "inferred")
    assert [each.outcome for each in story.without("ConfigMap").findings(until=3600)] == ["healed"]


def test_an_uninstall_is_quiet():
    story = complain(pruned(), 1).at(3).delete("Deployment/shop/api", "ReplicaSet/shop/api-5d7f", "Pod/shop/api-5d7f-x")
    assert story.findings(until=600) == []


def test_an_object_that_is_made_anew_is_quiet():
    assert complain(pruned(), 1).at(3).apply(thing(CONFIG)).findings(until=600) == []


def test_it_stops_without_the_deletion():
    assert pruned().without("ConfigMap").findings(until=600) == []


def test_the_pull_secret_is_the_root_with_the_delay_to_failing():
    cause, symptom = pull_secret_deleted().findings(until=500)
    assert (cause.subject, cause.severity, cause.certainty) == (PULL_SECRET, "error", "observed")
    assert "Failing 7 min 54 s later" in cause.summary
    assert (symptom.subject, symptom.caused_by) == ("ClusterOperator/machine-config", (cause.id,))
    assert symptom.links[0].certainty == "inferred"


def test_without_the_right_to_list_secrets_it_is_inferred():
    cause, _ = pull_secret_deleted().without("Secret").findings(until=500)
    assert (cause.subject, cause.certainty) == (PULL_SECRET, "inferred")


def test_it_survives_disguise():
    assert_survives_disguise(replaced(pruned(), 40), 100, {"shop": "depot", "settings": "knobs"})
    assert_survives_disguise(pull_secret_deleted(), 500, {"4.1.0": "4.30.2"})


def test_all_victims_of_one_deletion_are_one_finding():
    story = replaced(pruned().given(*(deployment(f"shop/idle{n}", config="settings") for n in range(3))), 40)
    [finding] = story.findings(until=130, rule="removed-prerequisite")
    assert (finding.severity, finding.victims) == ("error", 4)
    assert "while Deployment/shop/api still needed it" in finding.summary
    assert "It also affects 3 more Deployments" in finding.summary


def test_a_pod_of_the_previous_template_still_needs_it():
    story = pruned().at(-1).apply(deployment("shop/api", config="settings-2", updated=0), thing(f"{CONFIG}-2"))
    assert story.findings(until=200) == []
    [finding] = replaced(story, 40).findings(until=100, rule="removed-prerequisite")
    assert (finding.outcome, "let the rollout replace" in finding.remedy) == ("waiting", True)
