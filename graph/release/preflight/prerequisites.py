"""An object needs something that is deleted, or that is new and is applied after it or alongside it."""

from collections.abc import Iterator
from typing import NamedTuple

from graph.release.preflight.plan import Plan
from graph.release.preflight.prediction import Prediction
from graph.release.tool_orders import only_on_upgrade
from models.refs import Ref
from models.release import Manifest
from models.report import Evidence, Outcome, Race, Severity

_MOST_QUOTED = 5
_REFUSED_WITHOUT = ("Namespace", "CustomResourceDefinition")
# A cluster that is being updated usually has these, so their order alone is no fault.
_USUALLY_THERE = (*_REFUSED_WITHOUT, "PriorityClass")
_NEEDS = {
    "runs as": "runs as {}",
    "priority": "takes its priority from {}",
    "runtime": "runs with {}",
    "volume": "mounts {}",
    "environment": "takes its environment from {}",
    "namespace": "lies in {}",
    "kind": "is defined by {}",
}


class _User(NamedTuple):
    manifest: Manifest
    why: str
    gate: Ref | None  # what keeps the needed object from ever being applied


def late_prerequisites(plan: Plan) -> Iterator[Prediction]:
    """One prediction for each late object. What no manifest provides is taken to be made at run time."""
    users: dict[Ref, list[_User]] = {}
    for manifest in plan.applied():
        for need, why in plan.needs(manifest.ref, manifest.object).items():
            provider = plan.target.manifest(need)
            if provider and not (provider.tombstone or plan.target.before(need, manifest.ref) or plan.exists(need)):
                users.setdefault(need, []).append(_User(manifest, why, _gate(plan, manifest.ref, need)))
    for need, waiting in users.items():
        provider = plan.target.manifest(need)
        assert provider
        yield _predict(
            plan, provider, sorted(waiting, key=lambda each: (only_on_upgrade(each.manifest), not each.gate))
        )


def removed_prerequisites(plan: Plan) -> Iterator[Prediction]:
    """The release deletes something that one of its own workloads still needs."""
    users: dict[Ref, list[tuple[Manifest, str]]] = {}
    for manifest in plan.applied():
        for need, why in plan.needs(manifest.ref, manifest.object).items():
            users.setdefault(need, []).append((manifest, why))
    for tombstone in plan.target.manifests if plan.release else ():
        need = tombstone.ref
        if tombstone.tombstone and need in users:
            (first, why), *others = users[need]
            yield Prediction(
                rule="removed-prerequisite",
                severity=Severity.WARNING,
                outcome=Outcome.WILL_NOT_HEAL,
                subject=first.ref,
                cause=need,
                others=tuple(each.ref for each, _ in others),
                summary=f"{first.ref} {_NEEDS[why].format(need)}, which {plan.target_name} deletes; "
                "it will fail unless something else creates that again",
                evidence=(
                    *(plan.quote(each, _NEEDS[why].format(need)) for each, why in users[need][:_MOST_QUOTED]),
                    plan.quote(tombstone, "deletes it"),
                ),
                remedy=f"Delete the {need.kind} one release after the last that uses it.",
                check=(plan.commands.get(need),),
            )


def _gate(plan: Plan, user: Ref, need: Ref) -> Ref | None:
    if need.kind in _REFUSED_WITHOUT:
        return user if plan.target.halts_before(user, need) else None
    return plan.target.gate_between(user, need)


def _predict(plan: Plan, provider: Manifest, users: list[_User]) -> Prediction:
    need, worst = provider.ref, users[0]
    subject, unknown = worst.manifest.ref, plan.exists(provider.ref) is None
    harmless = unknown and (need.kind in _USUALLY_THERE or only_on_upgrade(worst.manifest))
    deadlock = worst.gate is not None and not harmless
    unretried = need.kind in _REFUSED_WITHOUT and not plan.release
    who = f"{subject} (and {len(users) - 1:,} more)" if len(users) > 1 else str(subject)
    effect = _effect(plan, worst, need)
    evidence = [plan.quote(each.manifest, _NEEDS[each.why].format(need)) for each in users[:_MOST_QUOTED]]
    if worst.gate not in (None, subject) and worst.gate and (gate := plan.target.manifest(worst.gate)):
        evidence.append(plan.quote(gate, f"the update waits here until {subject} runs"))
    evidence += [plan.quote(provider, "creates it"), Evidence(None, str(need), _absence(plan, need))]
    return Prediction(
        rule="wait-cycle" if deadlock else "late-prerequisite",
        severity=Severity.INFO if harmless else Severity.ERROR if deadlock else Severity.WARNING,
        outcome=Outcome.WILL_NOT_HEAL if worst.gate or unretried else Outcome.WAITING,
        subject=subject,
        cause=need,
        others=(*([worst.gate] if worst.gate else []), *(each.manifest.ref for each in users[1:])),
        summary=f"{who} {_NEEDS[worst.why].format(need)}, {_turn(plan, subject, need)}; "
        + (f"unless the cluster has it, {effect}" if unknown else effect),
        evidence=tuple(evidence),
        remedy=_remedy(plan, worst.manifest, need),
        check=(plan.commands.get(need),),
        race=Race(str(need), str(subject)),
    )


def _turn(plan: Plan, user: Ref, need: Ref) -> str:
    order = plan.target
    first, then = order.step(user), order.step(need)
    if not order.before(user, need):
        return f"which a parallel component ({order.component(need)}) creates"
    if first and then and first.name != then.name:
        return f"which comes later ({then.name}, after {first.name})"
    return "which comes later"


def _effect(plan: Plan, user: _User, need: Ref) -> str:
    applier = plan.target.applier
    if need.kind in _REFUSED_WITHOUT:
        if user.gate:
            return f"it will be refused, and {applier} will never get that far"
        return "it may be refused at first, which heals" if plan.release else "it will be refused until applied again"
    if user.gate:
        awaited = f"the {user.gate.kind}" if user.gate == user.manifest.ref else user.gate
        return f"this will deadlock, as {applier} waits for {awaited} in between"
    certain = "will" if plan.target.before(user.manifest.ref, need) else "may"
    return f"its pods {certain} be held up until then, which heals"


def _absence(plan: Plan, need: Ref) -> str:
    if plan.store and plan.store.absent(need):
        return "the cluster does not have it"
    if plan.previous:
        return f"nothing in {plan.previous_name} creates or uses it"
    return "whether the cluster has it is unknown"


def _remedy(plan: Plan, user: Manifest, need: Ref) -> str:
    if plan.release:
        return f"Put the {need.kind} ahead of {user.file} in the same component, or at a lower run level."
    if plan.target.applier == "Argo CD":
        return f"Give the {need.kind} the phase and sync wave of the {user.ref.kind}, or an earlier one."
    if plan.target.applier == "Helm":
        return f"Make the {need.kind} a hook that runs before the {user.ref.kind}, with a lower weight."
    return f"Move the {need.kind} ahead of the {user.ref.kind} in {user.file}, or into a file that sorts before it."
