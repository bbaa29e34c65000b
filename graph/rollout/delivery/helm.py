"""Helm's revisions, read from the labels of their Secrets. Helm writes no condition and no Event."""

from contextlib import suppress
from datetime import UTC, datetime
from itertools import pairwise

from graph.rollout.delivery.state import Release, Revision
from models.delivery.machines import SUCCEEDED, Signal
from models.delivery.marks import HelmRecord
from models.objects.meta import Metadata
from models.state.changes import Change

_SIGNALS = {"deployed": Signal.DEPLOYED, "superseded": Signal.SUPERSEDED, "failed": Signal.FAILS}
_REMOVED = ("uninstalling", "uninstalled")
_PENDING = "pending-"


def read_helm(release: Release, change: Change, record: HelmRecord) -> None:
    metadata, key = change.object.metadata, (record.version, change.object.metadata.uid)
    revision = next((each for each in release.revisions if each.key == key), None)
    stated = None if change.witnessed else _last_write(metadata)
    at = min(stated or change.at, change.at)
    if change.deleted or record.status in _REMOVED:
        if revision:
            revision.follow(Signal.ABANDONED, change.at)
            revision.removed = revision.removed or change.at
        return
    is_pending = record.status.startswith(_PENDING)
    signal = Signal.PENDING if is_pending else _SIGNALS.get(record.status)
    if signal is None:
        return
    if revision is None:
        since = change.at if change.witnessed and change.before is None else metadata.creation_timestamp or change.at
        action = record.status.removeprefix(_PENDING) if is_pending else "install" if record.version == 1 else ""
        revision = release.begin(change.ref, key, str(record.version), action, min(since, change.at))
        _put_in_order(release.revisions)
        # The last write to a superseded revision's Secret is the end of a later revision.
        if not is_pending and (stated is None or signal is Signal.SUPERSEDED):
            revision.end_is_known, at = False, revision.since
    revision.follow(signal, at)
    _note_successors(release)


def _last_write(metadata: Metadata) -> datetime | None:
    """In Helm 4, an upgrade inherits `modifiedAt` from the revision before it, so it can be older than the Secret."""
    times = [each.time for each in metadata.managed_fields if each.time]
    with suppress(KeyError, ValueError, OverflowError, OSError):
        times.append(datetime.fromtimestamp(int(metadata.labels["modifiedAt"]), UTC))
    born = metadata.creation_timestamp
    return max((each for each in times if born is None or each >= born), default=None)


def _put_in_order(revisions: list[Revision]) -> None:
    """A list has v10 before v2. After an uninstall the numbers start again."""
    at = len(revisions) - 1
    while at and not revisions[at - 1].removed and int(revisions[at - 1].name) > int(revisions[at].name):
        revisions[at - 1 : at + 1] = revisions[at], revisions[at - 1]
        at -= 1


def _note_successors(release: Release) -> None:
    """`helm rollback` is the usual way past a pending revision, and leaves its label as it is."""
    for revision, successor in pairwise(release.revisions):
        revision.follow(Signal.ABANDONED, successor.since)
        if successor.action == "rollback" and successor.state is SUCCEEDED:
            revision.follow(Signal.UNDONE, successor.since)
