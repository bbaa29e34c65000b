import pytest

from tests.support.bodies import thing
from tests.support.delivery import (
    APP,
    KUSTOMIZATION,
    application,
    argo_hook,
    flux,
    helm_hook,
    of_flux,
    record,
    revision,
    web,
)
from tests.support.story import Story, assert_survives_disguise, seconds

WEB, HOOK, FLAGS, LOGIN = "Deployment/shop/web", "Job/shop/migrate", "ConfigMap/shop/flags", "Secret/shop/login"
MAKER, CLAIM = "ExternalSecret.external-secrets.io/shop/login", "PersistentVolumeClaim/shop/web-data"


def syncing(first, waves, applied):
    story = Story(application(), thing("ServiceAccount/shop/default")).at(1).apply(first)
    return story.at(3).apply(application("Running", 0, waves=waves, applied=applied))


def wave_needs(later=FLAGS, wave=2):
    need = {"config": "flags"} if later == FLAGS else {"secret": "login"}
    return syncing(web(ready=False, **need), {WEB: 1, later: wave}, {WEB: "Running"})


def helm_hook_needs(*given, event="pre-upgrade"):
    story = Story(revision(1, "deployed"), thing("ServiceAccount/shop/default"), *given)
    return story.at(0).apply(revision(2, "pending-upgrade")).at(1).apply(helm_hook(event=event, secret="login"))


def test_a_wave_that_needs_a_later_wave():
    report = wave_needs().report(60)
    found = report.findings[0]
    assert (found.rule, found.objects, found.outcome, found.certainty) == (
        "wait-cycle",
        (WEB, FLAGS),
        "will-not-heal",
        "observed",
    )
    assert found.summary.endswith(f"it needs {FLAGS}, which Argo CD applies only in wave 2.")
    assert f'argocd.argoproj.io/sync-wave: "0" on {FLAGS}' in found.remedy
    assert report.rollouts[-1].state == "stuck"
    assert [each.subject for each in wave_needs().findings(2000) if not each.caused_by] == [WEB]


def test_it_heals_when_someone_creates_the_object():
    [found] = wave_needs().at(100).apply(thing(FLAGS)).findings(120, "wait-cycle")
    assert seconds(found.until) == pytest.approx(100, abs=1)


def test_a_secret_that_a_later_wave_would_have_made():
    [found] = wave_needs(MAKER).findings(60, "wait-cycle")
    assert (found.objects, found.certainty) == ((WEB, LOGIN, MAKER), "inferred")
    assert f"on {MAKER}" in found.remedy


def test_a_presync_hook_that_needs_an_ordinary_object():
    story = syncing(argo_hook(secret="login"), {LOGIN: -5}, {HOOK: ("PreSync", "Running")})
    [found] = story.findings(60, "wait-cycle")
    assert f"Annotate {LOGIN} with argocd.argoproj.io/hook: PreSync" in found.remedy


def test_a_claim_that_waits_for_the_pod_of_a_later_wave():
    story = syncing(thing(CLAIM, status={"phase": "Pending"}), {CLAIM: 0, WEB: 1}, {CLAIM: "Running"})
    story.at(2).event(CLAIM, "WaitForFirstConsumer", "waiting for first consumer to be created", "Normal")
    [found] = story.findings(60, "wait-cycle")
    assert f'sync-wave: "1" on {CLAIM}' in found.remedy


def test_a_helm_hook_that_needs_what_comes_after_hooks():
    found, *symptoms = helm_hook_needs().at(300).apply(revision(2, "failed")).findings(400)
    assert (found.rule, found.objects, found.certainty) == ("wait-cycle", (HOOK, LOGIN), "inferred")
    assert 'helm.sh/hook: pre-upgrade and helm.sh/hook-weight: "-1"' in found.remedy
    assert record(2) in [each.subject for each in symptoms if each.caused_by]


def parent_and_child(**spec):
    child = of_flux(flux("apps", False, ["root"], "DependencyNotReady", KUSTOMIZATION), "root", KUSTOMIZATION)
    return Story().at(0).apply(flux("root", "Unknown", kind=KUSTOMIZATION, **spec)).at(1).apply(child)


def test_a_kustomization_that_waits_for_one_that_depends_on_it():
    [found] = parent_and_child(wait=True).findings(60, "wait-cycle")
    assert "Remove the dependsOn" in found.remedy


QUIET = {
    "the same wave": wave_needs(wave=1),
    "no Application": wave_needs().without(APP.partition("/")[0]),
    "it exists already": wave_needs().given(thing(FLAGS)),
    "a controller will make it": helm_hook_needs(thing(MAKER, spec={"target": {"name": "login"}})),
    "a hook that comes last": helm_hook_needs(event="post-upgrade"),
    "a parent that does not wait": parent_and_child(),
}


@pytest.mark.parametrize("case", QUIET)
def test_it_is_quiet_without_a_ring(case):
    assert QUIET[case].findings(200, "wait-cycle") == []


@pytest.mark.parametrize("story", [wave_needs, helm_hook_needs])
def test_it_survives_disguise(story):
    assert_survives_disguise(story(), 200, {"flags": "zq", "login": "aa", "store": "mm"})
