"""A manifest of an OpenShift release waits for the earlier ones, which the cluster-version operator (CVO) must finish.

What such an earlier one lacks is often shown by a message alone, so those waits are here too.
"""

from collections.abc import Iterator
from dataclasses import replace

from graph.cluster_state import ClusterState
from graph.engine.claims import Claim, evidence, race
from graph.queries.messages import named_resources
from graph.queries.messages.mentions import Problem
from graph.queries.workloads import crashes, each_pod
from graph.release.cvo_order import ReleaseOrder
from graph.rules.ordering.wait_cycle.rings import Ring, Wait, by_way_of
from models.kinds import WORKLOAD_KINDS
from models.objects.workloads import Workload
from models.refs import CLUSTER_VERSION, Ref
from models.report import Evidence
from models.status import FAILED

_CRASH_LOOP = 2  # restarts


def waits(state: ClusterState, ref: Ref) -> Iterator[Wait]:
    order, store, update = state.release, state.store, state.update
    if order is None or (update.target and not (update.under_way and order.is_for(update.target))):
        return
    if (manifest := order.manifest(ref)) is None:
        makers = order.providers.get(ref, {}) if ref.kind == "Secret" else {}
        for maker in makers if all(map(store.absent, (ref, *makers))) else ():
            yield Wait(maker, ref, None, [evidence(None, ref, f"does not exist, and would be made for {maker}")])
        return
    if ref.kind in WORKLOAD_KINDS:
        yield from _of_workload(state, order, ref)
    if not (manifest.tombstone or store.present(ref)):
        refusals = _refused(state)
        if said := refusals.get(ref):
            yield from (Wait(need, ref, said.at, [said]) for need in order.containers(ref) if store.absent(need))
        for held in (*refusals, *(each.ref for each in order.manifests if each.ref.kind in WORKLOAD_KINDS)):
            if gate := _gate(state, order, held, ref):
                yield _turn(state, order, held, gate, ref)


def may_hold(state: ClusterState, ref: Ref) -> bool:
    """Whether this is a workload of the release that is not ready, or of which the evidence can show only the pods."""
    shipped = state.release and ref.kind in WORKLOAD_KINDS and state.release.manifest(ref)
    return bool(shipped) and (ref in state.store.not_ready or not state.store.coverage.has_state(ref.kind))


def starts(state: ClusterState) -> list[Ref]:
    """What can hold the release up without a change of its own in the evidence."""
    unseen = (each.ref for each in (state.release.manifests if state.release else ()) if may_hold(state, each.ref))
    return [*_refused(state), *(ref for ref in unseen if ref not in state.store.not_ready)]


def _refused(state: ClusterState) -> dict[Ref, Evidence]:
    """The manifests that the CVO has failed to apply in this update. Failing can be False between its attempts."""
    order, entry = state.release, state.store.present(CLUSTER_VERSION)
    if not (order and entry):
        return {}
    periods = (each for each in entry.history.periods if each.since >= (state.update.started or each.since))
    said = [(each.since, each.message) for each in periods if each.status is FAILED]
    if failing := entry.object.condition("Failing", "True"):
        said.append((failing.last_transition_time or entry.health_since, failing.message))
    return {
        each.ref: evidence(since, CLUSTER_VERSION, f"Failing=True: {message}")
        for since, message in sorted(said, reverse=True)
        for named in named_resources(message)
        for each in order.manifests
        # The message gives the kind in lower case, and without its group.
        if each.ref[1:] == named[1:] and each.ref.bare_kind.lower() == named.kind.lower()
    }


def _of_workload(state: ClusterState, order: ReleaseOrder, ref: Ref) -> Iterator[Wait]:
    store, body = state.store, state.store.get(ref, Workload)
    for name, pod in each_pod(store, ref, unready=True):
        if (crash := crashes(pod)) and crash.restarts >= _CRASH_LOOP:
            since, sign = pod.metadata.creation_timestamp, evidence(crash.at, name, crash.words)
            bindings = order.providers.get(Ref("ServiceAccount", ref.namespace, pod.spec.account), ())
            yield from (Wait(each, ref, since, [sign], inferred=True) for each in bindings if store.absent(each))
            break
    for said in state.complaints.by(ref, Problem.NOT_FOUND):
        need, edge = said.about, state.graph.edge(said.about, ref)
        still_needed = body is None or (edge and not edge.until and not body.rolled_out)
        if still_needed and order.manifest(need) and not store.present(need):
            sign = evidence(said.first, said.witness, said.message)
            yield Wait(need, ref, said.first, [sign], inferred=not store.absent(need))


def _gate(state: ClusterState, order: ReleaseOrder, held: Ref, need: Ref) -> Ref | None:
    """What the CVO waits for between the two, unless it has got past that."""
    update, is_refused = state.update, need in order.containers(held)
    gate = (held if order.halts_before(held, need) else None) if is_refused else order.gate_between(held, need)
    # An install runs every component at once.
    if gate is None or (update.is_install and not order.in_series(gate, need)):
        return None
    track = state.operators.states.get(gate) if gate.kind == "ClusterOperator" else None
    return None if track and track.version == update.target != update.source and track.version else gate


def _turn(state: ClusterState, order: ReleaseOrder, held: Ref, gate: Ref, need: Ref) -> Wait:
    files = {ref: manifest.file for ref in (held, gate, need) if (manifest := order.manifest(ref))}

    def reword(claim: Claim, ring: Ring) -> Claim:
        awaited = "it" if gate == held else f"{gate}, which cannot finish without that {held.kind}"
        step = "waits for" if held.kind in WORKLOAD_KINDS else "keeps trying to apply"
        between = [each.then for each in ring[2:]]
        unbound = [ref for ref, makers in order.providers.items() if ref.kind == "ServiceAccount" and need in makers]
        return replace(
            claim,
            subject=held,
            cause=need,
            summary=lambda duration: (
                f"{held} {duration.was} deadlocked for {duration.lasted}: it needs {need}{by_way_of(ring[2:])}, "
                f"but before creating that, the cluster-version operator {step} {awaited}."
            ),
            evidence=[fact for each in (*ring[1:], ring[0]) for fact in each.evidence],
            check=[state.commands.get(need), state.commands.run("adm", "upgrade")],
            remedy=f"Create {need} by hand, from {files[need]}. In the release, put it ahead of {files[held]}.",
            race=race(need, held, None, claim.since),
            harms=[need, *between, *unbound] if held.kind in WORKLOAD_KINDS else [need, CLUSTER_VERSION],
        )

    facts = [
        evidence(None, gate, f"{files[gate]}: the release goes no further until this is done"),
        evidence(None, need, f"{files[need]}: created only after that"),
    ]
    # It outranks a webhook's refusal, as the order of the release is what has to be corrected.
    return Wait(held, need, None, facts, via=[gate], reword=reword, rank=1)
