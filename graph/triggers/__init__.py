"""What changed just before a fault began."""

from datetime import datetime, timedelta
from itertools import islice

from msgspec.structs import replace

from graph.cluster_state import ClusterState
from graph.engine.claims import Claim
from graph.explain import explain
from graph.queries.writes import action_of, as_trigger
from graph.triggers.revisions import last_revision
from models.delivery.marks import helm_record
from models.facts import CHANGED
from models.kinds import WORKLOAD_KINDS
from models.objects.times import ROUNDING
from models.refs import Ref
from models.report import Trigger
from models.state.history import Write
from models.words import listing, spell_duration

_OWN_REACH = timedelta(minutes=10)  # a rollout takes a while to reach the pod that fails
_NEAR_REACH = timedelta(minutes=2)  # for a write to something that the subject needs
_TOGETHER = timedelta(seconds=10)  # the writes of one release or one command
_MOST_HARMED = 3
# These writers only react to another write or to the fault itself, so they are never the trigger.
_FOLLOWERS = ("kube-controller-manager", "kube-scheduler", "kubelet", "system:node:", "system:serviceaccount:kube-")
_OPAQUE_KINDS = frozenset({"Secret", "ConfigMap", *WORKLOAD_KINDS})  # a write can matter though we see no change
# To list what these select would cost a look at every node or workload, for each finding.
_WIDE_KINDS = frozenset({"MachineConfigPool", "PodDisruptionBudget"})
_DERIVED_KINDS = frozenset({"ReplicaSet", "Node", "ClusterOperator", "ClusterVersion"})


def trigger_of(state: ClusterState, claim: Claim, began: datetime | None) -> Trigger | None:
    """The last write before the fault to its subject, its cause or something that they need. None if we saw none."""
    if began is None:
        return None
    starts = dict.fromkeys(filter(None, (claim.subject, claim.cause, *islice(claim.harms, _MOST_HARMED))), False)
    walked = {ref: False for ref in starts if ref.kind not in _WIDE_KINDS}
    near = dict.fromkeys([*starts, *(path.objects[-1] for path in explain(state, walked, began, longest=2))])
    writes = [
        (ref, write)
        for ref in near
        if ref.kind not in _DERIVED_KINDS and (entry := state.store.entries.get(ref))
        if not helm_record(ref, entry.object.metadata)  # it only tells how the rollout goes
        for write in entry.history.writes
        if write.witnessed and not write.actor.startswith(_FOLLOWERS)
        if write.actor or ref.kind in _OPAQUE_KINDS or write.how is not CHANGED or write.fields
        if began - (_OWN_REACH if ref in starts else _NEAR_REACH) <= write.at <= began + ROUNDING
    ]
    if writes:
        return _seen(claim.subject, writes, began)
    revised = last_revision(state.store, claim.subject)
    return revised if revised and revised.at and -ROUNDING <= began - revised.at <= _OWN_REACH else None


def _seen(subject: Ref, writes: list[tuple[Ref, Write]], began: datetime) -> Trigger:
    last = max((write for _, write in writes), key=lambda write: write.at)
    together: dict[Ref, Write] = {}
    for ref, write in writes:
        if last.at - write.at <= _TOGETHER and (write.actor == last.actor or not (write.actor and last.actor)):
            first = together.setdefault(ref, write)
            if write.how is CHANGED:
                together[ref] = replace(first, after=write.after, actor=first.actor or write.actor)
    # The write whose fields we can show comes first, and of those the subject's.
    ref = min(together, key=lambda each: (together[each].how is CHANGED and not together[each].fields, each != subject))
    write = together.pop(ref)
    actions = [
        action_of(ref, write, named=ref != subject),
        *(action_of(*each, named=True) for each in together.items()),
    ]
    delay = began - write.at
    after = f"{spell_duration(delay)} later" if delay >= ROUNDING else "at once"
    return as_trigger(ref, write, f"{listing(actions)}; the fault began {after}")
