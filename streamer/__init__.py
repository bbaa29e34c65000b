"""The public Python API is the names in `__all__`. Everything else in all three packages is private."""

from os import PathLike, fspath
from pathlib import Path

from models.errors import InputError
from models.report import Report

__all__ = ["InputError", "Report", "diagnose"]


def diagnose(
    *inputs: str | PathLike[str],
    release: str | PathLike[str] | None = None,
    config: str | PathLike[str] | None = None,
) -> Report:
    """What `rolltrace replay` reports. Raises InputError where that command would exit with 2."""
    from streamer.replay import Replay

    replay = Replay(
        [fspath(each) for each in inputs],
        release=Path(release) if release else None,
        config=Path(config) if config else None,
    )
    return replay.run().report
