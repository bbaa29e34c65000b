"""What `rolltrace export` writes."""

from collections.abc import Iterator

from models.facts import Nature
from streamer.sources.content import Content
from streamer.sources.formats.base import Format, Sample
from streamer.sources.observation import Record
from streamer.sources.options import ReadOptions
from streamer.sources.pasted import is_framing


def _recognises(sample: Sample) -> bool:
    return any("rolltrace" in each for each in sample.objects[:1])


def _read(content: Content, options: ReadOptions) -> Iterator[Record]:
    from streamer.recording.export import read_export

    title = content.head[: content.head.find(b'"rolltrace"')].count(b"\n")
    lines = (b"" if number < title or is_framing(line) else line for number, line in enumerate(content.lines()))
    return read_export(lines, content.name)


FORMAT = Format("export", Nature.STREAM, _recognises, _read)
