"""Inputs through fsspec: paths, URLs, and patterns of either."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import fsspec
from fsspec.implementations.local import LocalFileSystem

from models.words import excerpt, without_url_credentials
from streamer.fleet.digest import Failure

_LOOKUPS_AT_ONCE = 16


class Location(NamedTuple):
    name: str  # as it is shown, without credentials
    url: str  # as it was given, perhaps a pattern: it says which file system to use
    path: str
    fingerprint: str = ""  # changes when the input does


def locate(inputs: Sequence[str]) -> list[Location | Failure]:
    """Each input once, however many patterns match it."""
    with ThreadPoolExecutor(_LOOKUPS_AT_ONCE) as pool:
        matched = [each for matches in pool.map(_matches, dict.fromkeys(inputs)) for each in matches]
        found = pool.map(_fingerprinted, matched)
    return list({each.fingerprint if isinstance(each, Location) else each: each for each in found}.values())


def fetched(location: Location, scratch: Path) -> str:
    """A local path to the input. Readers seek and read twice, so a remote input is copied first."""
    system, _ = fsspec.core.url_to_fs(location.url)
    if isinstance(system, LocalFileSystem):
        return location.path
    copy = scratch / "input"
    if not system.isfile(location.path):
        for path in system.find(location.path):
            # A bucket's keys are any text, and must not lead out of the scratch folder.
            parts = PurePosixPath(path.removeprefix(location.path)).parts
            target = copy.joinpath(*(part for part in parts if part.strip("./")))
            target.parent.mkdir(parents=True, exist_ok=True)
            system.get_file(path, str(target))
    else:
        system.get_file(location.path, str(copy))
    return str(copy)


def failure(name: str, error: Exception) -> Failure:
    if isinstance(error, FileNotFoundError):
        return Failure(name, "it does not exist, or cannot be reached" if "://" in name else "it does not exist")
    reason = error.strerror if isinstance(error, OSError) and error.strerror else str(error) or type(error).__name__
    return Failure(name, excerpt(reason))


def _matches(given: str) -> list[Location | Failure]:
    name = without_url_credentials(given)
    try:
        system, path = fsspec.core.url_to_fs(given)
        if not re.search(r"[*?[]", path) or system.exists(path):
            return [Location(name, given, path)]
        paths = sorted(system.glob(path))
    except Exception as error:  # each file system has errors of its own
        return [failure(name, error)]
    if not paths:
        return [Failure(name, "nothing matches it")]
    return [Location(shown, given, each) for each, shown in zip(paths, _names(system, given, paths), strict=True)]


def _names(system: fsspec.AbstractFileSystem, given: str, paths: Sequence[str]) -> Iterator[str]:
    for path in paths:
        if not isinstance(system, LocalFileSystem):
            yield without_url_credentials(system.unstrip_protocol(path))
        elif not Path(given).is_absolute() and Path(path).is_relative_to(Path.cwd()):
            yield str(Path(path).relative_to(Path.cwd()))
        else:
            yield path


def _fingerprinted(location: Location | Failure) -> Location | Failure:
    if isinstance(location, Failure):
        return location
    try:
        system, _ = fsspec.core.url_to_fs(location.url)
        path = str(Path(location.path).resolve()) if isinstance(system, LocalFileSystem) else location.path
        about = system.info(path)
        files = system.find(path, detail=True) if about["type"] == "directory" else {path: about}
    except Exception as error:  # as above
        return failure(location.name, error)
    # Sizes, and whichever times and ETags this file system keeps.
    details = [system.unstrip_protocol(path), *(sorted(files[each].items()) for each in sorted(files))]
    return location._replace(fingerprint=hashlib.sha256(ascii(details).encode()).hexdigest())
