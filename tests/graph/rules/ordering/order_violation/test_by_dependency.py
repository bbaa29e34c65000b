import pytest

from tests.support.bodies import deployment
from tests.support.delivery import HELM_RELEASE as HELM
from tests.support.delivery import KUSTOMIZATION as KUSTOMIZE
from tests.support.delivery import application, custom, flux, helm_hook, of_helm, revision
from tests.support.story import Story, assert_survives_disguise, merged, seconds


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


DATABASE, WEB = "Database.db.example/shop/orders", "Deployment/shop/web"


def next_wave(at=2, observed=1, waves=(1, 2)):
    """The database's controller takes 8 s to notice its new spec."""
    sync = {"started": 0, "waves": dict(zip((DATABASE, WEB), waves, strict=True))}
    story = Story(application(), custom("orders", observed=observed), web("web:1"))
    story.at(0).apply(application("Running", **sync), custom("orders", version="2", observed=observed))
    story.at(8).apply(custom("orders", False, "2", observed and 2)).at(90).apply(
        custom("orders", True, "2", observed and 2)
    )
    story.at(at).apply(web("web:2"))
    return story.at(at + 1).apply(application(finished=at, applied={DATABASE: "Succeeded", WEB: "Running"}, **sync))


@pytest.mark.parametrize("observed", [1, None])
def test_a_wave_that_starts_on_the_ready_of_the_previous_generation(observed):
    [found] = next_wave(observed=observed).findings(200)
    assert (found.objects, seconds(found.since), seconds(found.until)) == ((WEB, DATABASE), 2, 90)
    assert "previous generation" in found.remedy
    assert "resource.customizations.health.db.example_Database" in found.remedy


@pytest.mark.parametrize("story", [next_wave(at=92), next_wave(waves=(1, 1)), next_wave(at=85)])
def test_a_wave_that_waited_or_had_no_order_is_no_fault(story):
    assert story.findings(200) == []


def test_a_helm_hook_that_starts_on_an_old_ready():
    story = Story(revision(1, "deployed"), of_helm(custom("orders")))
    story.at(0).apply(revision(2, "pending-upgrade"), of_helm(custom("orders", version="2", observed=1)))
    story.at(1).apply(helm_hook("seed", event="post-upgrade")).at(8).apply(of_helm(custom("orders", False, "2")))
    story.at(9).apply(helm_hook("seed", "Complete", "post-upgrade"), revision(2, "deployed"))
    [found] = story.at(60).apply(of_helm(custom("orders", version="2"))).findings(100)
    assert found.objects == ("Job/shop/seed", DATABASE)


def test_an_overtaken_wave_survives_disguise():
    assert_survives_disguise(next_wave(), 200, {"orders": "zq", "Database": "Ledger"})


def test_a_helmrelease_that_only_has_new_values_is_being_updated_too():
    assert [each.cause for each in bumped(attempted="1").findings(200)] == [f"{HELM}/shop/schema"]
