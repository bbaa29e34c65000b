"""One controller keeps deleting an object and making it again."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import pairwise

from graph.engine.claims import Claim, evidence
from graph.engine.rule import Explanation, Rule
from graph.queries.workloads import is_editor
from models.facts import CREATED, DELETED
from models.objects.meta import Object
from models.refs import Ref
from models.report import Outcome, Severity
from models.settings import Threshold
from models.state import ownership
from models.state.changes import Change, Entry
from models.state.history import MOST_WRITES, Write, spec_of
from models.words import counted, listing, spell_duration

ABOUT = Explanation(
    name="recreate-loop",
    title="A controller keeps deleting an object and creating it again",
    mechanism="""An object of any kind is deleted and created again unchanged, three times or more. Each new object is
    young and has a new UID, so nothing else looks stuck. Often the controller does not wait long enough for the object
    to be ready, or it compares a field that the API server fills in.""",
    evidence="""The deletions and creations in a watch stream or a recording. A snapshot cannot show this.""",
    remedy="""Read the controller's log for why it replaces the object, and correct the resource that owns it.""",
    false_alarms="""These do not count: an object that is different each time, hooks, Jobs that completed, pods, and
    objects that get a new name each time.""",
)
CALM = Threshold("calm_after", timedelta(minutes=30), "an object that lives this long ends the loop")

_LOOP = 3
_AT_ONCE = timedelta(minutes=2)  # from a deletion to the creation that answers it
_UNSEEN_CONTENT = ("Secret", "ConfigMap")


class RecreateLoop(Rule[Ref]):
    about = ABOUT
    needs = ()
    kinds = frozenset({"*"})
    thresholds = (CALM,)

    def on_change(self, change: Change) -> None:
        if (
            change.how is CREATED
            and self.store.entries[change.ref].last_deleted
            and change.ref.kind not in ("ReplicaSet", "Namespace")
        ):
            self.enqueue(change.ref)

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        entry = self.store.entries.get(key)
        rounds = self._rounds(self._own_writes(entry)) if entry and entry.has_body else []
        if entry is None or len(rounds) < _LOOP:
            return
        if key.kind in _UNSEEN_CONTENT and not entry.object.metadata.owner_references:
            return  # scripts renew these by making them again, and we cannot see whether they differ
        (first, _), (_, last) = rounds[0], rounds[-1]
        pace = (rounds[-1][0].at - first.at) / (len(rounds) - 1)
        owners = ownership.owners(key, entry.object)
        who = last.actor or listing(owners) or "its controller"
        times = f"{'at least ' * (len(entry.history.writes) == MOST_WRITES)}{counted(len(rounds), 'time')}"
        over = self.lasted(last.at, min(self.limit(CALM), max(3 * pace, _AT_ONCE)))
        yield Claim(
            subject=key,
            shared_cause=(who, *owners) if owners else None,
            since=first.at,
            until=last.at if over else None,
            severity=Severity.WARNING,
            outcome=Outcome.WILL_NOT_HEAL,
            summary=lambda duration: (
                f"{key} {duration.was} deleted and made again, unchanged, by {who}: {times}, "
                f"about every {spell_duration(pace)}, for {duration.lasted}."
            ),
            evidence=[
                evidence(made.at, key, f"made again with the UID {made.after.metadata.uid}") for _, made in rounds
            ],
            also=owners,
            upstream=[key],
            check=[self.state.commands.get(key, "--watch", "--output-watch-events")],
            remedy=f"Read the log of {who} for why it replaces the object"
            + (f", and check {listing(owners)}." if owners else "."),
        )

    def _own_writes(self, entry: Entry) -> list[Write]:
        """Those since it last went along with its namespace or its owner."""
        holders = (Ref("Namespace", "", entry.ref.namespace), *ownership.owners(entry.ref, entry.object))
        went = [it.last_deleted for each in holders if (it := self.store.entries.get(each)) and it.last_deleted]
        return [each for each in entry.history.writes if not went or each.at > max(went) + _AT_ONCE]

    def _rounds(self, writes: Sequence[Write]) -> list[tuple[Write, Write]]:
        """The latest deletions that the same object answered at once, each with its creation."""
        rounds: list[tuple[Write, Write]] = []
        born: Object | None = None
        for gone, made in pairwise(each for each in writes if each.how in (CREATED, DELETED)):
            if gone.how is CREATED:
                born = gone.after
            elif made.at - gone.at > _AT_ONCE or not made.witnessed or _is_meant(born, gone.after, made):
                rounds = []
            elif rounds and (gone.at - rounds[-1][1].at > self.limit(CALM) or made.actor != rounds[-1][1].actor):
                rounds = [(gone, made)]
            else:
                rounds.append((gone, made))
        return rounds


def _is_meant(born: Object | None, gone: Object, creation: Write) -> bool:
    made, notes = creation.after, creation.after.metadata.annotations
    installed = notes.helm_release or is_editor(creation.actor) or creation.actor.startswith("kubectl")
    if installed and not made.metadata.owner_references:
        return True
    if [each.uid for each in made.metadata.owner_references] != [each.uid for each in gone.metadata.owner_references]:
        return True
    if notes.helm_hook or notes.argo_hook or gone.condition("Complete", "True"):
        return True
    return spec_of(made) not in (spec_of(gone), spec_of(born or gone))
