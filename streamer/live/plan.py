"""What a watch is asked to do."""

from datetime import timedelta
from pathlib import Path

from msgspec import Struct

from streamer.service.address import Address
from streamer.sources.cluster.connection import Connection


class Plan(Struct, frozen=True, kw_only=True):
    connection: Connection
    record: Path | None = None
    duration: timedelta | None = None
    until_complete: bool = False
    retain: timedelta | None = None
    listen: Address | None = None
