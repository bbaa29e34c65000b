"""Why a ClusterServiceVersion (CSV) does not succeed, from what OLM wrote in it and in the CSVs that it replaces."""

from datetime import datetime
from typing import NamedTuple

from graph.engine.claims import evidence
from models.kinds import kind_label
from models.objects.olm import ClusterServiceVersion, Requirement
from models.refs import Ref
from models.report import Evidence
from models.state.store import ObjectStore
from models.status import READY
from models.words import listing

_SUCCEEDED_ONCE = "install strategy completed"
_NOT_SERVED = "CRD version not served"
_LEAVING = ("Replacing", "Deleting")
_OPERATOR_GROUP = (
    "Give the namespace exactly one OperatorGroup, with target namespaces that the CSV's installModes allow."
)
_OTHER_OWNER = "Another operator provides the same APIs. Keep one of the two, and leave the CRDs in place."
_BY_REASON = {
    **dict.fromkeys(("NoOperatorGroup", "TooManyOperatorGroups", "UnsupportedOperatorGroup"), _OPERATOR_GROUP),
    **dict.fromkeys(("OwnerConflict", "InterOperatorGroupOwnerConflict"), _OTHER_OWNER),
}
_BY_KIND = {
    "CustomResourceDefinition": "Install {}, or the operator that provides it.",
    "APIService": "Install {}, or make its backend ready.",
    "ServiceAccount": "Restore {} and the roles that the CSV lists for it.",
    "ClusterServiceVersion": "Update Kubernetes, or choose a version of the operator with a lower minKubeVersion.",
}


class Stop(NamedTuple):
    """The step at which an install stands."""

    witness: Ref
    since: datetime | None
    what: str
    message: str
    remedy: str
    final: bool = False  # OLM will not try again
    needs_person: bool = False  # OLM tries again, but waiting does not cure it
    expected: bool = False  # the user has asked OLM to stop here
    cause: Ref | None = None
    also: tuple[Ref, ...] = ()
    facts: tuple[Evidence, ...] = ()


def has_succeeded(store: ObjectStore, ref: Ref) -> bool:
    """At any time since it was created. Its conditions are a log of its phases, which a snapshot shows too."""
    csv = store.get(ref, ClusterServiceVersion)
    if csv is None:
        return False
    for period in reversed(store.entries[ref].history.periods):
        if period.status is None:
            break
        if period.status is READY:
            return True
    return any(each.message.startswith(_SUCCEEDED_ONCE) for each in csv.status.conditions)


def unfinished(store: ObjectStore, csvs: dict[Ref, ClusterServiceVersion]) -> Stop | None:
    """`csvs` are those of one package, the newest last."""
    if not csvs:
        return None
    ref, csv = list(csvs.items())[-1]
    entry = store.entries[ref]
    if has_succeeded(store, ref):
        return _own_stop(store, ref, csv, entry.health_since) if csv.unmet else None
    if csv.status.phase in _LEAVING:
        return None
    stop = _own_stop(store, ref, csv, entry.created)
    old = ref._replace(name=csv.spec.replaces)
    if csv.status.reason == "OperatorConditionNotUpgradeable" and old in csvs:
        remedy = f"Do what the Upgradeable condition of the OperatorCondition {old.name} asks."
        return stop._replace(what=f"{old.name} does not allow its upgrade to {ref.name}", cause=old, remedy=remedy)
    if (blocker := _blocker(ref, csvs)) is None:
        return stop
    held = _own_stop(store, blocker, csvs[blocker], entry.created)
    facts = held.facts or (evidence(held.since, blocker, held.message or held.what),)
    return held._replace(
        what=f"{ref.name} waits for the CSV that it replaces; {held.what}",
        cause=held.cause or blocker,
        remedy=f"OLM replaces only a CSV that has succeeded. {held.remedy} Or delete {blocker}, which stops the "
        f"operator's pods until {ref.name} is installed; its CRDs and their objects stay.",
        facts=(*facts, evidence(entry.created, ref, f"replaces {csv.spec.replaces}, and is still Pending")),
    )


def _blocker(ref: Ref, csvs: dict[Ref, ClusterServiceVersion]) -> Ref | None:
    """A CSV stays Pending until the one that it replaces is Replacing, which only one that has succeeded becomes."""
    chain = [ref]
    while (csv := csvs[chain[-1]]).status.phase == "Pending" and not csv.unmet:
        old = ref._replace(name=csv.spec.replaces)
        if old in chain or old not in csvs or csvs[old].status.phase in ("Succeeded", *_LEAVING):
            break
        chain.append(old)
    return chain[-1] if len(chain) > 1 else None


def _own_stop(store: ObjectStore, ref: Ref, csv: ClusterServiceVersion, since: datetime | None) -> Stop:
    status = csv.status
    what = f"{ref.name} is {status.phase or 'without a status'}"
    if not csv.unmet:
        remedy = _BY_REASON.get(status.reason, f"Remove the cause that the status of {ref.name} gives.")
        return Stop(ref, since, what, status.message, remedy, needs_person=status.reason in _BY_REASON)
    unmet = {_required(store, ref, each): each for each in csv.unmet}
    cause, first = next(iter(unmet.items()))
    remedy = _BY_KIND.get(first.kind, "Provide {}.").format(cause)
    message = first.words
    if first.message == _NOT_SERVED:
        versions = listing(each.version for each in csv.definitions if each.name == cause.name and each.version)
        message += f" ({versions})" if versions else ""
        remedy = f"Set served: true for {versions or 'that version'} in {cause}."
    return Stop(
        ref,
        since,
        what if cause == ref else f"{what} and lacks {listing(each for each in unmet if each != ref)}",
        message,
        remedy,
        needs_person=first.message == _NOT_SERVED or cause == ref,
        cause=cause,
        also=tuple(unmet),
        facts=tuple(
            evidence(status.last_transition_time, ref, f"requires {need}: {it.words}") for need, it in unmet.items()
        ),
    )


def _required(store: ObjectStore, csv: Ref, requirement: Requirement) -> Ref:
    if requirement.kind == csv.kind:  # its minKubeVersion
        return csv
    label = kind_label(f"{requirement.group}/", requirement.kind)
    # A native API is listed by its kind alone.
    return store.catalog.ref(label, csv.namespace, requirement.name) if requirement.name else Ref("API", "", label)
