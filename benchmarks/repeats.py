"""Make a long watch stream from a short one."""

import re
from datetime import datetime, timedelta
from functools import cache
from io import BytesIO
from itertools import count

import msgspec

_TIME = re.compile(rb"\d\d\d\d-\d\d-\d\d[T ]\d\d:\d\d:\d\d")
_UID = re.compile(rb"(-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-)([0-9a-f]{12})")
_REVISION = re.compile(rb'"resourceVersion": ?"(\d+)"')


def repeated(stream):
    """Its lines, and then copies without end. Each copy begins a minute after the last, and has new UIDs and higher
    resourceVersions, so that its objects replace the earlier ones and none is dropped as old news."""
    stream = stream.strip() + b"\n"
    first, last = stream.partition(b"\n")[0], stream[:-1].rpartition(b"\n")[2]
    period = timedelta(seconds=round((_observed(last) - _observed(first)).total_seconds()) + 60)
    revisions = max(map(int, _REVISION.findall(stream)), default=0)
    yield from BytesIO(stream)
    for number in count(1):
        yield from BytesIO(_renewed(stream, number, number * period, number * revisions))


def _observed(line):
    return datetime.fromisoformat(msgspec.json.decode(line)["observedAt"])


def _renewed(stream, number, later, higher):
    @cache
    def shifted(time):
        if time < b"1971":  # it was never set
            return time
        return (datetime.fromisoformat(time.decode()) + later).isoformat(chr(time[10])).encode()

    stream = _TIME.sub(lambda found: shifted(found[0]), stream)
    stream = _UID.sub(lambda found: b"%b%012x" % (found[1], int(found[2], 16) ^ number), stream)
    return _REVISION.sub(lambda found: b'"resourceVersion":"%d"' % (int(found[1]) + higher), stream)
