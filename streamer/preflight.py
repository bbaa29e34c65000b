"""Read preflight's inputs into a plan, and check the plan."""

from collections.abc import Collection
from functools import partial

from msgspec.structs import replace

from graph.release.apply_order import ApplyOrder
from graph.release.cvo_filters import Selection, feature_sets, profiles, selection_for
from graph.release.cvo_order import ReleaseOrder
from graph.release.preflight.plan import Plan
from graph.release.preflight.report import preflight_graph, preflight_report
from models.errors import InputError
from models.objects.openshift import ClusterVersion
from models.refs import CLUSTER_VERSION
from models.release import Release
from models.report import Report
from models.settings import Settings
from models.state.store import ObjectStore
from models.words import listing
from streamer.engine import Engine
from streamer.sources.manifests.fixed_fields import observed_fixed_fields
from streamer.views.result import Result


def release_orders(
    target: Release, previous: Release | None, cluster: Engine | None, profile: str | None, feature_set: str | None
) -> tuple[ApplyOrder, ApplyOrder | None]:
    """The order of both releases, with the cluster's profile and feature set unless the user chose others."""
    selection = _selection(target, cluster.store) if cluster else Selection()
    if profile:
        selection = replace(selection, profile=_chosen("profile", profile, profiles(target)))
    if feature_set:
        selection = replace(selection, feature_set=_chosen("feature set", feature_set, feature_sets(target)))
    order = ReleaseOrder(target, selection)
    if not order.steps:
        known = listing(sorted(profiles(target)), 9)
        raise InputError(f"the release has no manifest for the profile {selection.profile}; --profile takes {known}")
    return order, ReleaseOrder(previous, selection) if previous else None


def check(target: ApplyOrder, previous: ApplyOrder | None, cluster: Engine | None, settings: Settings) -> Result:
    plan = Plan(target, previous, cluster.store if cluster else None)
    plan.observed_fixed = {
        each.ref: observed_fixed_fields(each.ref.kind, body)
        for each in target.manifests
        if (body := plan.observed(each.ref))
    }
    state, observed = (cluster.state, cluster.report()) if cluster else (None, Report())
    report = preflight_report(plan, settings, state, observed)
    return Result(report, partial(preflight_graph, plan, report.findings))


def _selection(release: Release, store: ObjectStore) -> Selection:
    version = store.get(CLUSTER_VERSION, ClusterVersion)
    operators = [entry.ref for entry in store.of_kind("ClusterOperator")]
    return selection_for(release, version, operators) if version else Selection()


def _chosen(what: str, typed: str, known: Collection[str]) -> str:
    for name in known:
        if name.lower() == typed.lower():
            return name
    raise InputError(f"the release has no {what} {typed!r}; it has {listing(sorted(known), 9) or 'none'}")
