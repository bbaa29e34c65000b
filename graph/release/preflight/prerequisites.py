"""An object needs something that is deleted, or that is new and is applied after it or alongside it."""

from collections.abc import Iterator
from typing import NamedTuple

from graph.engine.claims import Claim, evidence, race
from graph.release.preflight.needs import Need, direct_needs, needs
from graph.release.preflight.plan import Plan, Predictions, sentence
from graph.release.tool_orders.helm import only_on_upgrade
from models.kinds import RBAC_KINDS
from models.refs import Ref
from models.release import Manifest
from models.report import Outcome, Severity

_MOST_QUOTED = 5
_REFUSED_WITHOUT = ("Namespace", "CustomResourceDefinition")
# A cluster that is being updated usually has these, so their order alone is no fault.
_USUALLY_THERE = (*_REFUSED_WITHOUT, "PriorityClass", "RuntimeClass")


class _Late(NamedTuple):
    user: Manifest
    need: Need
    gate: Ref | None  # what keeps the needed object from ever being applied
    harmless: bool


def late_prerequisites(plan: Plan) -> Predictions:
    """One finding for each late object. What no manifest provides is taken to be made at run time."""
    users: dict[Ref, list[_Late]] = {}
    for manifest in plan.applied():
        for late in _late_needs(plan, manifest):
            users.setdefault(late.need.ref, []).append(late)
    for need, waiting in users.items():
        waiting = [each for each in waiting if not each.harmless] or waiting
        # A pod may start without a role or a binding, so a late one is not reported as a deadlock.
        deadlock = need.kind not in RBAC_KINDS and any(each.gate and not each.harmless for each in waiting)
        for late in waiting:
            yield "wait-cycle" if deadlock else "late-prerequisite", _claim(plan, late, waiting[:_MOST_QUOTED])


def removed_prerequisites(plan: Plan) -> Predictions:
    """A tombstone, or a hook's delete policy, deletes something that another of the manifests still needs."""
    for user in plan.applied():
        for need in direct_needs(plan, user):
            gone = plan.target.manifest(need.ref)
            if gone and plan.release and gone.tombstone:
                fate = f"{plan.target_name} deletes"
                remedy = f"Delete the {gone.ref.kind} one release after the last that uses it."
            elif gone and plan.target.before(gone.ref, user.ref) and plan.target.is_deleted_before(gone, user):
                fate = f"{plan.target.applier} deletes once its hooks have succeeded"
                remedy = f"Change the hook-delete-policy of the {gone.ref.kind}, so that success does not delete it."
            else:
                continue
            claim = Claim(
                subject=user.ref,
                cause=need.ref,
                shared_cause=need.ref,
                since=None,
                severity=Severity.WARNING,
                outcome=Outcome.WILL_NOT_HEAL,
                summary=sentence(
                    f"{user.ref} {need.words}, which {fate}; it will fail unless something creates that again"
                ),
                evidence=(plan.quote(user, need.words), plan.quote(gone, "deletes it")),
                remedy=remedy,
                check=(plan.commands.get(need.ref),),
            )
            yield "removed-prerequisite", claim


def _late_needs(plan: Plan, user: Manifest) -> Iterator[_Late]:
    for need in needs(plan, user):
        if not _is_late(plan, user.ref, need):
            continue
        others = (each for each in need.alternatives if each != need.ref)
        served = any(not _is_late(plan, user.ref, need._replace(ref=each)) for each in others)
        permission = need.ref.kind in RBAC_KINDS
        if served and not permission:
            continue
        never_installs = plan.target.cannot_build(user.ref, need.ref)
        doubtful = (need.ref.kind in _USUALLY_THERE and not never_installs) or only_on_upgrade(user) or served
        yield _Late(user, need, _gate(plan, user.ref, need.ref), doubtful and plan.exists(need.ref) is None)


def _is_late(plan: Plan, user: Ref, need: Need) -> bool:
    order, provider = plan.target, plan.target.manifest(need.ref)
    if provider is None or provider.tombstone or order.before(need.ref, user) or plan.exists(need.ref):
        return False
    if need.direct or _gate(plan, user, need.ref):
        return True
    # A short wait for a certificate or a role is ordinary.
    return need.of_pods and order.may_wait_between(user, need.ref)


def _gate(plan: Plan, user: Ref, need: Ref) -> Ref | None:
    if need.kind in _REFUSED_WITHOUT:
        return user if plan.target.halts_before(user, need) else None
    return plan.target.gate_between(user, need)


def _claim(plan: Plan, late: _Late, quoted: list[_Late]) -> Claim:
    subject, need, gate = late.user.ref, late.need.ref, late.gate
    provider = plan.target.manifest(need)
    assert provider
    deadlock = gate is not None and need.kind not in RBAC_KINDS
    unretried = need.kind in _REFUSED_WITHOUT and not plan.release
    facts = [plan.quote(each.user, each.need.words) for each in (late, *quoted)]
    if gate and gate != subject and (awaited := plan.target.manifest(gate)):
        facts.append(plan.quote(awaited, f"the update waits here until {subject} runs"))
    unless = "unless the cluster has it, " if plan.exists(need) is None else ""
    return Claim(
        subject=subject,
        cause=need,
        shared_cause=need,
        also=[gate] if gate else [],
        since=None,
        severity=Severity.INFO if late.harmless else Severity.ERROR if deadlock else Severity.WARNING,
        outcome=Outcome.WILL_NOT_HEAL if gate or unretried else Outcome.WAITING,
        summary=sentence(f"{subject} {late.need.words}, {_turn(plan, subject, need)}; {unless}{_effect(plan, late)}"),
        evidence=(*facts, plan.quote(provider, "creates it"), evidence(None, need, _absence(plan, need))),
        remedy=plan.target.how_to_reorder(need, late.user),
        check=(plan.commands.get(need),),
        race=race(need, subject, None, None),
    )


def _turn(plan: Plan, user: Ref, need: Ref) -> str:
    order = plan.target
    first, then = order.step(user), order.step(need)
    if order.cannot_build(user, need):
        return "which is a template of the same chart"
    if not order.before(user, need):
        return f"which a parallel component ({order.component(need)}) creates"
    if first and then and first.name != then.name:
        return f"which comes later ({then.name}, after {first.name})"
    reason = order.order_within_step(user)
    return f"which comes later, as {reason}" if reason else "which comes later"


def _effect(plan: Plan, late: _Late) -> str:
    order, user, need = plan.target, late.user.ref, late.need.ref
    if order.cannot_build(user, need):
        return f"{order.applier} will stop before it applies anything, as it cannot look up the kind"
    if need.kind in _REFUSED_WITHOUT:
        if late.gate:
            return f"it will be refused, and {order.applier} will never get that far"
        return "it may be refused at first, which heals" if plan.release else "it will be refused until applied again"
    if late.gate:
        awaited = f"the {user.bare_kind}" if late.gate == user else late.gate
        condition = " if its pods need that permission" if need.kind in RBAC_KINDS else ""
        return f"this will deadlock{condition}, as {order.applier} waits for {awaited} in between"
    certain = "will" if order.before(user, need) and need.kind not in RBAC_KINDS else "may"
    waits = order.deadlocks_under_wait(user, need)
    return f"its pods {certain} be held up until then, which " + ("deadlocks under --wait" if waits else "heals")


def _absence(plan: Plan, need: Ref) -> str:
    if plan.store and plan.store.absent(need):
        return "the cluster does not have it"
    if plan.previous:
        return f"nothing in {plan.previous_name} leaves it in the cluster or uses it"
    return "whether the cluster has it is unknown"
