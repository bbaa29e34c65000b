"""Go on from where an earlier run's recording ends."""

import asyncio
from datetime import datetime
from pathlib import Path

from models.facts import CoverageEvent, GapClosed, GapOpened, Unwatched
from streamer.live.intake import Intake
from streamer.recording import read_recording


async def resume(intake: Intake, recording: Path) -> list[CoverageEvent]:
    """Bring the engine to where a replay would be, so that findings keep their ids.

    Returns the marks that open the gap since then: none for a new recording.
    """
    last: datetime | None = None
    in_gap: set[str] = set()
    for number, record in enumerate(read_recording(recording)):
        if number % 1000 == 0:
            await asyncio.sleep(0)  # a long recording must not keep a signal waiting
        intake.take(record)
        last = record.at
        if isinstance(record, GapOpened):
            in_gap.add(record.kind)
        elif isinstance(record, GapClosed | Unwatched):
            in_gap.discard(record.kind)
    if last is None:
        return []
    # This run's watches know nothing of the gaps that the last one left open, and would never close them.
    taken_over = [GapClosed(last, kind) for kind in sorted(in_gap) if kind]
    return [GapOpened(last, "", last, "rolltrace was not running"), *taken_over]
