"""Pools, and the update of each node."""

from datetime import datetime
from typing import Literal

from msgspec import Struct, field


class Pool(Struct, frozen=True):
    name: str
    nodes: int
    updated: int
    paused: bool
    max_unavailable: int = 1  # how many nodes it updates at once
    pending: tuple[str, ...] = ()  # while it is behind: the nodes whose update has not begun
    cordoned: tuple[str, ...] = ()  # those that count as updated, but take no pods


class NodeStep(Struct, frozen=True):
    """It lasts until the next one begins."""

    step: Literal["draining", "updating", "rebooting", "done", "failed"]
    at: datetime | None  # null where a snapshot does not tell


class NodeUpdate(Struct, frozen=True):
    node: str
    pool: str | None
    since: datetime = field(name="from")  # when it was first seen, if no step has a time
    until: datetime | None = field(name="to")
    steps: tuple[NodeStep, ...] = ()
    reason: str = ""  # of a failed step, in the node's own words
    pods_left: int | None = None  # that its drain has still to evict; null if it is not draining, or no Pods were seen
    pods: tuple[str, ...] = ()  # the first of those
    replaced: bool = False  # it was deleted, and a newer node took its place
