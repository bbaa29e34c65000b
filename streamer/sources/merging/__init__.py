"""Merge several sources in order of time, with one fact for each change."""

import heapq
from collections.abc import Generator, Iterator, Sequence
from datetime import datetime
from itertools import chain
from operator import attrgetter

from models.facts import Notice, Seen, SourceType
from models.words import listing
from streamer.sources.decode import fact_of
from streamer.sources.files.source import Source
from streamer.sources.formats.audit import AuditedWrite
from streamer.sources.merging.folding import Entry, Folding
from streamer.sources.merging.identity import Identities
from streamer.sources.merging.writes import Writes, plain
from streamer.sources.observation import Record


def merged(sources: Sequence[Source], identities: Identities) -> Generator[Record, None, datetime]:
    """Returns the time of the last record."""
    snapshots = [_whole(each) for each in sources if each.opened.source_type is SourceType.SNAPSHOT]
    changes = _changes([each for each in sources if each.opened.source_type is not SourceType.SNAPSHOT], identities)
    record: Record = sources[0].opened
    for record in heapq.merge(changes, *snapshots, key=attrgetter("at")) if snapshots else changes:
        yield record
    groups = list(dict.fromkeys(tuple(source.names) for source in sources))
    if len(groups) > 1 and (names := identities.unconfirmed(groups)):
        yield Notice(record.at, f"{listing(names)}: merged on trust, as nothing shows that it is the same cluster")
    return record.at


def _whole(source: Source) -> Iterator[Record]:
    return chain([source.opened], source.records)


def _changes(sources: Sequence[Source], identities: Identities) -> Iterator[Record]:
    has_stream = any(source.opened.source_type is SourceType.STREAM for source in sources)
    if len(sources) == 1 and not (has_stream and identities.are_known):
        return _whole(sources[0]) if has_stream else map(plain, _whole(sources[0]))
    logs = (source.records for source in sources if has_stream and isinstance(source.records, list))
    folding = Folding(Writes(record for log in logs for record in log if isinstance(record, AuditedWrite)))
    entries = (_entries(number, source, identities, folding) for number, source in enumerate(sources))
    return folding.fold(heapq.merge(*entries, key=attrgetter("fact.at")))


def _entries(number: int, source: Source, identities: Identities, folding: Folding) -> Iterator[Entry]:
    source_type = source.opened.source_type
    fact = fact_of(source.opened)
    for record in _whole(source):
        fact = fact_of(record)
        if source_type is SourceType.STREAM and isinstance(fact, Seen):
            identities.note(source.names[0], fact.object, fact.ref)
        yield Entry(number, source_type, record, fact)
    folding.cover.end(number, fact.at)
