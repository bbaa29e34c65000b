"""Part of a release was applied before the ClusterOperators ahead of it had finished."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from graph.engine.claims import Claim, evidence, race, seen_if
from graph.engine.rule import Rule
from graph.queries.workloads import edited_by_hand, images, rolled_at
from graph.release.cvo_order import ReleaseOrder
from graph.rules.ordering.order_violation import ABOUT, LEAD
from models.objects.openshift import ClusterOperator
from models.objects.workloads import Workload
from models.refs import Ref
from models.report import Severity
from models.state.changes import Change
from models.words import listing


class _Move(NamedTuple):
    ref: Ref
    at: datetime
    witnessed: bool


class ReleaseViolation(Rule[None]):
    about = ABOUT
    variant = """An OpenShift release: a workload or a ClusterOperator got the new version before a ClusterOperator that
    comes earlier in the release had reported it."""
    needs = (("ClusterOperator",),)
    kinds = frozenset({"ClusterOperator", "ClusterVersion", "Deployment", "DaemonSet"})
    thresholds = (LEAD,)

    def prepare(self) -> None:
        # When each object took a version, by that version. None: at some time that nobody saw.
        self._took: dict[str, dict[Ref, datetime | None]] = {}

    def on_change(self, change: Change) -> None:
        order = self.state.release
        if order is None or change.deleted:
            return
        version = self._version(order, change)
        if version and order.is_for(version) and change.ref not in self._took.setdefault(version, {}):
            self._took[version][change.ref] = change.at if change.witnessed else None
        if version or change.ref.kind == "ClusterVersion":
            self.enqueue(None)

    def _version(self, order: ReleaseOrder, change: Change) -> str:
        manifest, body = order.manifest(change.ref), change.object
        if manifest is None or manifest.create_only or manifest.tombstone:
            return ""
        if isinstance(body, ClusterOperator):
            return body.version
        if not (isinstance(body, Workload) and isinstance(manifest.object, Workload)):
            return ""
        # A workload without a version counts as updated when it gets the release's images.
        swapped = isinstance(change.before, Workload) and images(change.before) != images(body) == images(
            manifest.object
        )
        return body.release or (order.version if swapped else "")

    def evaluate(self, key: None) -> Iterator[Claim]:
        order, update = self.state.release, self.state.update
        if not (order and update.is_update and order.is_for(update.target)) or update.source == update.target:
            return
        took = self._took.get(update.target, {})
        overtaken: dict[Ref, tuple[list[_Move], list[Ref]]] = {}
        for move in sorted(self._moves(took), key=lambda each: (each.at, each.ref)):
            behind = [
                each for each in order.operators if order.before(each, move.ref) and self._lagged(each, move, took)
            ]
            if behind:
                # An operator that reports the version after its Deployment took it is the same fault.
                known = next((first for first, (moves, _) in overtaken.items() if _follows(order, move, moves)), None)
                overtaken.setdefault(known or behind[0], ([], behind))[0].append(move)
        if not overtaken:
            self.withdraw()
        for moves, behind in overtaken.values():
            yield self._claim(order, moves, {each: took.get(each) for each in behind})

    def _moves(self, took: dict[Ref, datetime | None]) -> Iterator[_Move]:
        for ref, seen in took.items():
            at = seen or (rolled_at(self.store, ref) if ref.kind == "Deployment" else None)
            if at and self.state.update.during_update(at):
                yield _Move(ref, at, witnessed=seen is not None)

    def _lagged(self, operator: Ref, move: _Move, took: dict[Ref, datetime | None]) -> bool:
        """Whether the operator is known to have been short of the target for a while after the move."""
        lead = self.limit(LEAD)
        if not self.store.coverage.unbroken(("ClusterOperator",), move.at, move.at + lead):
            return False
        if operator in took:
            arrived = took[operator]
            return arrived is not None and arrived - move.at >= lead
        body = self.store.get(operator, ClusterOperator)
        if body is None or not body.version:
            return False
        if move.witnessed:
            return self.lasted(move.at, LEAD)
        # A snapshot's files can be minutes apart. Only a later condition shows that this one was read after the move.
        return any(
            each.last_transition_time and each.last_transition_time >= move.at + lead for each in body.status.conditions
        )

    def _claim(self, order: ReleaseOrder, moves: list[_Move], behind: dict[Ref, datetime | None]) -> Claim:
        move, first, target = moves[0], next(iter(behind)), self.state.update.target
        arrivals = [at for at in behind.values() if at]
        entry = self.store.entries.get(move.ref)
        actor = (edited_by_hand(entry.object) or entry.actor) if entry and move.ref.kind != "ClusterOperator" else ""
        facts = [evidence(move.at, move.ref, f"took {target}" + (f"; last written by {actor}" if actor else ""))]
        facts += [
            evidence(at, ref, f"reported {target}" if at else f"has not reported {target}")
            for ref, at in behind.items()
        ]
        for ref in (first, move.ref):
            facts += (
                [evidence(None, ref, f"{manifest.file} in the release")] if (manifest := order.manifest(ref)) else []
            )
        return Claim(
            subject=move.ref,
            cause=first,
            rollout=target,
            since=move.at,
            until=max(arrivals) if len(arrivals) == len(behind) else None,
            severity=Severity.WARNING,
            certainty=seen_if(move.witnessed),
            summary=lambda duration: (
                f"{move.ref} (level {order.level(move.ref)}) took {target} {duration.lasted} ahead of "
                f"{listing(behind)}, which the release puts first (level {order.level(first)})."
            ),
            evidence=facts,
            also=[*behind, *(each.ref for each in moves)],
            check=[
                self.state.commands.get(move.ref, "--show-managed-fields", "-o", "yaml"),
                self.state.commands.get(first),
            ],
            remedy=f"Find out who updated {move.ref}: the cluster-version operator would have waited for {first}.",
            race=race(first, move.ref, behind[first], move.at),
        )

    def forget(self, before: datetime) -> None:
        current = (self.state.update.source, self.state.update.target)
        self._took = {version: took for version, took in self._took.items() if version in current}


def _follows(order: ReleaseOrder, move: _Move, earlier: list[_Move]) -> bool:
    return any(order.operator_of(each.ref) == move.ref for each in earlier)
