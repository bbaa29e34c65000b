"""The git repository that OpenShift CI's resourcewatch writes: a commit per change, a YAML file per object."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO

from models.errors import InputError
from models.facts import ChangeType, Skipped
from streamer.sources.decode import NotAnObject, convert
from streamer.sources.files import limits
from streamer.sources.files.documents import load_yaml
from streamer.sources.files.limits import Damaged
from streamer.sources.files.options import ReadOptions
from streamer.sources.files.times import UNDATED, parse_time
from streamer.sources.formats.base import as_asked
from streamer.sources.formats.stream_clock import Timeline
from streamer.sources.observation import Record

NAME = "resourcewatch repository"

_FOLDERS = ("namespaces", "cluster-scoped-resources")
_SUBJECT = re.compile(rb"^(?:added|modifi?ed|removed) \S+/\S+", re.MULTILINE)  # it writes "modifed"
_COMMIT = re.compile(rb"@(\d+) (.*)")
_FILE = re.compile(rb":\d+ \d+ (\w+) (\w+) ([AMD])\t(.+\.yaml)$")
_HOWS = {b"A": ChangeType.CREATED, b"M": ChangeType.CHANGED, b"D": ChangeType.DELETED}
# A repository's own configuration can name programs to run, and remotes to fetch missing objects from.
_GIT = ("git", "-c", "core.fsmonitor=false", "-c", "protocol.allow=never", "-c", "core.quotePath=false", "--no-pager")
_ENVIRONMENT = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
_LOG = ("log", "--no-show-signature", "--no-ext-diff", "--no-textconv", "--no-color", "--encoding=UTF-8")


def is_history(folder: Path) -> bool:
    if not ((folder / ".git").is_dir() and any((folder / name).is_dir() for name in _FOLDERS)):
        return False
    if not shutil.which("git"):
        raise InputError(f"{folder} is a git repository, and reading its history needs git on the PATH")
    with _git(folder, *_LOG, "-20", "--format=%s") as (_, subjects):
        return bool(_SUBJECT.search(subjects.read()))


def read_history(folder: Path, options: ReadOptions) -> Iterator[Record]:
    timeline = Timeline()
    at: datetime | None = None
    author = ""
    changes = ("--reverse", "--root", "--raw", "--no-renames", "--no-abbrev", "--format=@%ct %an")
    with _git(folder, *_LOG, *changes) as (_, log), _git(folder, "cat-file", "--batch") as blobs:
        for line in log:
            if commit := _COMMIT.match(line):
                at, author = parse_time(commit[1].decode()), _manager(commit[2].decode(errors="replace"))
            elif at and (file := _FILE.match(line)):
                how = _HOWS[file[3]]
                try:
                    document = next(
                        iter(load_yaml(_blob(*blobs, file[1] if how is ChangeType.DELETED else file[2]))), None
                    )
                    seen = timeline.seen(at, how, *convert(document))
                    seen.actor = "" if how is ChangeType.DELETED else author
                    yield as_asked(seen, document, options)
                except (Damaged, NotAnObject) as error:
                    yield Skipped(timeline.now, f"{folder}/{file[4].decode(errors='replace')}", str(error))
    if at is None:
        yield Skipped(UNDATED, str(folder), "git cannot read its history")
    yield from timeline.notices(str(folder))


def _manager(author: str) -> str:
    """The author is the field manager that made the change, or several, or a word for not knowing."""
    return "" if "unknown" in author else " and ".join(dict.fromkeys(author.split(" AND ")))


def _blob(requests: IO[bytes], answers: IO[bytes], name: bytes) -> bytes:
    try:
        os.write(requests.fileno(), name + b"\n")
        size = int(answers.readline().split()[2])
    except (OSError, IndexError, ValueError):
        raise Damaged("it is missing from the repository") from None
    if size <= limits.OBJECT_BYTES:
        return answers.read(size + 1)
    for start in range(0, size + 1, limits.MIB):
        answers.read(min(limits.MIB, size + 1 - start))
    raise Damaged(limits.over("one object", limits.OBJECT_BYTES))


@contextmanager
def _git(folder: Path, *arguments: str) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    command = [*_GIT, "--git-dir", str(folder / ".git"), *arguments]
    pipe, environment = subprocess.PIPE, os.environ | _ENVIRONMENT
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment) as git:
        assert git.stdin and git.stdout
        yield git.stdin, git.stdout
