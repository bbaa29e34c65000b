"""The formats of changes over time. To add one, write a file with a `FORMAT` and list it here."""

from streamer.sources.formats import intervals, watch
from streamer.sources.formats.base import Format, Sample

FORMATS = (
    watch.FORMAT,
    intervals.FORMAT,
)


def format_of(head: bytes) -> Format | None:
    sample = Sample(head)
    return next((each for each in FORMATS if each.recognises(sample)), None)
