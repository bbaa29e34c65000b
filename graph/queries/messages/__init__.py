"""What the messages of the API server, the kubelet and the cluster-version operator name."""

import re
from contextlib import suppress
from datetime import datetime
from functools import lru_cache

from models.kinds import kind_spelled
from models.refs import Ref, owner_namespace

_NOT_FOUND = re.compile(r'\b(serviceaccount|secret|configmap|persistentvolumeclaim)s? "([^"]{1,253})" not found', re.I)
_NO_PRIORITY = re.compile(r"no PriorityClass with name (\S{1,253}) was found")
_NAMES = r"([a-z0-9.-]{1,253}(?:, [a-z0-9.-]{1,253}){0,99})"
_OPERATORS = re.compile(
    rf"[Cc]luster operators? {_NAMES} (?:is|are|has|have) "
    rf"|waiting (?:up to \d+ minutes )?on {_NAMES}|still updating: {_NAMES}"
)
_MANIFEST = re.compile(r'Could not update (\w{1,63}) "([^"]{1,512})"')
_WORKLOAD = re.compile(r"\b(deployment|daemonset|job) ([a-z0-9-]{1,63}/[a-z0-9.-]{1,253})")
_NODE_DOWN = re.compile(
    r'node "([^"]{1,253})" not ready since (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d) \+0000(?: UTC because \w{1,80})?'
)
_OUTAGE = re.compile(
    r"server is (?:down|currently unable|overloaded|reporting an internal)"
    r"|connection re(?:fused|set)|context (?:deadl|canc)"
)
_SLOW = re.compile(rf"waiting on {_NAMES} over \d+ minutes")
_POOL = re.compile(r"(?:MachineConfigPool|pool) ([a-z0-9.-]{1,253}) (?:is not ready|has not progressed)")


def missing_object(message: str, namespace: str) -> Ref | None:
    """The missing object that a pod's error names, as in `secret "tls" not found`."""
    if (found := _NOT_FOUND.search(message)) and (kind := kind_spelled(found[1])):
        return Ref(kind.label, namespace, found[2])
    found = _NO_PRIORITY.search(message)
    return Ref("PriorityClass", "", found[1]) if found else None


def named_operators(message: str) -> list[Ref]:
    """The ClusterOperators that ClusterVersion says it waits on, or fails on."""
    return list(_named_operators(message))


@lru_cache(maxsize=16)  # one message is read for each operator
def _named_operators(message: str) -> tuple[Ref, ...]:
    names = (name for groups in _OPERATORS.findall(message) for name in "".join(groups).split(", "))
    return tuple(Ref("ClusterOperator", "", name) for name in dict.fromkeys(names))


def named_resources(message: str) -> list[Ref]:
    """The objects that the cluster-version operator says it cannot apply, or that do not come up."""
    refs: dict[Ref, None] = {}
    for spelled, path in _MANIFEST.findall(message) + _WORKLOAD.findall(message):
        namespace, _, name = path.rpartition("/")
        kind = known.label if (known := kind_spelled(spelled)) else spelled
        refs[Ref(kind, owner_namespace(kind, namespace), name)] = None
    return list(refs)


def failures(message: str) -> list[str]:
    """ClusterVersion puts several errors into one message, a line each."""
    return [line.removeprefix("* ") for line in message.splitlines() if named_resources(line)]


def is_outage(failure: str) -> bool:
    """Whether the error only means that the API server was unreachable, so that the manifest itself may be fine."""
    return _OUTAGE.search(failure) is not None


def operators_said_slow(message: str) -> list[Ref]:
    return [Ref("ClusterOperator", "", name) for names in _SLOW.findall(message) for name in names.split(", ")]


def named_pools(message: str) -> list[Ref]:
    return [Ref("MachineConfigPool", "", name) for name in _POOL.findall(message)]


def nodes_said_down(message: str) -> dict[Ref, tuple[datetime, str]]:
    """The nodes that a control-plane operator says are not ready: since when, and in which words."""
    found = {}
    for match in _NODE_DOWN.finditer(message):
        with suppress(ValueError):
            found[Ref("Node", "", match[1])] = (datetime.fromisoformat(f"{match[2]}Z"), match[0])
    return found
