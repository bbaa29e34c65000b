"""Detect changes that affect no field that we keep, such as a controller's new `lastReconcileTime`."""

from collections.abc import Iterable, Iterator

import msgspec
from msgspec import Raw, Struct

from models.facts import CHANGED, DELETED, Counted
from streamer.sources.observation import Observation, Record

_CONTENT_UNSEEN = ("Secret", "ConfigMap")  # we keep no data of these, so every write counts as a change


class _Metadata(Struct, rename="camel", gc=False):
    uid: str
    resource_version: str
    managed_fields: Raw = Raw()


class _Object(Struct, gc=False):
    kind: str
    metadata: _Metadata


_decode = msgspec.json.Decoder(_Object).decode


class Repeats:
    def __init__(self) -> None:
        self._digests: dict[str, int] = {}  # by UID

    def left_out_of(self, records: Iterable[Record]) -> Iterator[Record]:
        """Drop the repeats from these redacted records, and count them."""
        for record in records:
            yield Counted(record.at, 1) if type(record) is Observation and self._is_repeat(record) else record

    def _is_repeat(self, redacted: Observation) -> bool:
        try:
            head = _decode(redacted.body)
        except msgspec.ValidationError:
            return False
        metadata = head.metadata
        if redacted.how is DELETED or head.kind in _CONTENT_UNSEEN:
            self._digests.pop(metadata.uid, None)
            return False
        rest = redacted.body.replace(b'"resourceVersion":"%s"' % metadata.resource_version.encode(), b"", 1)
        before, digest = self._digests.get(metadata.uid), hash(rest.replace(metadata.managed_fields, b"", 1))
        self._digests[metadata.uid] = digest
        return redacted.how is CHANGED and before == digest

    def clear(self) -> None:
        """Forget all objects, because one that is deleted during a gap would otherwise stay here for ever."""
        self._digests.clear()
