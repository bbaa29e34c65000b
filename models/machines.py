"""The state machines of operators and nodes, as tables. A signal that is not in a state's row changes nothing."""

from enum import StrEnum


class Phase(StrEnum):
    DECLARED = "declared"
    WAITING = "waiting"
    DEPLOYING = "deploying"
    UPDATING = "updating"
    CURRENT = "current"
    REMOVED = "removed"


class Progress(StrEnum):
    """What the evidence says of an operator's rollout."""

    SILENT = "reports nothing"
    BEHIND = "has an old version, and is idle"
    ROLLING = "its own workload rolls"
    WORKING = "updates what it manages"
    ARRIVED = "reports the target version"
    GONE = "is deleted"


class Health(StrEnum):
    UNKNOWN = "unknown"
    HEALTHY = "healthy"
    DEGRADED = "degraded"
    UNAVAILABLE = "unavailable"


class Symptom(StrEnum):
    """What the evidence says about an operator's health. Unavailable wins over degraded."""

    UNTOLD = "reports nothing"
    WELL = "is available"
    IMPAIRED = "is degraded"
    DOWN = "is not available"


ACTIVE = (Phase.DEPLOYING, Phase.UPDATING)
UNHEALTHY = (Health.DEGRADED, Health.UNAVAILABLE)

_ONWARD = {
    Progress.ROLLING: Phase.DEPLOYING,
    Progress.WORKING: Phase.UPDATING,
    Progress.ARRIVED: Phase.CURRENT,
    Progress.GONE: Phase.REMOVED,
}
_ANYWHERE = _ONWARD | {Progress.BEHIND: Phase.WAITING}
_AFRESH = _ANYWHERE | {Progress.SILENT: Phase.DECLARED}

# Real operators skip states and go back, so most steps are open. None returns to `declared` while it exists.
PHASES: dict[Phase | None, dict[Progress, Phase]] = {
    None: _AFRESH,
    Phase.DECLARED: _ANYWHERE,
    Phase.WAITING: _ONWARD,
    Phase.DEPLOYING: _ANYWHERE,
    Phase.UPDATING: _ANYWHERE,
    Phase.CURRENT: _ANYWHERE,
    Phase.REMOVED: _AFRESH,
}

_TOLD = {Symptom.WELL: Health.HEALTHY, Symptom.IMPAIRED: Health.DEGRADED, Symptom.DOWN: Health.UNAVAILABLE}
_UNTOLD = {Symptom.UNTOLD: Health.UNKNOWN}

HEALTHS: dict[Health, dict[Symptom, Health]] = {
    Health.UNKNOWN: _TOLD,
    Health.HEALTHY: _TOLD | _UNTOLD,
    Health.DEGRADED: _TOLD | _UNTOLD,
    Health.UNAVAILABLE: _TOLD | _UNTOLD,
}


class NodeState(StrEnum):
    PENDING = "pending"
    DRAINING = "draining"
    UPDATING = "updating"
    REBOOTING = "rebooting"
    DONE = "done"
    FAILED = "failed"


class NodeSign(StrEnum):
    """What the evidence says of a node's update."""

    IN_SERVICE = "is in service"
    CORDONED = "is cordoned or picked"
    EVICTING = "a drain is requested"
    APPLYING = "takes new software"
    RESTARTING = "goes down or has a new boot ID"
    DEGRADED = "reports Degraded"
    GONE = "is deleted"


_BEGUN = {
    NodeSign.EVICTING: NodeState.DRAINING,
    NodeSign.APPLYING: NodeState.UPDATING,
    NodeSign.RESTARTING: NodeState.REBOOTING,
    NodeSign.DEGRADED: NodeState.FAILED,
}
_CORDONED = {NodeSign.CORDONED: NodeState.DRAINING}
_ENDED = {NodeSign.IN_SERVICE: NodeState.DONE, NodeSign.GONE: NodeState.DONE}

# A node stays cordoned to the end, so a cordon only starts an update. A reboot lasts until the node is in service.
NODE_STATES: dict[NodeState, dict[NodeSign, NodeState]] = {
    NodeState.PENDING: _BEGUN | _CORDONED,
    NodeState.DRAINING: _BEGUN | _ENDED,
    NodeState.UPDATING: _BEGUN | _ENDED,
    NodeState.REBOOTING: {NodeSign.EVICTING: NodeState.DRAINING, NodeSign.DEGRADED: NodeState.FAILED} | _ENDED,
    NodeState.DONE: _BEGUN | _CORDONED,
    NodeState.FAILED: _BEGUN | _CORDONED | _ENDED,
}
