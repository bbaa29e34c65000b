"""What the machine-config daemon reports of a node that it cannot update, and its pool repeats."""

import re
from datetime import datetime
from typing import NamedTuple

from models.objects.meta import Object
from models.refs import Ref
from models.state.changes import Change

_NODE = re.compile(r'(?:^|, )Node (\S{1,253}) is reporting: "')
_FAILED_DRAIN = re.compile(r"failed to drain node|error when evicting pod")


class PoolReport(NamedTuple):
    pool: Ref
    since: datetime | None  # when the pool's first node failed
    words: str


def is_failed_drain(words: str) -> bool:
    return _FAILED_DRAIN.search(words) is not None


def node_reports(ref: Ref, pool: Object | None) -> dict[Ref, PoolReport]:
    said = pool.condition("NodeDegraded", "True") if pool else None
    if said is None:
        return {}
    _, *parts = _NODE.split(said.message)
    return {
        Ref("Node", "", name): PoolReport(ref, said.last_transition_time, words.removesuffix('"').replace('\\"', '"'))
        for name, words in zip(parts[::2], parts[1::2], strict=True)
    }


def changed_reports(change: Change) -> dict[Ref, PoolReport | None]:
    """What a change to a pool says anew of each node. None: the pool no longer names it."""
    old = node_reports(change.ref, change.before)
    new = {} if change.deleted else node_reports(change.ref, change.object)
    return {node: new.get(node) for node in old | new if old.get(node) != new.get(node)}
