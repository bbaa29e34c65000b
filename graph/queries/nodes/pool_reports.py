"""What the machine-config daemon reports of a node that it cannot update, and its pool repeats."""

import re
from datetime import datetime, timedelta
from typing import NamedTuple

from models.objects.meta import Object
from models.refs import Ref
from models.state.changes import Change
from models.words import gist

_NODE = re.compile(r'(?:^|, )Node (\S{1,253}) is reporting: "')
_DIGEST = re.compile(r"\b([0-9a-f]{8})[0-9a-f]{24,}\b")
_FAILED_DRAIN = re.compile(r"failed to drain node|error when evicting pod")


class PoolReport(NamedTuple):
    pool: Ref
    since: datetime | None  # when the pool's first node failed
    words: str
    alone: bool  # the pool names no other node, so `since` is this one's


def is_failed_drain(words: str) -> bool:
    return _FAILED_DRAIN.search(words) is not None


def drain_began(words: str, reported: datetime | None) -> datetime | None:
    return reported - timedelta(hours=1) if reported and "after 1 hour" in words else reported


def in_short(words: str, length: int = 300) -> str:
    """The daemon names images and configurations by long digests, which would crowd out the cause."""
    return gist(_DIGEST.sub(r"\1…", words), length)


def node_reports(ref: Ref, pool: Object | None) -> dict[Ref, PoolReport]:
    said = pool.condition("NodeDegraded", "True") if pool else None
    if said is None:
        return {}
    _, *parts = _NODE.split(said.message)
    since, alone = said.last_transition_time, len(parts) == 2
    return {
        Ref("Node", "", name): PoolReport(ref, since, words.removesuffix('"').replace('\\"', '"'), alone)
        for name, words in zip(parts[::2], parts[1::2], strict=True)
    }


def changed_reports(change: Change) -> dict[Ref, PoolReport | None]:
    """The nodes whose error in the pool's NodeDegraded condition has changed.

    None: the pool no longer names the node.
    """
    old = node_reports(change.ref, change.before)
    new = {} if change.deleted else node_reports(change.ref, change.object)
    return {node: new.get(node) for node in old | new if old.get(node) != new.get(node)}
