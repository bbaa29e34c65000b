"""Digests on disk, so that an input is analysed once. Each is written as it arrives, so a stopped run resumes."""

import hashlib
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

import msgspec

import graph
import models
import streamer
from models.errors import InputError
from streamer.fleet.digest import Digest
from streamer.fleet.locations import Location


@cache
def program_id() -> str:
    """A hash of the source, since rules change between two installs of one version number."""
    folders = [Path(package.__path__[0]) for package in (models, graph, streamer)]
    sources = (path.read_bytes() for folder in folders for path in sorted(folder.rglob("*.py")))
    return hashlib.sha256(b"\0".join(sources)).hexdigest()


class Cache:
    def __init__(self, config: bytes) -> None:
        self._folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "rolltrace", "fleet")
        self._salt = program_id().encode() + config
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise self._unwritable(error) from None

    def get(self, location: Location) -> Digest | None:
        # A missing or half-written entry only means doing the work again.
        with suppress(OSError, msgspec.DecodeError):
            digest = msgspec.json.decode(self._file(location).read_bytes(), type=Digest)
            return msgspec.structs.replace(digest, run=msgspec.structs.replace(digest.run, input=location.name))
        return None

    def put(self, location: Location, digest: Digest) -> None:
        try:
            self._file(location).write_bytes(msgspec.json.encode(digest))
        except OSError as error:
            raise self._unwritable(error) from None

    def _file(self, location: Location) -> Path:
        return self._folder / f"{hashlib.sha256(self._salt + location.fingerprint.encode()).hexdigest()}.json"

    def _unwritable(self, error: OSError) -> InputError:
        return InputError(f"cannot write to {self._folder}: {error.strerror}; set XDG_CACHE_HOME, or give --no-cache")
