from models.facts import LogFound
from models.refs import Ref
from tests.support.bodies import cluster_operator, cluster_version, deployment, pod, replica_set, settled_version, thing
from tests.support.field_bodies import binding, grades
from tests.support.story import Story, assert_survives_disguise, moment, seconds

RULE = "late-prerequisite"
NAME = "openshift-looms/looms-operator"
ACCOUNT = "openshift-looms/weaver"
UPDATING = cluster_version("4.1.0", "4.0.0", started=-60)


def its_pod(**state):
    return pod(f"{NAME}-5d7f-x", f"ReplicaSet/{NAME}-5d7f", account="weaver", **state)


def crashing(*given):
    story = Story(thing(f"ServiceAccount/{ACCOUNT}"), thing("ClusterRole/manager"), *given)
    story.at(0).apply(
        deployment(NAME, account="weaver", ready=0, release="4.1.0"), replica_set(NAME), its_pod(ready=False)
    )
    return story.at(20).apply(its_pod(crashed_at=20, restarts=2))


def cured():
    story = crashing().at(90).apply(binding("weaver", ACCOUNT))
    return story.at(130).apply(its_pod(restarts=3), deployment(NAME, account="weaver", release="4.1.0"))


def test_a_new_operator_without_a_binding_is_the_root_of_its_crashes():
    root, *symptoms = crashing(UPDATING, cluster_operator("looms")).findings(until=900)
    assert grades(root) == (RULE, "error", "waiting", "inferred")
    assert root.cause == f"ServiceAccount/{ACCOUNT}"
    assert all(each.caused_by for each in symptoms)


def test_any_other_workload_may_need_no_rights_until_a_binding_is_seen_to_cure_it():
    assert crashing().findings(until=900, rule=RULE) == []
    [finding] = cured().findings(until=200, rule=RULE)
    assert (finding.outcome, seconds(finding.since), seconds(finding.until)) == ("healed", 0, 90)
    assert "ClusterRoleBinding/weaver" in finding.objects


def test_an_operator_that_ran_without_a_binding_crashes_for_another_reason():
    story = Story(settled_version(), cluster_operator("looms"), thing(f"ServiceAccount/{ACCOUNT}"), replica_set(NAME))
    story.given(deployment(NAME, account="weaver", release="4.1.0"), its_pod())
    story.at(0).apply(cluster_version()).at(20).apply(its_pod(crashed_at=20, restarts=2))
    assert [each.rule for each in story.findings(until=900)] == ["stalled-rollout"]


def test_an_operator_of_olm_has_all_the_bindings_that_it_asked_for():
    story = crashing(UPDATING).at(30)
    story.apply(deployment(NAME, account="weaver", ready=0, owner="ClusterServiceVersion/openshift-looms/looms.v1"))
    assert story.findings(until=900, rule=RULE) == []


def test_a_log_that_shows_the_denial_is_enough():
    denial = r"pods is forbidden: User \"system:serviceaccount:openshift-looms:weaver\" cannot list resource"
    log = LogFound(moment(20), Ref("Pod", *f"{NAME}-5d7f-x".split("/")), "app", "a/b.log", (denial,))
    assert [each.outcome for each in crashing().add_facts(log).findings(until=100, rule=RULE)] == ["waiting"]


def test_a_binding_that_does_not_help_withdraws_it():
    story = crashing(UPDATING, cluster_operator("looms")).at(90).apply(binding("weaver", ACCOUNT))
    assert story.findings(until=900, rule=RULE) == []


def test_it_stops_without_the_bindings():
    assert cured().without("ClusterRoleBinding").findings(until=200, rule=RULE) == []


def test_a_bound_role_that_lacks_a_verb_is_not_late():
    role = thing("ClusterRole/manager", rules=[{"apiGroups": [""], "resources": ["pods"], "verbs": ["get"]}])
    story = crashing(UPDATING, cluster_operator("looms"), role, binding("weaver", ACCOUNT))
    story.at(30).event(f"Deployment/{NAME}", "ReconcileFailed", 'forbidden: cannot deletecollection resource "pods"')
    assert {each.rule for each in story.findings(until=900)} == {"stalled-rollout"}


def test_it_survives_disguise():
    assert_survives_disguise(cured(), 200, {"weaver": "potter", "looms": "kilns"})


def test_a_binding_to_a_role_that_comes_late_is_no_binding():
    story = crashing(binding("weaver", ACCOUNT, role="late")).at(90).apply(thing("ClusterRole/late"))
    story.at(130).apply(its_pod(restarts=3))
    [waiting], [healed] = story.findings(until=60, rule=RULE), story.findings(until=200, rule=RULE)
    assert "ClusterRole/late, which does not exist" in waiting.summary
    assert (healed.outcome, seconds(healed.until)) == ("healed", 90)


def test_the_pod_that_crashed_may_be_deleted_to_cut_its_back_off_short():
    story = crashing().at(90).apply(binding("weaver", ACCOUNT)).at(100).delete(f"Pod/{NAME}-5d7f-x")
    story.at(102).apply(pod(f"{NAME}-5d7f-y", f"ReplicaSet/{NAME}-5d7f", account="weaver"))
    assert [(each.outcome, seconds(each.until)) for each in story.findings(200, RULE)] == [("healed", 90)]


def test_a_binding_that_comes_long_after_the_pod_recovered_cured_nothing():
    story = crashing(UPDATING, cluster_operator("looms")).at(60).apply(its_pod(restarts=3))
    assert story.findings(until=300, rule=RULE)
    assert story.findings(until=500, rule=RULE) == []
    assert story.at(600).apply(binding("weaver", ACCOUNT)).findings(until=700, rule=RULE) == []


def rolled_again(story, **state):
    story.at(60).apply(deployment(NAME, account="weaver", image="app:2", release="4.1.0"), replica_set(NAME, "9c4b"))
    story.apply(pod(f"{NAME}-9c4b-y", f"ReplicaSet/{NAME}-9c4b", account="weaver", **state))
    return story.at(65).delete(f"Pod/{NAME}-5d7f-x")


def test_crashes_that_a_new_image_has_cured_were_not_for_lack_of_a_binding():
    assert rolled_again(crashing(UPDATING, cluster_operator("looms"))).findings(until=100, rule=RULE) == []
    assert rolled_again(crashing()).at(120).apply(binding("weaver", ACCOUNT)).findings(until=900, rule=RULE) == []


def test_a_binding_still_cures_the_pod_of_a_rollout_that_did_not_help():
    story = rolled_again(crashing(), crashed_at=60, restarts=1).at(120).apply(binding("weaver", ACCOUNT))
    story.at(150).apply(pod(f"{NAME}-9c4b-y", f"ReplicaSet/{NAME}-9c4b", account="weaver", restarts=2))
    assert [seconds(each.until) for each in story.findings(until=900, rule=RULE)] == [120]
