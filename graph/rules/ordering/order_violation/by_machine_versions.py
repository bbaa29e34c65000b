"""Cluster API's machines are outside the version skew policy of their control plane."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from graph.engine.claims import Claim, evidence, race, seen_if
from graph.engine.rule import CUSTOM_KINDS, Rule
from graph.rules.ordering.order_violation import ABOUT, LEAD, may_trail
from models.kinds import kind_label
from models.objects.meta import Object, Other
from models.refs import Ref, related_ref
from models.report import Severity
from models.state.changes import Change, Entry
from models.words import counted

_GROUP = ".cluster.x-k8s.io"
_CLUSTER, _MACHINE = f"Cluster{_GROUP}", f"Machine{_GROUP}"
_WORKERS = tuple(f"{kind}{_GROUP}" for kind in ("MachineDeployment", "MachinePool", "MachineSet", "Machine"))
_CLUSTER_NAME, _CONTROL_PLANE = "cluster.x-k8s.io/cluster-name", "cluster.x-k8s.io/control-plane"
_MINOR = re.compile(r"v?1\.([0-9]{1,3})(?![0-9])")


class _Version(NamedTuple):
    minor: int
    text: str


class MachineSkew(Rule[Ref]):
    """A key is a group of workers: a MachineDeployment, a MachinePool, or a MachineSet or Machine that has no owner."""

    about = ABOUT
    variant = """Cluster API, with any control plane provider: a MachineDeployment, MachinePool, MachineSet or Machine
    has a newer minor version than its control plane, or is too far behind it. This is `info` while the control plane is
    being upgraded to that version and no Machine has been created with it."""
    needs = (_WORKERS,)
    kinds = frozenset({CUSTOM_KINDS})
    thresholds = (LEAD,)

    def prepare(self) -> None:
        self._groups: dict[Ref, dict[Ref, None]] = {}  # by Cluster

    def on_change(self, change: Change) -> None:
        ref, body = change.ref, change.object
        if not isinstance(body, Other) or not (cluster := _cluster_of(ref, body)):
            return
        if ref.kind in _WORKERS and not _is_control_plane_machine(body):
            group = self._group_of(ref)
            self._groups.setdefault(cluster, {})[group] = None
            self.enqueue(group)
            if change.deleted and group == ref:
                del self._groups[cluster][ref]
        elif ref.kind in (_CLUSTER, _MACHINE) or _version(body, "spec") or _version(body, "status"):
            for group in self._groups.get(cluster, ()):
                self.enqueue(group)

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        group = self.store.present(key)
        plane = self._control_plane(group) if group and self._group_of(key) == key else None
        wanted = _version(group.object, "spec") if group else None
        running = self._running(plane) if plane else None
        if not (group and plane and wanted and running):
            return
        machines = {
            each.ref: (version, each) for each in self._machines(key) if (version := _version(each.object, "spec"))
        }
        newer = sorted(ref for ref, (version, _) in machines.items() if version.minor > running.minor)
        wanted = max([wanted, *(machines[ref][0] for ref in newer)])
        ahead = wanted.minor > running.minor
        if not ahead and running.minor - wanted.minor <= may_trail(wanted.minor):
            return
        made = min(filter(None, (machines[ref][1].created for ref in newer)), default=None)
        since = (_raised_at(group) or made) if ahead else _raised_at(plane)
        if since and not self.lasted(since, LEAD):
            return
        target = _version(plane.object, "spec") or running
        # Cluster API's own preflight check holds new Machines back until the control plane is stable.
        waits = ahead and not newer and target.minor >= wanted.minor
        facts = [evidence(_raised_at(group), key, f"asks for {wanted.text}")]
        facts += [evidence(None, plane.ref, f"runs {running.text}, and asks for {target.text}")]
        facts += [
            evidence(machines[ref][1].created, ref, f"was made with {machines[ref][0].text}") for ref in newer[:3]
        ]
        relation = "newer than" if ahead else "too far behind"
        harm = f"; {counted(len(newer), 'Machine')} got the newer version first" if newer else ""
        shown = ("-o", "custom-columns=WANTED:.spec.version,TEMPLATE:.spec.template.spec.version,RUNS:.status.version")
        yield Claim(
            subject=key,
            cause=plane.ref,
            since=since,
            severity=Severity.INFO if waits else Severity.WARNING,
            certainty=seen_if(bool(newer) or not ahead or target.minor < wanted.minor),
            summary=lambda duration: (
                f"{key} ({wanted.text}) {duration.was} {relation} its control plane {plane.ref} ({running.text})"
                f"{f' for {duration.lasted}' if since else ''}, against the version skew policy{harm}."
            ),
            evidence=facts,
            also=newer,
            check=[self.state.commands.get(each, *shown) for each in (key, plane.ref)],
            remedy=f"Upgrade {plane.ref} first, and raise the workers once its status.version has the new version."
            if ahead
            else f"Upgrade {key} before the control plane moves again.",
            race=race(plane.ref, key, None, since) if ahead else race(key, plane.ref, None, since),
            harms=newer,
        )

    def _group_of(self, ref: Ref) -> Ref:
        for _ in _WORKERS:
            owners = (
                related_ref(each.api_version, each.kind, ref.namespace, each.name)
                for each in self.store.entries[ref].object.metadata.owner_references
            )
            ref = next((each for each in owners if each.kind in _WORKERS and each in self.store.entries), ref)
        return ref

    def _machines(self, owner: Ref) -> list[Entry]:
        owned = [owner, *self.store.owned_by(owner)]
        refs = owned + [each for ref in owned[1:] if ref.kind != _MACHINE for each in self.store.owned_by(ref)]
        return [entry for ref in refs if ref.kind == _MACHINE and (entry := self.store.present(ref))]

    def _control_plane(self, group: Entry) -> Entry | None:
        """What the Cluster names or, without the Cluster's body, what it owns and has the contract's kind name."""
        ref = _cluster_of(group.ref, group.object)
        if ref is None:
            return None
        if named := _at(self.store.get(ref, Other), "spec", "controlPlaneRef"):
            api_version = named.get("apiVersion") or f"{named.get('apiGroup', '')}/"
            kind = kind_label(api_version, named.get("kind", ""))
            return self.store.present(Ref(kind, named.get("namespace", ref.namespace), named.get("name", "")))
        planes = (each for each in self.store.owned_by(ref) if each.bare_kind.endswith("ControlPlane"))
        return next(filter(None, map(self.store.present, planes)), None)

    def _running(self, plane: Entry) -> _Version | None:
        """The oldest API server's version, which is what status.version holds by Cluster API's contract."""
        machines = filter(None, (_version(each.object, "spec") for each in self._machines(plane.ref)))
        return _version(plane.object, "status") or min(machines, default=None) or _version(plane.object, "spec")


def _cluster_of(ref: Ref, body: Object) -> Ref | None:
    owners = (
        each.name for each in body.metadata.owner_references if kind_label(each.api_version, each.kind) == _CLUSTER
    )
    name = ref.name if ref.kind == _CLUSTER else body.metadata.labels.get(_CLUSTER_NAME)
    name = name or _at(body, "spec", "clusterName") or next(owners, None)
    return Ref(_CLUSTER, ref.namespace, name) if name else None


def _is_control_plane_machine(body: Object) -> bool:
    owners = body.metadata.owner_references
    return _CONTROL_PLANE in body.metadata.labels or any(each.kind.endswith("ControlPlane") for each in owners)


def _at(body: Object | None, *path: str) -> Any:
    value: Any = body.kept if isinstance(body, Other) else None
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _version(body: Object | None, part: str) -> _Version | None:
    for path in (("version",), ("template", "spec", "version"), ("kubernetesVersion",)):
        if isinstance(text := _at(body, part, *path), str) and (minor := _MINOR.match(text)):
            return _Version(int(minor[1]), text)
    return None


def _raised_at(entry: Entry) -> datetime | None:
    """When it was seen to get the minor version that it asks for."""
    for write in reversed(entry.history.writes):
        old, new = _version(write.before, "spec"), _version(write.after, "spec")
        if (old and old.minor) != (new and new.minor):
            return write.at if write.witnessed else None
    return None
