"""What `rolltrace export` writes."""

from collections.abc import Iterator

from models.facts import SourceType
from streamer.sources.files.content import Content
from streamer.sources.files.options import ReadOptions
from streamer.sources.files.pasted import is_framing
from streamer.sources.formats.base import Format, Sample
from streamer.sources.observation import Record


def _recognises(sample: Sample) -> bool:
    return any("rolltrace" in each for each in sample.objects[:1])


def _read(content: Content, options: ReadOptions) -> Iterator[Record]:
    from streamer.recording.export import read_export

    title = content.head[: content.head.find(b'"rolltrace"')].count(b"\n")
    lines = (b"" if number < title or is_framing(line) else line for number, line in enumerate(content.lines()))
    return read_export(lines, content.name)


FORMAT = Format("export", SourceType.STREAM, _recognises, _read)
