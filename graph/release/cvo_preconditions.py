"""Which moves between versions the cluster-version operator (CVO) accepts. The CVO of the current release decides."""

import re
from typing import NamedTuple

from models.objects.openshift import ClusterVersion

_VERSION = re.compile(r"([0-9]{1,9})\.([0-9]{1,9})(?:\.([0-9]{1,9}))?")
# The first release whose CVO does so.
_REFUSES_ROLLBACKS = (4, 14)
_ALLOWS_PATCH_ROLLBACK = (4, 16)
_REFUSES_JUMPS = (4, 19)
_PATCHES_DESPITE_OVERRIDES = (4, 22)


class Unsupported(NamedTuple):
    why: str
    remedy: str
    refused: bool  # an older CVO still starts such an update


def unsupported_move(cluster: ClusterVersion, target: str) -> Unsupported | None:
    current = cluster.status.desired.version
    now, then = _numbers(current), _numbers(target)
    if not (now and then):
        return None
    if then < now:
        previous = next((each.version for each in cluster.status.history if each.version != current), "")
        if target == previous and is_patch(cluster, target) and not _REFUSES_ROLLBACKS <= now < _ALLOWS_PATCH_ROLLBACK:
            return None
        remedy = f"Choose a release that is newer than {current}."
        return Unsupported(f"{target} is older than {current}", remedy, now >= _REFUSES_ROLLBACKS)
    if then[:2] <= (now[0], now[1] + 1) or (now[0], *then[:2]) == (4, 5, 0):
        return None
    why = f"{target} is more than one minor version beyond {current}"
    remedy = f"Update one minor version at a time, to {now[0]}.{now[1] + 1} first."
    return Unsupported(why, remedy, now >= _REFUSES_JUMPS)


def is_patch(cluster: ClusterVersion | None, target: str) -> bool | None:
    """Upgradeable=False does not stop such an update. None if a version is unknown."""
    now, then = _numbers(cluster.status.desired.version if cluster else ""), _numbers(target)
    return now[:2] == then[:2] if now and then else None


def overrides_hold(cluster: ClusterVersion, target: str) -> bool:
    """Whether `spec.overrides`, if it leaves anything unmanaged, keeps this update from starting."""
    return not (is_patch(cluster, target) and _numbers(cluster.status.desired.version) >= _PATCHES_DESPITE_OVERRIDES)


def _numbers(version: str) -> tuple[int, ...]:
    """A pre-release counts as its release."""
    found = _VERSION.match(version)
    return tuple(map(int, found.groups("0"))) if found else ()
