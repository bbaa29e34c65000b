"""The cluster-version operator (CVO) waits for something that needs a manifest which it has not reached."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from graph.complaints import Complaint
from graph.engine.claims import Claim, evidence, race, seen_if
from graph.engine.rule import Rule
from graph.queries.messages import named_resources
from graph.queries.messages.mentions import Problem
from graph.queries.workloads import crashes, pods_of, workload_of
from graph.release.cvo_order import ReleaseOrder
from graph.rules.ordering.wait_cycle import ABOUT, HELD
from models.facts import REQUESTS
from models.kinds import WORKLOAD_KINDS
from models.objects.cluster import RoleBinding
from models.objects.pods import Pod
from models.objects.workloads import Workload
from models.refs import CLUSTER_VERSION, Ref
from models.report import Evidence, Outcome, Severity
from models.state.changes import Change

_NEEDED_KINDS = frozenset(
    {"ServiceAccount", "Secret", "ConfigMap", "PersistentVolumeClaim", "PriorityClass"}
    | {"RoleBinding", "ClusterRoleBinding", "Namespace", "CustomResourceDefinition"}
)
_CRASH_LOOP = 2  # restarts

Pair = tuple[Ref, Ref]  # what is held up, and its need


class _Wait(NamedTuple):
    since: datetime
    sign: Evidence
    certain: bool


class ReleaseCycle(Rule[Pair]):
    about = ABOUT
    variant = """In an OpenShift release, the cluster-version operator waits for a workload or its ClusterOperator, but
    the workload needs an object or a role binding from a later manifest. Or a manifest is refused because its Namespace
    or its CRD comes later."""
    needs = ((*sorted(WORKLOAD_KINDS), "ClusterVersion", "Event", REQUESTS),)
    reads_writes = True
    kinds = WORKLOAD_KINDS | _NEEDED_KINDS | {"Pod", "ClusterVersion", "ClusterOperator"}
    thresholds = (HELD,)

    def prepare(self) -> None:
        self._waits: dict[Pair, _Wait] = {}
        self._crashing: dict[Ref, None] = {}

    def on_complaint(self, complaint: Complaint) -> None:
        if self.state.release and complaint.problem is Problem.NOT_FOUND and complaint.victim.kind in WORKLOAD_KINDS:
            sign = evidence(complaint.first, complaint.witness, complaint.message)
            self._note((complaint.victim, complaint.about), _Wait(complaint.first, sign, certain=True))

    def on_change(self, change: Change) -> None:
        if self.state.release is None:
            return
        if change.ref == CLUSTER_VERSION:
            self._note_refusals(self.state.release, change)
        elif isinstance(change.object, Pod) and (crash := crashes(change.object)) and crash.restarts >= _CRASH_LOOP:
            # Its owners may be listed after it.
            self._crashing[change.ref] = None
            self.enqueue((change.ref, change.ref))
        for key in self._waits:
            if change.ref in key or change.ref.kind in ("ClusterVersion", "ClusterOperator"):
                self.enqueue(key)

    def evaluate(self, key: Pair) -> Iterator[Claim]:
        held, need = key
        order = self.state.release
        if order and held in self._crashing:
            del self._crashing[held]
            self._note_crash(order, held)
        if order is None or (wait := self._waits.get(key)) is None:
            return
        gate = self._gate(order, held, need)
        if gate is None or self.store.present(need) or not self._still_needs(held, need):
            del self._waits[key]
            return
        if not self.lasted(wait.since, HELD):
            return
        awaited = "it" if gate == held else f"{gate}, which cannot finish without that {held.kind}"
        step = "waits for" if held.kind in WORKLOAD_KINDS else "keeps trying to apply"
        files = {ref: manifest.file for ref in (held, gate, need) if (manifest := order.manifest(ref))}
        yield Claim(
            subject=held,
            cause=need,
            since=wait.since,
            severity=Severity.ERROR,
            outcome=Outcome.WILL_NOT_HEAL,
            certainty=seen_if(wait.certain and self.store.absent(need)),
            summary=lambda duration: (
                f"{held} {duration.was} deadlocked for {duration.lasted}: it needs {need}, but before creating that, "
                f"the cluster-version operator {step} {awaited}."
            ),
            evidence=[
                wait.sign,
                evidence(None, gate, f"{files[gate]}: the release goes no further until this is done"),
                evidence(None, need, f"{files[need]}: created only after that"),
            ],
            also=[gate],
            check=[self.state.commands.get(need), self.state.commands.run("adm", "upgrade")],
            remedy=f"Create {need} by hand, from {files[need]}. In the release, put it ahead of {files[held]}.",
            race=race(need, held, None, wait.since),
            harms=[need] if held.kind in WORKLOAD_KINDS else [need, CLUSTER_VERSION],
        )

    def _note(self, key: Pair, wait: _Wait) -> None:
        if self.state.release and self.state.release.manifest(key[1]):
            self._waits[key] = min(self._waits.get(key, wait), wait, key=lambda each: each.since)
            self.enqueue(key)

    def _note_refusals(self, order: ReleaseOrder, change: Change) -> None:
        failing = change.object.condition("Failing", "True")
        for named in named_resources(failing.message) if failing else ():
            assert failing
            since = failing.last_transition_time or change.at
            wait = _Wait(since, evidence(since, CLUSTER_VERSION, f"Failing=True: {failing.message}"), certain=True)
            # The message gives the kind in lower case, and without its group.
            for each in order.manifests:
                if each.ref[1:] == named[1:] and each.ref.kind.partition(".")[0].lower() == named.kind.lower():
                    for need in order.containers(each.ref):
                        self._note((each.ref, need), wait)

    def _note_crash(self, order: ReleaseOrder, ref: Ref) -> None:
        pod, workload = self.store.get(ref, Pod), workload_of(self.store, ref)
        if not (pod and workload and order.manifest(workload) and (crash := crashes(pod))):
            return
        since = pod.metadata.creation_timestamp or self.state.now
        for each in order.manifests:
            if isinstance(each.object, RoleBinding) and any(
                (it.kind, it.namespace or each.ref.namespace, it.name)
                == ("ServiceAccount", ref.namespace, pod.spec.account)
                for it in each.object.subjects
            ):
                self._note((workload, each.ref), _Wait(since, evidence(crash.at, ref, crash.words), certain=False))

    def _gate(self, order: ReleaseOrder, held: Ref, need: Ref) -> Ref | None:
        """What the CVO waits for between the two, if it is applying this release and has not got past that."""
        update, provider = self.state.update, order.manifest(need)
        if provider is None or provider.tombstone or not order.manifest(held):
            return None
        if update.target and not (update.under_way and order.is_for(update.target)):
            return None
        refused = need in order.containers(held)
        gate = (held if order.halts_before(held, need) else None) if refused else order.gate_between(held, need)
        # An install runs every component at once.
        if gate is None or (update.is_install and not order.in_series(gate, need)):
            return None
        track = self.state.operators.states.get(gate) if gate.kind == "ClusterOperator" else None
        return None if track and track.version == update.target != update.source and track.version else gate

    def _still_needs(self, held: Ref, need: Ref) -> bool:
        body = self.store.get(held, Workload)
        if need.kind in ("RoleBinding", "ClusterRoleBinding"):
            return self.store.absent(need) and not all(pod.ready for pod in pods_of(self.store, held).values())
        if need.kind in ("Namespace", "CustomResourceDefinition"):
            return self.store.absent(need)
        return body is None or (not body.rolled_out and held in self.graph.dependents(need))
