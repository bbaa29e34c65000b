"""A manifest changes a field that the API server will not let it change."""

from collections.abc import Iterator

from graph.release.preflight.plan import Plan
from graph.release.preflight.prediction import Prediction
from models.release import SERVER_ASSIGNED, Manifest
from models.report import Outcome, Severity
from models.words import excerpt, listing


def immutable_changes(plan: Plan) -> Iterator[Prediction]:
    for manifest in plan.applied():
        ref = manifest.ref
        # The CVO copies a Service's ports, selector and type, and leaves its address alone.
        if not plan.exists(ref) or plan.target.recreates(ref) or (plan.release and ref.kind == "Service"):
            continue
        shipped = plan.shipped(ref)
        current = (shipped.fixed if shipped else {}) | plan.observed_fixed.get(ref, {})
        changes = {
            path: (current[path], new)
            for path, new in manifest.fixed.items()
            if path in current and _differs(current[path], new)
        }
        if changes:
            yield _predict(plan, manifest, changes)


def _differs(old: str, new: str) -> bool:
    """An address that the server assigned could be any, except that it is not `None`."""
    if SERVER_ASSIGNED in (old, new):
        return new == "None"
    return old != new


def _predict(plan: Plan, manifest: Manifest, changes: dict[str, tuple[str, str]]) -> Prediction:
    ref = manifest.ref
    shown = {path: [excerpt(value, 120) or '""' for value in values] for path, values in changes.items()}
    changed = listing(f"{path} from {old} to {new}" for path, (old, new) in shown.items())
    level = plan.release.level(ref) if plan.release else None
    return Prediction(
        rule="immutable-change",
        severity=Severity.ERROR,
        outcome=Outcome.WILL_NOT_HEAL,
        subject=ref,
        summary=f"{ref} changes {changed}, which the API server will refuse"
        + (f"; the update will stop at level {level}" if level else ""),
        evidence=(
            *(plan.quote_current(ref, f"{path} is {old}") for path, (old, _) in shown.items()),
            *(plan.quote(manifest, f"{path} is {new}") for path, (_, new) in shown.items()),
        ),
        remedy=f"Keep the old value, or give the {ref.kind} a new name and delete the old one"
        + (' with a manifest annotated release.openshift.io/delete: "true".' if plan.release else "."),
        check=(plan.commands.get(ref),),
    )
