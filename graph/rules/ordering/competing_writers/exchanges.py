"""Sequences of writes in an object's history in which each write undoes the one before."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import pairwise, takewhile
from typing import NamedTuple

from msgspec.structs import asdict

from models.facts import CHANGED
from models.objects.meta import Object
from models.state.history import Write


class Exchange(NamedTuple):
    writes: list[Write]
    seen: bool  # each write was seen to restore a value; False if only the generation changed

    @property
    def gaps(self) -> list[timedelta]:
        return [later.at - earlier.at for earlier, later in pairwise(self.writes)]

    @property
    def writers(self) -> list[str]:
        """managedFields names no writer for a second write within one second, or for one that only removes."""
        return sorted({each.actor for each in self.writes} - {""})

    @property
    def in_turn(self) -> bool:
        turns = all(later.actor not in ("", earlier.actor) for earlier, later in pairwise(self.writes))
        return turns and len(self.writers) > 1

    @property
    def routine(self) -> bool:
        """Whether only replicas or metadata changed. One controller often sets those back and forth as normal work."""
        visible = (each for each in self.writes if each.before and _content(each.before) != _content(each.after))
        return any(all(it.field.startswith(("metadata.", "spec.replicas")) for it in each.fields) for each in visible)


def exchanges(history: Sequence[Write], calm: timedelta, slow_calm: timedelta) -> Iterator[Exchange]:
    """Those that end with the latest writes: first of the whole object, then of each field that two writers share."""
    writes = list(takewhile(lambda each: each.how is CHANGED and each.witnessed, reversed(history)))
    if len(writes) > 1:
        yield _of_whole_object(writes, max(calm, slow_calm))
    if len({each.actor for each in writes} - {""}) > 1:
        yield from _of_fields(writes, slow_calm)


def _of_whole_object(newest_first: list[Write], calm: timedelta) -> Exchange:
    run, seen = newest_first[:1], True
    for later, earlier in pairwise(newest_first):
        if later.before is None or earlier.before is None or later.at - earlier.at > calm:
            break
        content = _content(later.after)
        visible = content != _content(later.before)
        if not (content == _content(earlier.before) if visible else later.after.metadata.generation):
            break
        run.append(earlier)
        seen &= visible
    return Exchange(run[::-1], seen)


def _of_fields(newest_first: list[Write], calm: timedelta) -> Iterator[Exchange]:
    """Other fields can change in between, and one side's value can move on, as long as the other's comes back."""
    by_field: dict[str, list[tuple[Write, str | None]]] = {}
    for write in newest_first:
        fields = write.fields
        # A release of a new image sets the replicas in passing, and an autoscaler then sets its own.
        releases = any(each.field.endswith(".image") for each in fields)
        for each in (each for each in fields if not (releases and each.field == "spec.replicas")):
            # A field that one side only clears is most often one that a controller fills in after each release.
            if each.new is not None and not each.field.startswith("metadata.annotations"):
                by_field.setdefault(each.field, []).append((write, each.new))
    for changes in by_field.values():
        pairs = takewhile(lambda pair: pair[0][0].at - pair[1][0].at <= calm, pairwise(changes))
        run = [changes[0], *(earlier for _, earlier in pairs)]
        exchange = Exchange([write for write, _ in reversed(run)], seen=True)
        if exchange.in_turn and any(len({value for _, value in side}) == 1 for side in (run[0::2], run[1::2])):
            yield exchange


def _content(body: Object) -> dict[str, object]:
    """What writers can disagree on, as far as we read it. A manager drops out once it owns no field."""
    metadata = body.metadata
    managers = {each.manager for each in metadata.managed_fields if each.subresource != "status"}
    owned = managers if not metadata.generation else None
    spec = getattr(body, "kept", {}).get("spec")
    return asdict(body) | {
        "status": None,
        "kept": spec,
        "metadata": (metadata.labels, metadata.owner_references, owned),
    }
