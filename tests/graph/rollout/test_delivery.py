"""The report's `rollouts`: steps, edges and the critical path."""

import networkx as nx

from tests.support.bodies import deployment, thing
from tests.support.delivery import application, argo_hook, flux, helm_hook, of_flux, of_helm, revision, web
from tests.support.story import Story, merged, moment, seconds

HOOK, API, WEB, SETTINGS = "Job/shop/migrate", "Deployment/shop/api", "Deployment/shop/web", "ConfigMap/shop/settings"


def waves():
    def sync(applied, phase="Running", **fields):
        return application(phase, 0, waves={SETTINGS: 0, API: 1, WEB: 2}, applied=applied, **fields)

    done = {HOOK: ("PreSync", "Succeeded"), SETTINGS: "Succeeded"}
    story = Story(application(), thing(SETTINGS), deployment("shop/api"), web())
    story.at(1).apply(argo_hook()).at(2).apply(sync({HOOK: ("PreSync", "Running")}))
    story.at(10).apply(argo_hook(result="Complete")).at(11).apply(thing(SETTINGS))
    story.at(13).apply(deployment("shop/api", 0, 0, image="api:2")).at(15).apply(sync(done | {API: "Running"}))
    story.at(40).apply(deployment("shop/api", image="api:2")).at(41).apply(web("web:2", ready=False))
    story.at(42).apply(sync(done | {API: "Succeeded", WEB: "Running"}, "Succeeded", finished=42))
    return story.at(50).apply(web("web:2"))


def steps(rollout):
    return [(each.name, each.state, seconds(each.since), seconds(each.until)) for each in rollout.steps]


def test_a_sync_has_a_step_for_each_hook_and_wave():
    assert steps(waves().report(20).rollouts[-1]) == [
        ("PreSync hook", "succeeded", 1, 10),
        ("wave 0", "succeeded", 11, 11),
        ("wave 1", "running", 13, None),
        ("wave 2", "pending", None, None),
    ]
    report = waves().report(100)
    assert (report.rollouts[-1].state, seconds(report.rollouts[-1].until), report.findings) == ("succeeded", 50, ())
    assert [(each.object, each.share) for each in report.critical_path if each.share > 0.1] == [
        (HOOK, 0.2),
        (API, 0.58),
        (WEB, 0.2),
    ]


def test_hooks_and_waves_are_edges():
    edges = nx.DiGraph((each.first, each.then) for each in waves().engine(100).graph().edges)
    assert nx.shortest_path(edges, HOOK, WEB) == [HOOK, SETTINGS, API, WEB]
    assert not nx.has_path(edges, WEB, API)


def test_the_cluster_has_not_settled_while_a_hook_runs():
    report = waves().report(5)
    assert (report.cluster.state, [each.object for each in report.operators]) == ("progressing", [API, WEB])


def upgraded():
    story = Story(revision(1, "deployed"), of_helm(web()), of_helm(deployment("shop/api")))
    story.at(0).apply(revision(2, "pending-upgrade"), revision(1, "pending-install", "other"))
    story.at(1).apply(of_helm(web("web:2", ready=False))).at(2).apply(revision(2, "deployed"))
    story.at(1.5).apply(merged(of_helm(deployment("shop/api")), {"spec": {"replicas": 2}}))
    return story.at(1.7).apply(helm_hook("store-notify", "Complete", "post-install,post-upgrade", release=None))


def test_helm_without_wait_is_done_before_its_workloads_and_an_autoscaler_is_no_part_of_it():
    rollout = upgraded().report(20).rollouts[-1]
    assert (rollout.state, rollout.objects) == ("succeeded", (WEB, "Job/shop/store-notify"))
    assert steps(rollout) == [("resources", "running", 1, None), ("post-upgrade hook", "succeeded", 1.7, 1.7)]


def test_the_critical_path_runs_through_a_dependency():
    story = Story(flux("schema"), flux("store", needs=["schema"]), of_flux(web()))
    story.at(0).apply(flux("schema", "Unknown", attempted="2"), flux("store", False, ["schema"], "DependencyNotReady"))
    story.at(30).apply(flux("schema", applied="2", attempted="2"), flux("store", "Unknown", ["schema"], attempted="2"))
    story.at(31).apply(of_flux(web("web:2", ready=False)))
    story.at(40).apply(of_flux(web("web:2")), flux("store", True, ["schema"], applied="2", attempted="2"))
    report = story.report(60)
    assert [(each.object.rpartition("/")[2], each.share) for each in report.critical_path] == [
        ("schema", 0.75),
        ("web", 0.25),
    ]
    assert report.findings == ()


def test_forgetting_keeps_only_the_present_revision():
    engine = upgraded().engine(100)
    engine.forget(moment(50))
    assert [(each.name, each.revision) for each in engine.report().rollouts] == [("other", "1"), ("store", "2")]
