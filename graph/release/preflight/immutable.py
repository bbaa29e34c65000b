"""A manifest changes a field that the API server will not let it change."""

import re

from graph.engine.claims import Claim
from graph.engine.commands import loss_on_deletion
from graph.release.preflight.plan import Plan, Predictions, sentence
from models.kinds import DATA_KINDS
from models.release import SERVER_ASSIGNED, Manifest
from models.report import Outcome, Severity
from models.words import excerpt, listing

_LISTS = re.compile(r"(?:(?<=containers)|(?<=volumeClaimTemplates))\.")
_WITHHELD = ("one value", "another")


def immutable_changes(plan: Plan) -> Predictions:
    for manifest in plan.applied():
        ref = manifest.ref
        # The CVO copies a Service's ports, selector and type, and leaves its address alone.
        if not plan.exists(ref) or (plan.release and ref.kind == "Service"):
            continue
        if plan.target.recreates(ref) and (plan.release or ref.kind not in DATA_KINDS):
            continue
        shipped = plan.shipped(ref)
        current = (shipped.fixed if shipped else {}) | plan.observed_fixed.get(ref, {})
        changes = {
            path: (current[path], new)
            for path, new in manifest.fixed.items()
            if path in current and _differs(current[path], new)
        }
        # The CVO merges a pod template into the Job that it finds, so its manifests alone do not tell.
        if shipped and not (changes or plan.release):
            paths = (path for path, old in shipped.fingerprints.items() if manifest.fingerprints.get(path) != old)
            changes = dict.fromkeys(paths, _WITHHELD)
        if changes:
            yield "immutable-change", _predict(plan, manifest, changes)


def _differs(old: str, new: str) -> bool:
    """An address that the server assigned could be any, except that it is not `None`."""
    if SERVER_ASSIGNED in (old, new):
        return new == "None"
    return old != new


def _predict(plan: Plan, manifest: Manifest, changes: dict[str, tuple[str, str]]) -> Claim:
    ref = manifest.ref
    shown = {path: [excerpt(value, 120) or '""' for value in values] for path, values in changes.items()}
    withheld = _WITHHELD in changes.values()
    changed = listing(path if withheld else f"{path} from {old} to {new}" for path, (old, new) in shown.items())
    level = plan.release.level(ref) if plan.release else None
    shipped = plan.shipped(ref)
    severity, effect = Severity.ERROR, "which the API server will refuse"
    remedy = f"Keep the old value, or give the {ref.kind} a new name and delete the old one"
    remedy += ' with a manifest annotated release.openshift.io/delete: "true".' if plan.release else "."
    if plan.target.recreates(ref):
        severity, effect = Severity.WARNING, f"so {plan.target.applier} will delete it and create it again"
        remedy = "Keep the old value, or back its data up first."
    elif shipped and shipped.has_ttl and not plan.observed(ref):
        severity, effect = Severity.INFO, f"{effect} only if ttlSecondsAfterFinished has not yet removed the old Job"
    elif level:
        effect += f"; the update will stop at level {level}"
    paths = (_LISTS.sub("[*].", path) for path in changes)
    return Claim(
        subject=ref,
        since=None,
        severity=severity,
        outcome=Outcome.WILL_NOT_HEAL,
        summary=sentence(f"{ref} changes {changed}, {effect}"),
        evidence=(
            *(plan.quote_current(ref, f"{path} is {old}") for path, (old, _) in shown.items()),
            *(plan.quote(manifest, f"{path} is {new}") for path, (_, new) in shown.items()),
        ),
        remedy=remedy + loss_on_deletion(ref),
        check=(plan.commands.get(ref) if withheld else plan.commands.fields(ref, *paths),),
    )
