"""Pools, and the update of each node."""

from datetime import datetime
from typing import Literal

from msgspec import Struct, field


class Pool(Struct, frozen=True):
    name: str
    nodes: int
    updated: int
    paused: bool


class NodeStep(Struct, frozen=True):
    """It lasts until the next one begins."""

    step: Literal["draining", "updating", "rebooting", "done", "failed"]
    at: datetime | None


class NodeUpdate(Struct, frozen=True):
    node: str
    pool: str | None
    since: datetime = field(name="from")
    until: datetime | None = field(name="to")
    steps: tuple[NodeStep, ...] = ()
