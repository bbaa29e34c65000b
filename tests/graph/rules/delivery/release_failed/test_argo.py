import pytest

from tests.support.delivery import APP, application, argo_hook, failed_pod, web
from tests.support.story import Story, assert_survives_disguise, merged, seconds, stamp

HOOK, WEB = "Job/shop/migrate", "Deployment/shop/web"


def sync(phase="Running", hook="Running", **fields):
    return application(phase, 0, waves={WEB: 1}, applied={HOOK: ("PreSync", hook)}, **fields)


def hook_runs():
    return Story(application(), web()).at(1).apply(argo_hook()).at(2).apply(sync())


def retrying():
    story = hook_runs().at(9).apply(failed_pod("migrate-x7k2p", HOOK, "no such table: carts"))
    story.at(10).apply(argo_hook(result="Failed"), sync(hook="Failed", retryCount=1))
    return story.at(20).delete(HOOK, "Pod/shop/migrate-x7k2p")


def gave_up():
    return retrying().at(300).apply(sync("Failed", "Failed", retryCount=5, finished=300))


def hook_expired():
    return hook_runs().at(8).apply(argo_hook(result="Complete")).delete(HOOK)


def applied(health):
    return application("Succeeded", 0, 2, {WEB: 0}, {WEB: "Running"}, health)


def test_a_sync_that_retries_is_a_warning_until_it_gives_up():
    assert [(each.severity, each.outcome) for each in retrying().findings(100, "release-failed")] == [
        ("warning", "waiting")
    ]
    assert retrying().report(100).rollouts[-1].state == "running"
    cause, found = gave_up().findings(900)
    assert (cause.subject, cause.until, found.caused_by) == (HOOK, None, (cause.id,))
    assert (found.subject, found.severity, found.outcome, seconds(found.since)) == (APP, "error", "will-not-heal", 10)


def test_a_retry_that_succeeds_heals_both():
    story = retrying().at(30).apply(argo_hook()).at(31).apply(sync(retryCount=1))
    story.at(40).apply(argo_hook(result="Complete"), sync("Succeeded", "Succeeded", retryCount=1, finished=40))
    assert [(each.subject, each.outcome) for each in story.findings(100)] == [(HOOK, "healed"), (APP, "healed")]


def test_reverting_the_commit_ends_it_without_another_sync():
    story = gave_up().at(400).patch(APP, status={"sync": {"status": "Synced", "revision": "b" * 40}})
    assert {seconds(each.until) for each in story.findings(900)} == {400}


def test_a_sync_that_waits_for_a_hook_that_is_gone():
    [found] = hook_expired().findings(100)
    assert (found.objects, found.outcome, seconds(found.since)) == ((APP, HOOK), "will-not-heal", 8)
    assert hook_expired().report(100).rollouts[-1].state == "stuck"


def test_succeeded_comes_before_the_last_wave_is_healthy():
    story = Story(application(), web()).at(1).apply(web("web:2", ready=False)).at(2).apply(applied("Healthy"))
    story.at(3).apply(applied("Progressing"))
    assert story.report(30).rollouts[-1].state == "running"
    story.at(600).apply(merged(applied("Degraded"), {"status": {"health": {"lastTransitionTime": stamp(600)}}}))
    [found] = story.findings(650, "release-failed")
    assert f"{WEB} in wave 0 did not become ready" in found.summary
    story.at(700).apply(web("web:2"), applied("Healthy"))
    assert [seconds(each.until) for each in story.findings(800, "release-failed")] == [700]


QUIET = {
    "Argo CD saw the result": hook_expired().at(10).apply(sync("Succeeded", "Succeeded", finished=10)),
    "Jobs are not watched": hook_expired().without("Job"),
    "it deploys to another cluster": hook_expired().renamed({"kubernetes.default.svc": "edge.example"}),
    "a hook runs for long": hook_runs(),
}


@pytest.mark.parametrize("case", QUIET)
def test_it_is_quiet(case):
    assert QUIET[case].findings(600) == []


@pytest.mark.parametrize("story", [gave_up, hook_expired])
def test_it_survives_disguise(story):
    assert_survives_disguise(story(), 400, {"store": "zq", "migrate": "aa"})
