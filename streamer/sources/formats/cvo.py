"""The cluster-version operator's log: when it began, finished and failed to apply each manifest."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial

from models.facts import Applied, Counted, Refused, Skipped, SourceType
from models.kinds import kind_spelled
from models.refs import Ref
from streamer.sources.files.content import Content
from streamer.sources.files.options import ReadOptions
from streamer.sources.files.pasted import NO_BREAK_SPACE
from streamer.sources.files.times import UNDATED
from streamer.sources.files.years import Calendar, Stamp, Yearless
from streamer.sources.formats.base import Format, Sample
from streamer.sources.formats.refusals import refusal_message
from streamer.sources.observation import Record

_ACTOR = "cluster-version-operator"
_OWN_LINE = re.compile(
    rb" (?:sync_worker|task_graph|cvo)\.go:\d+\] |\] ClusterVersionOperator |error running apply for "
)
_KLOG = re.compile(rb"(?<!\S)[IWEF]([01]\d)(\d\d) (\d\d:\d\d:\d\d(?:\.\d{1,9})?) +\d+ [\w.-]+:\d+\] ")
_RUNTIME_DATE = re.compile(rb"(\d{4})-(\d\d)-\d\dT")  # as `oc logs --timestamps` puts it before a line
_HEADER_BYTES = 400
# Newer versions log a failure as a quoted field, hence the backslashes.
_TASK = re.compile(rb' for (?P<manifest>(?P<kind>\w+) \\?"(?P<name>[^"\\]+))\\?" \(\d+ of \d+\)(?:: (?P<error>.*))?')
_STEP = re.compile(rb"(?:Running sync|Done syncing|error running apply)$")
_NEW_RELEASE = b"] Loading updatepayload"
_QUOTED_END = re.compile(r'"(?: logger="\w+")?\s*$')

_Task = tuple[int, Stamp | None, Ref, bytes, bytes]


def _recognises(sample: Sample) -> bool:
    own = _OWN_LINE.search(sample.head)
    start = sample.head.rfind(b"\n", 0, own.start()) + 1 if own else 0
    # A dump can quote such a line, but only indented.
    return bool(own and not sample.head[start : start + 1].isspace() and _stamp(sample.head[start:]))


def _read(content: Content, options: ReadOptions) -> Iterator[Record]:
    tasks: list[_Task] = []
    first, last, count = None, b"", 0
    # Every few minutes the operator syncs all manifests again. That is ignored for those that were done.
    done: set[bytes] = set()
    for number, raw in enumerate(content.lines(), 1):
        if b".go:" not in raw:
            continue
        line = raw.replace(NO_BREAK_SPACE, b" ")
        first, last, count = first or _stamp(line), line, count + 1
        if _NEW_RELEASE in line:
            done.clear()
        elif (task := _TASK.search(line)) and (step := _STEP.search(line, max(0, task.start() - 20), task.start())):
            if task["error"] is not None:
                done.discard(task["manifest"])
            elif task["manifest"] in done:
                continue
            elif step[0] == b"Done syncing":
                done.add(task["manifest"])
            tasks.append((number, _stamp(line), _ref(task["kind"], task["name"]), step[0], task["error"] or b""))
    if first:
        facts = partial(_facts, content.name, tasks, _stamp(last), count - len(tasks))
        yield Yearless(UNDATED, content.name, first, content.head, facts)


def _facts(name: str, tasks: list[_Task], end: Stamp | None, others: int, calendar: Calendar) -> Iterator[Record]:
    for number, stamp, ref, step, error in tasks:
        if not (at := stamp and calendar.date(stamp)):
            yield Skipped(UNDATED, f"{name}, line {number}", "it has no valid time")
        elif step.startswith(b"error"):
            yield Refused(at, ref, "sync", 0, refusal_message(_unquoted(error.decode(errors="replace"))), _ACTOR)
        else:
            yield Applied(at, ref, step.startswith(b"Done"))
    yield Counted((end and calendar.date(end)) or UNDATED, others)


def _stamp(line: bytes) -> Stamp | None:
    if not (header := _KLOG.search(line, 0, _HEADER_BYTES)):
        return None
    month, runtime = int(header[1]), _RUNTIME_DATE.search(line, 0, header.start())
    return Stamp(
        month, int(header[2]), header[3].decode(), int(runtime[1]) if runtime and int(runtime[2]) == month else 0
    )


@lru_cache(maxsize=4096)
def _ref(spelled: bytes, name: bytes) -> Ref:
    kind = kind_spelled(spelled.decode())
    namespace, _, own_name = name.decode(errors="replace").rpartition("/")
    return Ref(kind.label if kind else spelled.decode(), "" if kind and not kind.namespaced else namespace, own_name)


def _unquoted(error: str) -> str:
    return _QUOTED_END.sub("", error).replace('\\"', '"') if '\\"' in error or 'logger="' in error else error


FORMAT = Format("CVO log", SourceType.CHANGES, _recognises, _read)
