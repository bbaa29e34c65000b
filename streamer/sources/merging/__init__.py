"""Several sources as one: in order of time, with one fact for each change."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from operator import attrgetter

from models.facts import Nature, Notice, Seen
from models.words import listing
from streamer.sources.decode import fact_of
from streamer.sources.formats.audit import AuditedWrite
from streamer.sources.identity import Identities
from streamer.sources.merging.folding import Entry, Folding
from streamer.sources.merging.writes import Writes, plain
from streamer.sources.observation import Record
from streamer.sources.source import Source


def merged(sources: Sequence[Source], identities: Identities) -> Iterator[Record]:
    if len(sources) == 1:
        records = sources[0].records
        yield sources[0].opened
        yield from map(plain, records) if sources[0].opened.nature is Nature.CHANGES else records
        return
    has_stream = any(source.opened.nature is Nature.STREAM for source in sources)
    logs = (source.records for source in sources if has_stream and isinstance(source.records, list))
    folding = Folding(Writes(record for log in logs for record in log if isinstance(record, AuditedWrite)))
    entries = (_entries(number, source, identities, folding) for number, source in enumerate(sources))
    record = None
    for record in folding.fold(heapq.merge(*entries, key=attrgetter("fact.at"))):
        yield record
    groups = list(dict.fromkeys(tuple(source.names) for source in sources))
    if record and len(groups) > 1 and (names := identities.unconfirmed(groups)):
        yield Notice(record.at, f"{listing(names)}: merged on trust, as nothing shows that it is the same cluster")


def _entries(number: int, source: Source, identities: Identities, folding: Folding) -> Iterator[Entry]:
    nature = source.opened.nature
    records: Iterable[Record] = chain([source.opened], source.records)
    fact = fact_of(source.opened)
    for record in records:
        fact = fact_of(record)
        if nature is Nature.STREAM and isinstance(fact, Seen):
            identities.note(source.names[0], fact.object, fact.ref)
        yield Entry(number, nature, record, fact)
    folding.cover.end(number, fact.at)
