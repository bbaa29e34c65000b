import pytest

from tests.support.bodies import condition, deployment, thing
from tests.support.story import Story, assert_survives_disguise, merged, seconds

HELM, KUSTOMIZE = "HelmRelease.helm.toolkit.fluxcd.io", "Kustomization.kustomize.toolkit.fluxcd.io"


def flux(name, ready=True, needs=(), reason="", kind=HELM, applied="1", attempted="1"):
    status = {
        "observedGeneration": "current",
        "conditions": [condition("Ready", ready, reason=reason)],
        "lastAppliedRevision": applied,
        "lastAttemptedRevision": attempted,
    }
    return thing(f"{kind}/shop/{name}", spec={"dependsOn": [{"name": each} for each in needs]}, status=status)


def web(image, kind=HELM):
    group = kind.partition(".")[2]
    labels = {f"{group}/name": "store", f"{group}/namespace": "shop"}
    return merged(deployment("shop/web", image=image), {"metadata": {"labels": labels}})


def bumped(needs=("schema",), schema_at=0, reason="Progressing", ready="Unknown", kind=HELM, attempted="2"):
    story = Story(flux("schema", kind=kind), flux("store", needs=needs, kind=kind), web("web:1", kind))
    story.at(schema_at).apply(flux("schema", "Unknown", kind=kind, attempted=attempted))
    story.at(0).apply(flux("store", ready, needs, reason, kind, attempted="2"))
    story.at(30).apply(web("web:2", kind))
    story.at(40).apply(flux("store", False, needs, "DependencyNotReady", kind, attempted="2"))
    return story.at(90).apply(flux("schema", kind=kind, applied=attempted, attempted=attempted))


@pytest.mark.parametrize("kind", [HELM, KUSTOMIZE])
def test_a_release_that_rolls_while_its_dependency_is_updated(kind):
    [found] = bumped(kind=kind).findings(200)
    assert (found.rule, found.outcome, seconds(found.since), seconds(found.until)) == (
        "order-violation",
        "healed",
        30,
        90,
    )
    assert found.objects == (f"{kind}/shop/store", f"{kind}/shop/schema", "Deployment/shop/web")


def test_its_applied_revision_tells_where_no_workload_is_seen():
    story = bumped().without("Deployment").at(45).apply(flux("store", needs=["schema"], applied="2", attempted="2"))
    [found] = story.findings(200)
    assert "applied its new revision 45 s before" in found.summary


@pytest.mark.parametrize(
    "mark",
    ['"labels": {"app.kubernetes.io/instance"', '"labels": {"release"', '"annotations": {"meta.helm.sh/release-name"'],
)
def test_a_charts_own_mark_tells_whose_the_workload_is(mark):
    story = bumped().renamed({'"labels": {"helm.toolkit.fluxcd.io/name"': mark})
    assert [each.objects[-1] for each in story.findings(200)] == ["Deployment/shop/web"]


QUIET = {
    "nothing is declared": bumped(needs=()),
    "it began long before": bumped(schema_at=25),
    "it waited, and someone else rolled the workload": bumped(ready=False, reason="DependencyNotReady"),
    "the dependency had nothing new": bumped(kind=KUSTOMIZE, attempted="1"),
    "no workloads": bumped().without("Deployment"),
}


@pytest.mark.parametrize("case", QUIET)
def test_it_is_quiet_unless_the_release_went_ahead(case):
    assert QUIET[case].findings(200, "order-violation") == []


def test_it_survives_disguise():
    assert_survives_disguise(bumped(), 200, {"schema": "zq", "store": "aa"})
