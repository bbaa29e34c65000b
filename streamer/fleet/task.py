"""What a worker does with one input."""

from pathlib import Path
from tempfile import TemporaryDirectory

from models.errors import InputError
from models.words import excerpt
from streamer.fleet.cache import program_id
from streamer.fleet.digest import Digest, Failure, digest_of
from streamer.fleet.locations import Location, failure, fetched
from streamer.replay import Replay


def analyse(location: Location, config: bytes, program: str) -> Digest | Failure:
    """The configuration comes as its text, since the worker may be on another machine."""
    if program != program_id():
        raise InputError("a worker runs another build of rolltrace; install this one on every worker")
    with TemporaryDirectory(prefix="rolltrace-") as scratch:
        settings = Path(scratch, "config.toml")
        settings.write_bytes(config)
        try:
            path = fetched(location, Path(scratch))
        except Exception as error:  # each file system has errors of its own
            return failure(location.name, error)
        try:
            return digest_of(location.name, Replay([path], config=settings).run().report)
        except InputError as error:
            return Failure(location.name, excerpt(str(error).replace(path, "it")))
        except Exception as error:  # one bad input must not stop the others
            return Failure(location.name, f"rolltrace failed on it with {type(error).__name__}; replay shows where")
