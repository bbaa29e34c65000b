"""What each diagram shows, and what it folds."""

from itertools import pairwise

from msgspec.structs import replace

from models.report import Cluster, Graph, GraphEdge, GraphNode, Report, Span
from streamer.views.diagrams import cause_chain, neighbourhood, overview
from streamer.views.diagrams.picture import Tone
from tests.support.bodies import cluster_operator, cluster_version
from tests.support.rollouts import NEVER, update

ACCOUNT = "ServiceAccount/openshift-ingress/runner"
DEPLOYMENT = "Deployment/openshift-ingress/ingress-operator"


def told(story, until=None):
    engine = story.engine(until)
    return engine.report(), engine.graph()


def arrows(picture):
    return {(each.first.title, each.then.title): (" ".join(each.lines), each.tone) for each in picture.arrows}


def graph_of(*ends):
    names = sorted({name for pair in ends for name in pair})
    edges = tuple(GraphEdge(first=first, then=then, why="needs") for first, then in ends)
    return Graph(tuple(GraphNode(name, name.partition("/")[0]) for name in names), edges)


def test_a_healthy_update_is_its_stages_with_the_critical_path_first():
    picture = overview(*told(update()))
    assert picture.title == "Update from 4.1.0 to 4.2.0: complete after 9 min 40 s · no fault found"
    assert [[card.title for card in row.cards] for row in picture.rows[1:-1]] == [
        ["etcd"],
        ["apiserver", "scheduler"],
        ["console", "ingress"],
        ["dns"],
    ]
    apiserver, scheduler = picture.rows[2].cards
    assert (apiserver.lines, apiserver.tone) == (["5 min · critical path 53%"], Tone.MARKED)
    assert (scheduler.lines, scheduler.tone) == (["1 min 40 s"], Tone.PLAIN)
    assert picture.rows[2].period == (135 / 580, 435 / 580)
    assert "inferred" in picture.notes[0]
    assert not picture.arrows


def test_a_race_is_a_red_arrow_with_its_delay_beside_its_operator():
    assert arrows(overview(*told(update(late={"ingress": 40})))) == {
        ("runner", "ingress-operator"): ("40 s late", Tone.ERROR),
        ("ingress-operator", "ingress"): ("", Tone.PLAIN),
    }


def test_what_never_came_is_absent_and_dashed():
    picture = overview(*told(update(late={"ingress": NEVER})))
    assert arrows(picture)["runner", "ingress-operator"][0] == "absent for at least 17 min 40 s"
    assert [box.title for box in picture.boxes if box.dashed] == ["runner"]
    waiting = picture.rows[-1]
    assert ([card.title for card in waiting.cards], waiting.in_order) == (["dns"], False)


def test_folding_a_stage_keeps_the_faulty_operator_and_counts_the_rest():
    picture = overview(*told(update([{f"op-{number}": 30 for number in range(70)}], late={"op-69": 40})))
    titles = [card.title for card in picture.rows[1].cards]
    assert (len(titles), titles[0], titles[-1]) == (40, "op-69", "31 more")


def test_a_chain_runs_from_the_root_to_the_symptom_whichever_is_asked_for():
    story = update(late={"ingress": NEVER})
    story.at(500).apply(cluster_operator("ingress", degraded="No operator runs"))
    story.at(900).apply(cluster_version(failing="Cluster operator ingress is degraded"))
    report, graph = told(story)
    symptom = next(each for each in report.findings if each.rule == "operator-unhealthy")
    for finding in (report.findings[0], symptom):
        drawn = arrows(cause_chain(report, graph, finding.id))
        assert drawn["runner", "ingress-operator"][1] is Tone.ERROR
        assert drawn["ingress-operator", "ingress"] == ("runs the operator", Tone.PLAIN)


def test_a_neighbourhood_leaves_out_other_operators():
    picture = neighbourhood(*told(update(late={"ingress": 40})), DEPLOYMENT)
    shown = {name for box in picture.boxes for name in box.objects}
    assert {ACCOUNT, DEPLOYMENT, "ClusterOperator/ingress", "ClusterVersion/version"} <= shown
    assert not any("dns" in name for name in shown)
    assert arrows(picture)["runner", "ingress-operator"] == ("40 s late", Tone.ERROR)


def test_a_neighbourhood_ends_at_the_cluster_version():
    operator, version = "ClusterOperator/dns", "ClusterVersion/version"
    graph = graph_of((operator, version), (version, operator), (version, "Job/a/b"), ("ClusterOperator/etcd", version))
    assert {box.title for box in neighbourhood(Report(), graph, operator).boxes} == {"dns", "version"}
    graph = graph_of((operator, version), (DEPLOYMENT, operator))
    assert {box.title for box in neighbourhood(Report(), graph, version).boxes} == {"dns", "version"}


def test_a_deadlock_is_a_closed_loop_without_the_manifests_on_its_way():
    report, _ = told(update(late={"ingress": NEVER}))
    operator = "ClusterOperator/ingress"
    deadlock = replace(report.findings[0], rule="wait-cycle", objects=(DEPLOYMENT, ACCOUNT, operator))
    graph = graph_of(*pairwise([ACCOUNT, DEPLOYMENT, operator, "ConfigMap/a/b", "Stage/level-60", ACCOUNT]))
    drawn = arrows(cause_chain(replace(report, findings=(deadlock,)), graph, deadlock.id))
    assert set(drawn) == {("runner", "ingress-operator"), ("ingress-operator", "ingress"), ("ingress", "runner")}
    assert drawn["runner", "ingress-operator"] == ("deadlocked for at least 17 min 40 s", Tone.ERROR)


def test_an_install_has_no_stages_and_its_slowest_operator_comes_first():
    report, graph = told(update())
    install = replace(report, cluster=replace(report.cluster, mode="install"), critical_path=())
    [row] = overview(install, graph).rows
    assert [card.title for card in row.cards] == ["apiserver", "etcd", "scheduler", "console", "ingress", "dns"]


def test_rollouts_from_before_the_evidence_give_a_steady_cluster_no_stages():
    report, graph = told(update())
    later = replace(report, cluster=Cluster(mode="steady"), span=Span(*[report.span.until] * 2), critical_path=())
    [row] = overview(later, graph).rows
    assert {line for card in row.cards for line in card.lines} == {"current"}


def test_a_thousand_pods_are_one_box_and_an_implied_arrow_is_dropped():
    pods = [f"Pod/shop/api-{number}" for number in range(1000)]
    ends = [(first, each) for first in ("Secret/shop/tls", "StatefulSet/shop/api") for each in pods]
    picture = neighbourhood(Report(), graph_of(("Secret/shop/tls", "StatefulSet/shop/api"), *ends), "Secret/shop/tls")
    assert set(arrows(picture)) == {("tls", "api"), ("api", "1,000 × Pod")}


def test_what_does_not_fit_is_counted():
    picture = neighbourhood(Report(), graph_of(*((f"Kind{n}/x", "Node/a") for n in range(100))), "Node/a")
    assert len(picture.boxes) == 24
    assert "Not drawn: 77 more objects" in picture.notes[-1]


def test_a_cycle_keeps_all_its_arrows():
    cycle = graph_of(("Job/a", "Secret/b"), ("Secret/b", "Pod/c"), ("Pod/c", "Job/a"))
    assert set(arrows(neighbourhood(Report(), cycle, "Job/a"))) == {("a", "b"), ("b", "c"), ("c", "a")}
