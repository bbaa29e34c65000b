from tests.support.bodies import condition, deployment, thing
from tests.support.field_bodies import grades
from tests.support.story import Story, assert_survives_disguise, merged, seconds

RULE = "removed-prerequisite"
OLD, NEW = "Edition.mill.example.com/mill/loom-v1", "Edition.mill.example.com/mill/loom-v2"
AGENT = "DaemonSet/mill/agent"
KIND = {"apiVersion": "mill.example.com/v1", "kind": "Edition"}


def edition(name):
    return KIND | {"metadata": {"name": name, "namespace": "mill"}, "spec": {}}


def owned(body, by):
    return merged(body, {"metadata": {"ownerReferences": [KIND | {"name": by}]}})


def agent(by, name="agent"):
    return owned(deployment(f"mill/{name}", kind="DaemonSet"), by)


def installed():
    return Story(edition("loom-v1"), owned(deployment("mill/api"), "loom-v1"), agent("loom-v1"))


def pruned(*meanwhile, successor="loom-v2"):
    story = installed().at(0).apply(edition(successor), owned(deployment("mill/api"), successor), *meanwhile)
    return story.at(100).delete(OLD, AGENT)


def test_what_the_successor_has_not_taken_over_goes_with_the_old_owner():
    [finding] = pruned().findings(until=140)
    assert grades(finding) == (RULE, "warning", "will-not-heal", "inferred")
    assert (finding.objects, seconds(finding.since)) == ((OLD, AGENT, NEW), 100)
    assert pruned(successor="other").findings(until=140)


def test_it_heals_when_the_successor_makes_it_again():
    [finding] = pruned().at(300).apply(agent("loom-v2")).findings(until=400)
    assert (finding.outcome, seconds(finding.until)) == ("healed", 300)
    assert pruned().at(103).apply(agent("loom-v2")).findings(until=400) == []


def test_a_next_revision_that_took_over_nothing():
    story = installed().at(0).apply(edition("loom-v2")).at(5).delete(OLD, AGENT, "Deployment/mill/api")
    assert [each.victims for each in story.findings(until=60)] == [2]


def test_an_owner_that_is_deleted_and_applied_again_loses_its_claim():
    claim = owned(thing("PersistentVolumeClaim/mill/data"), "loom-v1")
    story = Story(edition("loom-v1"), claim).at(0).delete(OLD, "PersistentVolumeClaim/mill/data")
    [finding] = story.at(2).apply(edition("loom-v1")).at(4).apply(claim).findings(until=60)
    assert (finding.severity, "Its data went with it" in finding.remedy) == ("error", True)


def test_an_uninstall_or_a_successor_with_a_workload_of_its_own_is_no_fault():
    assert installed().at(0).delete(OLD, AGENT, "Deployment/mill/api").findings(until=600) == []
    assert pruned(agent("loom-v2", "agent-2")).findings(until=600) == []


def test_nor_is_a_deletion_that_the_owner_had_no_part_in():
    story = installed().at(0).apply(edition("loom-v2"), owned(deployment("mill/api"), "loom-v2"))
    assert story.at(10).delete(AGENT).at(300).delete(OLD).findings(until=600) == []


def test_it_survives_disguise():
    assert_survives_disguise(pruned(), 200, {"loom": "vat", "agent": "probe", "Edition": "Cut"})


def test_numbered_owners_that_come_and_go_are_not_each_others_successors():
    later = installed().at(0).delete(OLD, AGENT).at(100).apply(edition("loom-v2"))
    assert later.findings(until=600) == []
    slow = installed().at(0).apply(edition("loom-v2")).at(20).delete(OLD, AGENT)
    assert slow.at(200).apply(agent("loom-v2", "agent-2")).findings(until=600) == []


def test_nor_is_a_namespace_that_is_deleted_and_made_again():
    story = installed().given(thing("Namespace/mill")).at(0).delete(OLD, AGENT).at(5).delete("Namespace/mill")
    story.at(100).apply(thing("Namespace/mill"), edition("loom-v1"), agent("loom-v1"))
    assert story.findings(until=600) == []


def test_the_collector_can_lag():
    story = installed().at(0).apply(edition("loom-v2")).at(5).delete(OLD).at(125).delete(AGENT)
    assert story.findings(until=300)


def reinstalled(ready=True, reason=""):
    story = installed().at(0).delete(OLD, AGENT)
    return story.at(120).apply(
        edition("loom-v1") | {"status": {"conditions": [condition("Ready", ready, reason=reason)]}}
    )


def test_an_uninstall_and_a_new_install_soon_after_are_no_fault():
    assert reinstalled().at(125).apply(agent("loom-v1")).findings(until=600) == []
    slow = reinstalled(False, "Installing").at(300).apply(agent("loom-v1"))
    assert slow.findings(until=290, rule=RULE) == slow.findings(until=600, rule=RULE) == []


def test_unless_the_new_install_does_not_make_it_again():
    assert reinstalled().findings(until=140) == []
    assert [each.objects for each in reinstalled().findings(until=160)] == [(OLD, AGENT)]


def test_an_owner_that_is_replaced_at_once_has_no_such_excuse():
    story = installed().at(0).delete(OLD, AGENT).at(2).apply(edition("loom-v1")).at(100).apply(agent("loom-v1"))
    assert [(each.severity, each.outcome) for each in story.findings(until=200)] == [("warning", "healed")]
