"""Run every check on a plan, and give the result as the usual report and graph."""

import dataclasses
from collections import Counter
from collections.abc import Iterator, Sequence
from copy import copy

from msgspec.structs import replace

from graph.cluster_state import ClusterState
from graph.engine.findings import FindingStore
from graph.release.preflight.immutable import immutable_changes
from graph.release.preflight.leftovers import leftovers
from graph.release.preflight.plan import Plan
from graph.release.preflight.prerequisites import late_prerequisites, removed_prerequisites
from graph.release.preflight.readiness import READS, unreadiness
from graph.release.preflight.writers import competing_writers
from graph.rollout.stages import stages
from graph.rules import explanations
from models.report import (
    Certainty,
    Cluster,
    Coverage,
    Finding,
    Graph,
    GraphEdge,
    GraphNode,
    Report,
    RuleNotRun,
    Source,
)
from models.settings import Settings
from models.state.update import Update
from models.words import listing

_CHECKS = (late_prerequisites, removed_prerequisites, immutable_changes, competing_writers, leftovers, unreadiness)
_OF_ANY_MANIFESTS = ("late-prerequisite", "wait-cycle", "immutable-change", "competing-writers", "removed-prerequisite")
_OF_RELEASES = ("leftover", *READS)


def preflight_report(plan: Plan, settings: Settings, cluster: ClusterState | None, observed: Report) -> Report:
    """`observed` is the cluster's own report, or an empty one. Its history is left out, as `replay` reports that."""
    return Report(
        cluster=Cluster(
            from_version=observed.cluster.to_version or plan.previous_version or None,
            to_version=plan.target.version or None,
            failing=observed.cluster.failing,
            id=observed.cluster.id,
        ),
        pools=observed.pools,
        coverage=_coverage(plan, observed),
        findings=_findings(plan, settings, cluster),
        stages=stages((), plan.release),
    )


def preflight_graph(plan: Plan, findings: Sequence[Finding]) -> Graph:
    """The intended order, and the edge that each predicted race breaks."""
    nodes = {node.id: node for node in plan.target.nodes()}
    edges = list(plan.target.edges())
    for finding in findings:
        nodes |= {name: GraphNode(name, name.partition("/")[0]) for name in finding.objects if name not in nodes}
        if race := finding.race:
            edges.append(GraphEdge(first=race.first, then=race.then, why=finding.rule, findings=(finding.id,)))
    return Graph(tuple(nodes.values()), tuple(edges))


def _findings(plan: Plan, settings: Settings, cluster: ClusterState | None) -> tuple[Finding, ...]:
    state = copy(cluster) if cluster else ClusterState(settings, None)
    state.settings, state.update = settings, Update()  # an install that is under way does not excuse a prediction
    store = FindingStore(state)
    for check in _CHECKS:
        for rule, claim in check(plan):
            store.record(rule, dataclasses.replace(claim, certainty=Certainty.PREDICTED))
    return store.findings()


def _coverage(plan: Plan, observed: Report) -> Coverage:
    orders = [order for order in (plan.target, plan.previous) if order]
    read = [each.ref for order in orders for each in order.manifests_read]
    unobserved = Counter(ref.kind for ref in set(read) if not plan.observed(ref))
    return replace(
        observed.coverage,
        observations=observed.coverage.observations + len(read),
        kinds=dict(sorted((Counter(observed.coverage.kinds) + unobserved).items())),
        sources=(*_sources(plan), *observed.coverage.sources),
        rules_not_run=tuple(RuleNotRun(rule, why) for rule in explanations() if (why := _why_not_run(plan, rule))),
        notices=(*observed.coverage.notices, *_notices(plan, observed.cluster)),
    )


def _sources(plan: Plan) -> Iterator[Source]:
    format = "release" if plan.release else f"in the order of {plan.target.applier}"
    yield Source(plan.target_name, format)
    if plan.previous:
        yield Source(plan.previous_name, format)


def _why_not_run(plan: Plan, rule: str) -> str:
    if rule not in (*_OF_ANY_MANIFESTS, *_OF_RELEASES):
        return "it needs a rollout to watch"
    if rule in _OF_RELEASES and not plan.release:
        return "it needs --release"
    if rule in ("immutable-change", "leftover") and not (plan.store or plan.previous):
        return "it needs --from-release or a cluster"
    if rule in READS and not (plan.store and plan.store.coverage.has(READS[rule])):
        return f"the evidence has no {READS[rule]}" if plan.store else "it needs a cluster"
    return ""


def _notices(plan: Plan, cluster: Cluster) -> Iterator[str]:
    if not (plan.store or plan.previous):
        yield "What the cluster has already is unknown. To check more, give --from-release, a must-gather or --live."
    elif plan.release and not plan.store:
        yield "No cluster was checked. To see whether one is ready for the update, add a must-gather or --live."
    elif plan.release and plan.store and (unseen := [k for k in READS.values() if not plan.store.coverage.has(k)]):
        yield f"The evidence lacks {listing(unseen, 4)}, so the cluster's readiness is only partly checked."
    running = cluster.to_version
    if not (plan.release and running):
        return
    if running == plan.release.version:
        yield f"The cluster has already begun or finished its move to {running}; give evidence from before that."
    elif cluster.mode == "update" and not cluster.completed:
        yield f"The cluster has not finished its update to {running}."
    if plan.previous_version not in ("", running):
        yield f"--from-release is {plan.previous_version}, but the cluster is at {running}."
