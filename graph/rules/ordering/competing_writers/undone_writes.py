"""Two writers keep undoing each other's change to one object, of any kind."""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import pairwise

from graph.engine.claims import Claim, Duration, evidence, seen_if
from graph.engine.rule import Rule
from graph.queries.workloads import images, is_editor
from graph.queries.writes import changed
from graph.rules.ordering.competing_writers import ABOUT
from graph.rules.ordering.competing_writers.exchanges import Exchange, exchanges
from models.facts import CHANGED
from models.objects.workloads import Deployment
from models.refs import Ref
from models.relations import Relation
from models.report import Outcome, Severity
from models.settings import Threshold
from models.state.changes import Change
from models.state.history import MOST_WRITES, Write
from models.words import counted, letters, listing

CALM = Threshold("calm_after", timedelta(minutes=15), "a quick fight is over after this long without a write")
SLOW_CALM = Threshold(
    "slow_calm_after", timedelta(hours=24), "writes further apart than this do not count as a slow fight"
)

_QUICK_FIGHT, _SLOW_FIGHT = 6, 4  # writes: three times there and back, or twice
_REFLEX = timedelta(seconds=30)  # a controller puts its value back within this; people and autoscalers take longer
_HANDOVER = timedelta(minutes=5)  # within this, two programs may pass a field back and forth as steps of one task
_SCALERS = re.compile("scal|keda")
_KUBERNETES = ("kube-controller-manager", "system:serviceaccount:kube-system:")  # it fills in and scales on request
# The scheduler, the kubelet and the Deployment controller take turns on these in the course of their work.
_SHARED_KINDS = frozenset({"Node", "ReplicaSet"})


class UndoneWrites(Rule[Ref]):
    about = ABOUT
    variant = """Two field managers can also keep undoing each other's change. In a quick fight, the object changes back
    and forth three times or more, and one side always reacts within seconds. In a slow fight, each program restores its
    own value at a resync or a restart, twice or more. Only a watch stream or a recording shows this. If both write
    under the same manager name, as two copies of an operator do, the finding is inferred."""
    needs = ()
    kinds = frozenset({"*"})
    thresholds = (CALM, SLOW_CALM)

    def on_change(self, change: Change) -> None:
        writes = self.store.entries[change.ref].history.writes
        if len(writes) >= _SLOW_FIGHT and writes[-1].at == change.at and change.ref.kind not in _SHARED_KINDS:
            self.enqueue(change.ref)

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        entry = self.store.present(key)
        if entry is None or not _could_be_a_fight(entry.history.writes):
            return
        # With rival requests for one Secret, the finding on the requests says more.
        if len(self.graph.before(key, Relation.REQUESTS)) > 1:
            return
        for exchange in exchanges(entry.history.writes, self.limit(CALM), self.limit(SLOW_CALM)):
            if self._is_quick_fight(key, exchange):
                yield self._claim(key, exchange, self.limit(CALM))
                return
            if _is_slow_fight(exchange):
                yield self._claim(key, exchange, max(self.limit(CALM), 2 * max(exchange.gaps)))
                return

    def _is_quick_fight(self, ref: Ref, exchange: Exchange) -> bool:
        gaps = exchange.gaps[1 - _QUICK_FIGHT :]
        if len(exchange.writes) < _QUICK_FIGHT or max(gaps) > self.limit(CALM):
            return False
        if min(max(gaps[0::2]), max(gaps[1::2])) > _REFLEX:
            return False
        if len(exchange.writers) > 1:
            return exchange.seen or exchange.in_turn
        return not exchange.routine and (exchange.seen or bool(self._copies(ref, exchange.writers)))

    def _claim(self, ref: Ref, exchange: Exchange, calm: timedelta) -> Claim:
        writes, writers = exchange.writes, exchange.writers
        copies = self._copies(ref, writers)
        times = f"{'at least ' * (len(writes) == MOST_WRITES)}{counted(len(writes), 'time')}"
        last = changed(writes[-1].fields)

        def summary(duration: Duration) -> str:
            fought = f"{ref} {duration.was} written back and forth {times} in {duration.lasted}"
            if len(writers) > 1:
                return f"{fought}, by {listing(writers)} in turn" + (
                    f"; the last write changed {last}." if last else "."
                )
            if copies:
                return f"{fought}, as {writers[0]}, which runs more than once: {listing(copies)}."
            return f"{fought}, by {writers[0]} and a writer that cannot be told from it." if writers else f"{fought}."

        return Claim(
            subject=ref,
            since=writes[0].at,
            until=writes[-1].at if self.lasted(writes[-1].at, calm) else None,
            severity=Severity.WARNING,
            outcome=Outcome.WILL_NOT_HEAL,
            certainty=seen_if(exchange.seen and len(writers) > 1),
            summary=summary,
            evidence=[
                evidence(each.at, ref, f"{each.actor or 'someone'} changed {changed(each.fields) or 'it'}")
                for each in writes
            ],
            also=copies,
            check=[self.state.commands.get(ref, "--show-managed-fields", "-o", _MANAGERS)],
            remedy="Remove one copy of the operator, or confine each to its own namespaces."
            if copies
            else "Leave the field to one writer: take it out of the other's manifest, or have that one ignore it.",
        )

    def _copies(self, ref: Ref, writers: list[str]) -> list[Ref]:
        """The Deployments whose image is named like the object's only manager, if there are several."""
        if len(writers) != 1:
            return []
        stated = self.store.entries[ref].object.metadata.labels.get("app.kubernetes.io/managed-by", "")
        names = {letters(writers[0]), letters(stated)} - {""}
        found = [
            each
            for each, deployment in self.store.all("Deployment", Deployment)
            if deployment.wanted and not names.isdisjoint(map(_program, images(deployment)))
        ]
        return sorted(found) if len(found) > 1 else []


_MANAGERS = 'jsonpath={range .metadata.managedFields[*]}{.time} {.manager}{"\\n"}{end}'


def _could_be_a_fight(writes: Sequence[Write]) -> bool:
    """A quick check, as comparing the writes is slow. A fight has two writers, or one that reacts within seconds."""
    if len({each.actor for each in writes if each.actor and each.how is CHANGED}) > 1:
        return True
    return len(writes) >= _QUICK_FIGHT and any(later.at - it.at <= _REFLEX for it, later in pairwise(writes[-3:]))


def _is_slow_fight(exchange: Exchange) -> bool:
    """People and autoscalers also change values back slowly, but on purpose, so they do not count."""
    if not (exchange.seen and exchange.in_turn):
        return False
    programs = not any(is_editor(each) or each.startswith(("kubectl", *_KUBERNETES)) for each in exchange.writers)
    scaled = exchange.routine and any(map(_SCALERS.search, exchange.writers))
    enough = _SLOW_FIGHT if sum(exchange.gaps, timedelta()) > _HANDOVER else _QUICK_FIGHT
    return len(exchange.writes) >= enough and programs and not scaled


def _program(image: str) -> str:
    return letters(re.split("[:@]", image.rpartition("/")[2])[0])
