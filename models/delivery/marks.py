"""The labels and annotations that say which release an object belongs to, and when the tool applies it."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from models.kinds.delivery import HELM_RELEASE, KUSTOMIZATION
from models.objects.meta import Metadata
from models.refs import Ref

# A Helm release is not a Kubernetes object, so it gets a Ref of this made-up kind.
HELM = "Helm release"
RECORD_KINDS = frozenset({"Secret", "ConfigMap"})  # Helm's storage drivers

_FLUX_LABELS = [(each.label, f"{each.group}/name", f"{each.group}/namespace") for each in (HELM_RELEASE, KUSTOMIZATION)]
_NUMBER = re.compile(r"[-+]?[0-9]{1,18}")


class Phase(IntEnum):
    BEFORE = 0
    MAIN = 1
    AFTER = 2
    ON_FAILURE = 3


_ARGO_PHASES = {"PreSync": Phase.BEFORE, "Sync": Phase.MAIN, "PostSync": Phase.AFTER, "SyncFail": Phase.ON_FAILURE}


class Turn(NamedTuple):
    """When the tool applies an object. Turns sort in that order."""

    phase: Phase = Phase.MAIN
    wave: int = 0  # Argo CD's sync wave, or the weight of a Helm hook


class HelmRecord(NamedTuple):
    """What the labels of a release Secret say. Its data is never read."""

    release: Ref
    version: int
    status: str


def helm_record(ref: Ref, metadata: Metadata) -> HelmRecord | None:
    labels = metadata.labels
    if (
        labels.get("owner") != "helm"
        or ref.kind not in RECORD_KINDS
        or not _NUMBER.fullmatch(labels.get("version", ""))
    ):
        return None
    return HelmRecord(
        Ref(HELM, ref.namespace, labels.get("name", "")), int(labels["version"]), labels.get("status", "")
    )


def is_hook(metadata: Metadata) -> bool:
    return bool(metadata.annotations.helm_hook or metadata.annotations.argo_hook)


def runs_once(ref: Ref, metadata: Metadata) -> bool:
    """A hook Job or Pod. Charts also mark lasting objects, such as Secrets, as hooks, only to apply them earlier."""
    return ref.kind in ("Job", "Pod") and is_hook(metadata)


def releases_named(ref: Ref, metadata: Metadata) -> Iterator[Ref]:
    """The Helm release and the Flux objects that an object's marks name. An Application lists its own objects."""
    labels, notes = metadata.labels, metadata.annotations
    for kind, name, namespace in _FLUX_LABELS:
        if name in labels:
            yield Ref(kind, labels.get(namespace, ref.namespace), labels[name])
    if notes.helm_release:
        yield Ref(HELM, notes.helm_namespace or ref.namespace, notes.helm_release)
    # Helm does not annotate hooks, and before 3.2 it annotated nothing. Most charts set one of these labels.
    elif chart_mark := labels.get("app.kubernetes.io/instance") or labels.get("release"):
        yield Ref(HELM, ref.namespace, chart_mark)


def helm_hook(metadata: Metadata, action: str) -> tuple[str, Turn]:
    """Which of its events a hook runs for in this action, such as "pre-upgrade", and its turn."""
    events = [each.strip() for each in metadata.annotations.helm_hook.split(",")]
    event = min(events, key=lambda each: (not each.endswith(action), not each.startswith("pre-")))
    return event, Turn(
        Phase.BEFORE if event.startswith("pre-") else Phase.AFTER, _number(metadata.annotations.hook_weight)
    )


def argo_phase(name: str) -> Phase:
    return _ARGO_PHASES.get(name, Phase.MAIN)


def argo_wave(metadata: Metadata) -> int:
    """Argo CD runs Helm's hooks as its own, and takes their weight for the wave."""
    notes = metadata.annotations
    return _number(notes.sync_wave if _NUMBER.fullmatch(notes.sync_wave) else notes.hook_weight)


def _number(text: str) -> int:
    """Helm and Argo CD both read an invalid number as 0."""
    return int(text) if _NUMBER.fullmatch(text) else 0
