import sys
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from models.errors import InputError
from streamer.cli import options
from streamer.cli.progress import reading_progress


def command(inputs: options.Inputs, out: options.Out = None, year: options.Year = None) -> None:
    """Write the input as JSON Lines without secrets, to share.

    `rolltrace replay` reads the exported file, and gives the same report as for the original input.

    Example: rolltrace export upgrade.rolltrace | gzip > upgrade.jsonl.gz
    """
    from streamer.recording.export import export_lines
    from streamer.sources.inputs import ReadOptions, read_inputs

    if out and any(Path(each).resolve() == out.resolve() for each in inputs):
        raise InputError(f"{out} is an input; give --out another file")
    with reading_progress() as progress:
        records = read_inputs(inputs, ReadOptions(year, False, True, progress))
        # Input that cannot be read is refused here, before the output is touched.
        _write(export_lines(chain([next(records)], records)), out)


def _write(lines: Iterable[bytes], out: Path | None) -> None:
    try:
        if out is None:
            sys.stdout.buffer.writelines(lines)
            sys.stdout.buffer.flush()
            return
        with out.open("wb") as file:
            file.writelines(lines)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {out or 'the output'}: {error.strerror}") from None
