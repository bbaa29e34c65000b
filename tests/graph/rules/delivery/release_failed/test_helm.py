import pytest

from tests.support.bodies import pod, replica_set
from tests.support.delivery import annotated, failed_pod, helm_hook, of_helm, record, revision, web
from tests.support.story import Story, assert_survives_disguise, merged, seconds

HOOK = "Job/shop/migrate"


def upgrading():
    return Story(revision(1, "deployed"), of_helm(web())).at(0).apply(revision(2, "pending-upgrade"))


def deployed(story, at, version, status="pending-upgrade"):
    story.at(at).apply(revision(version, status))
    return story.at(at + 5).apply(revision(1, "superseded"), revision(version, "deployed"))


def hook_fails(release="store"):
    story = upgrading().at(1).apply(helm_hook(release=release))
    story.at(9).apply(failed_pod("migrate-x7k2p", HOOK, "no such table: carts"))
    return story.at(10).apply(helm_hook(result="Failed", release=release), revision(2, "failed"))


def crashes():
    story = upgrading().at(1).apply(of_helm(web("web:2", ready=False)), replica_set("shop/web"))
    story.at(3).apply(pod("shop/web-5d7f-x7k2p", "ReplicaSet/shop/web-5d7f", waiting=("InvalidImageName", "bad tag")))
    return story.at(300).apply(revision(2, "failed"))


def rolled_back():
    story = crashes().apply(revision(3, "pending-rollback"))
    story.at(301).apply(of_helm(web())).delete("Pod/shop/web-5d7f-x7k2p")
    return story.at(305).apply(revision(1, "superseded"), revision(3, "deployed"))


def states(story, until):
    return [(each.revision, each.state) for each in story.report(until).rollouts]


@pytest.mark.parametrize("label", ["store", None])
def test_a_failed_revision_is_caused_by_its_hook(label):
    cause, found = hook_fails(label).findings(60)
    assert (cause.subject, found.subject, found.caused_by) == (HOOK, record(2), (cause.id,))
    assert (found.rule, found.severity, found.outcome) == ("release-failed", "error", "will-not-heal")
    assert f"its pre-upgrade hook {HOOK} failed" in found.summary
    assert "no such table: carts" in found.summary


def test_a_hook_that_was_deleted_has_not_healed():
    story = hook_fails().at(20).delete(HOOK, "Pod/shop/migrate-x7k2p")
    assert [(each.subject, each.until) for each in story.findings(600)] == [(HOOK, None), (record(2), None)]
    assert {seconds(each.until) for each in deployed(story, 100, 3).findings(600)} == {105}


def test_a_hook_that_an_old_revision_left_blocks_nothing():
    story = deployed(hook_fails(), 100, 3)
    report = story.report(600)
    assert {(each.outcome, seconds(each.until)) for each in report.findings} == {("healed", 105)}
    assert (report.cluster.state, report.not_ready) == ("complete", ())
    assert story.snapshot(600).findings(600) == []


def test_a_rollback_ends_the_fault_and_keeps_its_cause():
    cause, found = rolled_back().findings(400)
    assert (cause.subject, found.caused_by, seconds(found.until)) == ("Deployment/shop/web", (cause.id,), 305)
    assert "failed and was rolled back: Deployment/shop/web did not become ready (InvalidImageName" in found.summary
    assert states(rolled_back(), 400) == [("1", "succeeded"), ("2", "rolled-back"), ("3", "succeeded")]


def test_a_deployed_revision_that_someone_rolls_back():
    [found] = deployed(deployed(upgrading(), 0, 2), 100, 3, "pending-rollback").findings(200)
    assert (found.subject, found.severity, found.outcome) == (record(2), "warning", "healed")


def test_of_several_failures_in_a_row_the_last_speaks():
    story = upgrading().at(5).apply(revision(2, "failed"))
    story.at(50).apply(revision(3, "pending-upgrade")).at(55).apply(revision(3, "failed"))
    [found] = story.findings(100)
    assert (found.subject, found.evidence[0].fact) == (record(3), "revision 2 failed before it")


def test_an_uninstall_ends_the_fault():
    [found] = upgrading().at(5).apply(revision(2, "failed")).at(50).delete(record(1), record(2)).findings(100)
    assert (seconds(found.until), found.ended) == (50, "removed")


def killed():
    return upgrading().at(1).apply(of_helm(web("web:2", ready=False))).at(20).apply(of_helm(web("web:2")))


def test_a_release_that_is_left_pending():
    assert killed().findings(310) == []
    [found] = killed().findings(330)
    assert (found.subject, found.certainty, states(killed(), 330)[-1]) == (record(2), "inferred", ("2", "stuck"))
    assert "pending-upgrade" in found.summary
    assert "helm -n shop rollback store 1" in found.remedy


def test_a_rollback_frees_it_although_its_label_stays():
    [found] = deployed(killed(), 400, 3, "pending-rollback").findings(2000)
    assert (found.subject, seconds(found.until)) == (record(2), 405)


QUIET = {
    "Helm was only slow": killed().at(400).apply(revision(2, "deployed")),
    "a hook runs for long": upgrading().at(1).apply(helm_hook()),
    "Secrets are not watched": hook_fails().without("Secret"),
    "an old failure, listed out of order": Story(
        revision(10, "deployed"), revision(2, "superseded"), revision(9, "failed")
    ),
    "an old pending revision": Story(revision(2, "pending-upgrade"), revision(3, "deployed")),
}


@pytest.mark.parametrize("case", QUIET)
def test_it_is_quiet(case):
    assert QUIET[case].findings(3000, "release-failed") == []


@pytest.mark.parametrize("story", [hook_fails, rolled_back, killed])
def test_it_survives_disguise(story):
    assert_survives_disguise(story(), 400, {"store": "zq", "migrate": "aa"})


def test_an_object_that_is_a_hook_only_for_its_order_still_counts():
    hook = annotated(web(), {"helm.sh/hook": "post-upgrade"}, {"app.kubernetes.io/instance": "store"})
    story = upgrading().at(1).apply(hook, replica_set("shop/web")).at(2).apply(revision(2, "deployed"))
    story.at(100).apply(pod("shop/web-5d7f-x7k2p", "ReplicaSet/shop/web-5d7f", waiting=("InvalidImageName", "bad")))
    assert [(each.subject, each.until) for each in story.findings(200)] == [("Deployment/shop/web", None)]


def test_a_workload_that_keeps_moving_is_no_sign_of_a_killed_helm():
    story = upgrading()
    for minute in range(0, 40, 5):
        story.at(1 + 60 * minute).apply(merged(of_helm(web("web:2", ready=False)), {"status": {"replicas": minute}}))
    assert story.findings(2400, "release-failed") == []
