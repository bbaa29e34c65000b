"""Turn an OLM package (a Subscription and its ClusterServiceVersions) into signals for the state machines."""

import re

from graph.rollout.operators.state import OperatorState, OperatorStatus, Signal
from models.machines import Phase, Progress, Symptom
from models.objects.olm import ClusterServiceVersion, Subscription
from models.objects.workloads import Deployment
from models.refs import Ref
from models.state.store import ObjectStore

_VERSION_SUFFIX = re.compile(r"\.v?\d.*")


def package_of(store: ObjectStore, csv: Ref) -> Ref:
    """The Subscription behind a CSV. Without one, the CSV's name, less its version, stands for the chain."""
    stem = _VERSION_SUFFIX.sub("", csv.name)
    for ref, subscription in store.all("Subscription", Subscription, csv.namespace):
        names = (subscription.status.current_csv, subscription.status.installed_csv, subscription.spec.name)
        if stem in (_VERSION_SUFFIX.sub("", name) for name in names):
            return ref
    return csv._replace(name=stem)


def versions_of(store: ObjectStore, package: Ref) -> dict[Ref, ClusterServiceVersion]:
    """The package's CSVs, the newest last."""
    every = store.all("ClusterServiceVersion", ClusterServiceVersion, package.namespace)
    chain = {ref: csv for ref, csv in every if not csv.copied and package_of(store, ref) == package}
    replaced = {csv.spec.replaces for csv in chain.values()}
    return dict(sorted(chain.items(), key=lambda pair: (pair[0].name not in replaced, pair[0].name)))


def deployments_of(store: ObjectStore, package: Ref) -> list[Ref]:
    return [ref for csv in versions_of(store, package) for ref in store.owned_by(csv) if ref.kind == "Deployment"]


def read_package(store: ObjectStore, state: OperatorState) -> OperatorStatus:
    subscription = store.get(state.ref, Subscription)
    name = (subscription.spec.name if subscription else state.name) or state.ref.name
    chain = versions_of(store, state.ref)
    if not chain:
        if subscription is None:
            return OperatorStatus(name, state.version, [Signal(Progress.GONE, "deleted")])
        return OperatorStatus(
            name, "", [Signal(Progress.SILENT, "subscribed", subscription.metadata.creation_timestamp)]
        )
    ref, newest = list(chain.items())[-1]
    status = newest.status
    version = newest.spec.version or ref.name
    said = f"{ref.name} is {status.phase or 'new'}" + (f": {status.message}" if status.message else "")
    # A broken CSV keeps cycling through Succeeded. That affects its health, and is not a new rollout.
    arrived = status.phase == "Succeeded" or (state.phase is Phase.CURRENT and state.version == version)
    rolling = status.phase in ("Installing", "Failed")
    progress = Progress.ARRIVED if arrived else Progress.ROLLING if rolling else Progress.BEHIND
    deployments = [each for ref in deployments_of(store, state.ref) if (each := store.get(ref, Deployment))]
    if status.phase == "Failed" or (arrived and any(each.wanted and not each.ready for each in deployments)):
        health = Signal(Symptom.DOWN, said if status.phase != "Succeeded" else "its Deployment has no ready pod")
    elif arrived or len(chain) > 1:
        health = Signal(Symptom.WELL, said)
    else:
        health = Signal(Symptom.UNTOLD, said)
    since = status.last_transition_time
    earlier = [Signal(Progress.BEHIND, f"{ref.name} was created", newest.metadata.creation_timestamp)]
    signals = [Signal(progress, said, since), health._replace(since=since)]
    return OperatorStatus(name, version if arrived else state.version, signals, earlier)
