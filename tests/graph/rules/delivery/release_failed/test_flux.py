import pytest

from tests.support.bodies import condition, pod, replica_set, thing
from tests.support.delivery import HELM_RELEASE, KUSTOMIZATION, flux, helm_hook, of_flux, of_helm, record, revision, web
from tests.support.story import Story, assert_survives_disguise, merged, seconds

STORE = f"{HELM_RELEASE}/shop/store"
NOT_ADOPTED = (
    'Unable to continue with install: ClusterRole "reader" in namespace "" exists and cannot be imported into the '
    'current release: invalid ownership metadata; annotation validation error: key "meta.helm.sh/release-name" must '
    'equal "store": current value is "boutique"'
)


def failing(reason, message="", **fields):
    return flux("store", False, reason=reason, message=message, attempted="2", **fields)


def times_out(kind=HELM_RELEASE, reason="UpgradeFailed", **spec):
    story = Story(flux("store", kind=kind, **spec), of_flux(web(), kind=kind))
    story.at(0).apply(flux("store", "Unknown", kind=kind, attempted="2", **spec))
    story.at(2).apply(of_flux(web("web:2", ready=False), kind=kind), replica_set("shop/web"))
    story.at(3).apply(pod("shop/web-5d7f-x7k2p", "ReplicaSet/shop/web-5d7f", waiting=("InvalidImageName", "bad tag")))
    return story.at(300).apply(failing(reason, "context deadline exceeded", kind=kind, **spec))


@pytest.mark.parametrize("story", [times_out(), times_out(KUSTOMIZATION, "HealthCheckFailed", wait=True)])
def test_a_failed_revision_is_caused_by_its_workload(story):
    cause, found = story.findings(310)
    assert (cause.subject, found.rule, found.caused_by) == ("Deployment/shop/web", "release-failed", (cause.id,))
    assert [(each.revision, each.state) for each in story.report(310).rollouts] == [("1", "succeeded"), ("2", "failed")]


def test_a_remediation_leaves_it_failed_until_a_new_revision_succeeds():
    also = [
        condition("Released", False, "context deadline exceeded", "UpgradeFailed"),
        condition("Remediated", True, reason="RollbackSucceeded"),
        condition("Stalled", True, reason="RetriesExceeded"),
    ]
    story = times_out().at(320).apply(failing("RollbackSucceeded", "Helm rollback succeeded", also=also))
    [found] = story.findings(400, "release-failed")
    assert (found.outcome, story.report(400).rollouts[-1].message) == ("will-not-heal", "context deadline exceeded")
    assert "failed and was rolled back" in found.summary
    story.at(500).apply(flux("store", "Unknown", attempted="3")).at(520).apply(
        flux("store", applied="3", attempted="3")
    )
    assert [seconds(each.until) for each in story.findings(600, "release-failed")] == [520]


def test_the_ready_of_the_generation_before_is_not_the_new_ones_result():
    old = merged(flux("store", suspend=False), {"status": {"observedGeneration": 1}})
    story = Story(flux("store")).at(0).apply(old)
    assert [each.state for each in story.report(20).rollouts] == ["succeeded", "running"]


def test_a_helmrelease_stands_for_its_helm_release_and_has_its_hooks():
    story = Story(flux("store"), revision(1, "deployed"), of_helm(web()))
    story.at(0).apply(flux("store", "Unknown", attempted="2"), revision(2, "pending-upgrade")).at(1).apply(helm_hook())
    story.at(10).apply(helm_hook(result="Failed"), revision(2, "failed"), failing("UpgradeFailed"))
    assert [each.subject for each in story.findings(60)] == ["Job/shop/migrate", STORE]
    rollouts = story.report(60).rollouts
    assert ({each.tool for each in rollouts}, rollouts[-1].steps[0].name) == ({"flux"}, "pre-upgrade hook")


def test_a_helm_release_that_is_left_pending_is_the_cause():
    story = Story(revision(2, "pending-upgrade"), failing("UpgradeFailed", "another operation is in progress"))
    cause, found = story.findings(60)
    assert (cause.subject, found.subject, found.caused_by) == (record(2), STORE, (cause.id,))


def cannot_adopt():
    return Story(thing("ClusterRole/reader")).at(0).apply(failing("InstallFailed", NOT_ADOPTED))


def test_a_release_that_cannot_adopt_an_object():
    [found] = cannot_adopt().findings(60)
    assert (found.objects, found.outcome) == ((STORE, "ClusterRole/reader"), "will-not-heal")
    assert "release boutique" in found.summary
    assert "meta.helm.sh/release-name=store" in found.remedy


def test_a_release_that_waits_for_a_suspended_dependency():
    story = Story(flux("schema", "Unknown", suspend=True), flux("store", needs=["schema"]))
    story.at(0).apply(flux("store", False, ["schema"], "DependencyNotReady", attempted="2"))
    [found] = story.findings(1000, "release-failed")
    assert found.summary.endswith(f"it depends on {HELM_RELEASE}/shop/schema, which is suspended.")


def blip(ready, reason):
    story = Story(flux("store", kind=KUSTOMIZATION)).at(0).apply(flux("store", ready, (), reason, KUSTOMIZATION))
    return story.at(10).apply(flux("store", kind=KUSTOMIZATION))


@pytest.mark.parametrize("story", [blip("Unknown", "Progressing"), blip(False, "DependencyNotReady")])
def test_a_reconciliation_with_nothing_new_is_no_rollout(story):
    assert [len(story.report(at).rollouts) for at in (5, 60)] == [1, 1]


def test_an_error_that_flux_soon_gets_past_is_not_reported():
    assert blip(False, "ReconciliationFailed").findings(600) == []


@pytest.mark.parametrize("story", [times_out, cannot_adopt])
def test_it_survives_disguise(story):
    assert_survives_disguise(story(), 400, {"store": "zq", "reader": "aa"})


@pytest.mark.parametrize("spec", [{"timeout": "30m"}, {"timeout": "5m0s", "install": {"timeout": "30m"}}])
def test_a_slow_install_is_not_stuck_within_its_own_timeout(spec):
    story = Story().at(0).apply(flux("store", "Unknown", reason="Progressing", **spec))
    report = story.report(1020)
    assert (report.findings, [each.overdue for each in report.not_ready]) == ((), [False])
    assert [each.rule for each in story.findings(1900)] == ["release-failed"]


def test_a_timeout_does_not_excuse_a_long_wait_for_a_dependency():
    story = Story().at(0).apply(flux("store", False, reason="DependencyNotReady", timeout="30m"))
    assert "release-failed" in [each.rule for each in story.findings(1020)]
