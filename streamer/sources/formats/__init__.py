"""The formats of changes over time. To add one, write a file with a `FORMAT` and list it here."""

from streamer.sources.formats import arrays, audit, cloud_audit, cvo, events, export, intervals, job_log, kubectl, watch
from streamer.sources.formats.base import Format, Sample

# The first that recognises a file reads it.
FORMATS = (
    export.FORMAT,
    watch.FORMAT,
    watch.RESOURCEWATCH,
    cloud_audit.FORMAT,
    audit.FORMAT,
    intervals.FORMAT,
    events.FORMAT,
    kubectl.FORMAT,
    cvo.FORMAT,
    job_log.FORMAT,
)


def format_of(head: bytes) -> Format | None:
    line = arrays.first_line(head)
    sample = Sample(line or head)
    found = next((each for each in FORMATS if each.recognises(sample)), None)
    return arrays.in_array(found) if found and line else found
