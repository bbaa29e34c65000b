"""What a watch is asked to do."""

import time
from datetime import timedelta
from pathlib import Path

from msgspec import Struct, field

from streamer.live.targets import Target
from streamer.service.address import Address
from streamer.sources.cluster.connection import Connection


class WatchPlan(Struct, frozen=True, kw_only=True):
    connection: Connection
    record: Path | None = None
    duration: timedelta | None = None
    until_complete: bool = False
    wait_for: tuple[Target, ...] = ()
    started: float = field(default_factory=time.monotonic)  # a rollout can end before the watch has connected
    retain: timedelta | None = None
    listen: Address | None = None
