"""The logs of containers that collectors save beside the objects."""

import re
from collections.abc import Iterable, Iterator

from models.facts import LogFound
from models.logs.cause import cause_of_death
from models.refs import Ref
from models.scrubbing import scrub
from streamer.sources.files.times import UNDATED

_TAIL_LINES, _TAIL_WIDTH = 20, 500
_END_BYTES = 256 * 1024
# `kubectl cluster-info dump` prints each container's log between two such lines.
_START = re.compile(rb"==== START logs for container (\S+) of pod ([^\s/]+)/(\S+) ====")
_END = b"==== END logs for "
_PREVIOUS = re.compile(r"previous(?:\.insecure)?\.log(?:\.gz)?$")


def quoted_log(pod: Ref, container: str, path: str, end: bytes) -> LogFound:
    text = end[-_END_BYTES:].decode(errors="replace").rstrip()
    # More is scrubbed than is kept, as a private key is known by its first line.
    last = scrub("\n".join(text.rsplit("\n", 5 * _TAIL_LINES)[-5 * _TAIL_LINES :])).split("\n")
    tail = tuple(line.rstrip()[:_TAIL_WIDTH] for line in last[-_TAIL_LINES:] if text)
    return LogFound(UNDATED, pod, container, path, tail, cause_of_death(text))


def dumped_logs(path: str, lines: Iterable[bytes]) -> Iterator[LogFound]:
    unread = iter(lines)
    for start in filter(None, map(_START.match, unread)):
        container, namespace, pod = (each.decode(errors="replace") for each in start.groups())
        end = bytearray()
        for line in unread:
            before, ended, _ = line.partition(_END)  # a log's last line may lack its line feed
            end += before + b"\n"
            del end[:-_END_BYTES]
            if ended:
                break
        yield quoted_log(Ref("Pod", namespace, pod), container, path, bytes(end))


def prefer_previous(logs: list[LogFound]) -> None:
    """A container that has restarted died in its previous run, so only that log keeps its cause."""
    died = {(log.ref, log.container) for log in logs if log.cause and _PREVIOUS.search(log.path)}
    for log in logs:
        if (log.ref, log.container) in died and not _PREVIOUS.search(log.path):
            log.cause = ""
