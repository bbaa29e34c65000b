"""What `rolltrace export` writes."""

from collections.abc import Iterator

from models.facts import Nature
from streamer.sources.content import Content
from streamer.sources.formats.base import Format, Sample
from streamer.sources.observation import Record
from streamer.sources.options import ReadOptions


def _recognises(sample: Sample) -> bool:
    return any(each.keys() == {"rolltrace"} for each in sample.objects[:1])


def _read(content: Content, options: ReadOptions) -> Iterator[Record]:
    from streamer.recording.export import read_export

    lines = content.lines()
    title = content.head[: content.head.find(b'"rolltrace"')].count(b"\n")
    return read_export((b"" if number < title else line for number, line in enumerate(lines)), content.name)


FORMAT = Format("export", Nature.STREAM, _recognises, _read)
