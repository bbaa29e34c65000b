"""The orders in which kubectl, Helm and Argo CD apply plain manifests."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby

from graph.release.apply_order import ApplyOrder, Lane, Step
from models.kinds import WORKLOAD_KINDS
from models.refs import Ref
from models.release import Manifest

_ARGO = "argocd.argoproj.io/"
_HELM_HOOK = "helm.sh/hook"
_HELM_WEIGHT = "helm.sh/hook-weight"
_PHASES = ("PreSync", "Sync", "PostSync")
_PHASE_OF_HELM_HOOK = {"pre-install": 0, "pre-upgrade": 0, "crd-install": 0, "post-install": 2, "post-upgrade": 2}
_MAIN = 1
# Both tools apply these kinds, in this order, ahead of workloads and custom resources.
_KINDS_FIRST = (
    "PriorityClass",
    "Namespace",
    "ServiceAccount",
    "Secret",
    "ConfigMap",
    "PersistentVolumeClaim",
    "CustomResourceDefinition",
)


def tool_order(manifests: Sequence[Manifest]) -> ApplyOrder:
    """The annotations tell which tool the manifests are meant for."""
    if any(key.startswith(_ARGO) for each in manifests for key in each.directives):
        return ArgoOrder(manifests)
    if any(_HELM_HOOK in each.directives for each in manifests):
        return HelmOrder(manifests)
    return ApplyOrder([Step("apply order", (Lane("", tuple(manifests)),))])


class ArgoOrder(ApplyOrder):
    """By phase, wave and kind. A wave begins when the one before is healthy."""

    applier = "Argo CD"

    def __init__(self, manifests: Iterable[Manifest]) -> None:
        turns = [((phase, _wave(each)), each) for each in manifests if (phase := _argo_phase(each)) is not None]
        super().__init__(_steps(turns, _argo_step_name))

    def gate_between(self, workload: Ref, needed: Ref) -> Ref | None:
        waited_for = workload.kind in WORKLOAD_KINDS or workload.kind == "Pod"
        return workload if waited_for and self.halts_before(workload, needed) else None

    def halts_before(self, refused: Ref, needed: Ref) -> bool:
        return self.before(refused, needed) and self.step(refused) is not self.step(needed)

    def recreates(self, ref: Ref) -> bool:
        manifest = self.manifest(ref)
        return manifest is not None and (
            is_hook(manifest) or {"Force=true", "Replace=true"} <= set(manifest.listed(f"{_ARGO}sync-options"))
        )


class HelmOrder(ApplyOrder):
    """Hooks by weight, the chart by kind, then hooks again. Helm waits for a hook's Job or Pod to finish."""

    applier = "Helm"

    def __init__(self, manifests: Iterable[Manifest]) -> None:
        turns = [
            ((phase, 0 if phase == _MAIN else _number(each, _HELM_WEIGHT)), each)
            for each in manifests
            if (phase := _helm_phase(each)) is not None
        ]
        super().__init__(_steps(turns, _helm_step_name))

    def gate_between(self, workload: Ref, needed: Ref) -> Ref | None:
        waited_for = workload.kind in ("Job", "Pod") and self.recreates(workload)
        return workload if waited_for and self.before(workload, needed) else None

    def halts_before(self, refused: Ref, needed: Ref) -> bool:
        return self.before(refused, needed)

    def recreates(self, ref: Ref) -> bool:
        manifest = self.manifest(ref)
        return manifest is not None and is_hook(manifest)


def is_hook(manifest: Manifest) -> bool:
    return _HELM_HOOK in manifest.directives or f"{_ARGO}hook" in manifest.directives


def only_on_upgrade(manifest: Manifest) -> bool:
    """A hook that never runs on a first install, and so can count on what an earlier version made."""
    hooks = manifest.listed(_HELM_HOOK)
    return bool(hooks) and not any(hook.endswith("-install") for hook in hooks)


def _steps(turns: list[tuple[tuple[int, int], Manifest]], name: Callable[[int, int], str]) -> Iterator[Step]:
    ranks = {kind: rank for rank, kind in enumerate(_KINDS_FIRST)}
    ordered = sorted(turns, key=lambda turn: (turn[0], ranks.get(turn[1].ref.kind, len(ranks))))
    for turn, members in groupby(ordered, lambda each: each[0]):
        yield Step(name(*turn), (Lane("", tuple(manifest for _, manifest in members)),))


def _argo_step_name(phase: int, wave: int) -> str:
    return f"sync wave {wave}" if phase == _MAIN else f"{_PHASES[phase]} wave {wave}"


def _helm_step_name(phase: int, weight: int) -> str:
    return "main phase" if phase == _MAIN else f"{'pre' if phase < _MAIN else 'post'}-hook weight {weight}"


def _argo_phase(manifest: Manifest) -> int | None:
    """None for what a successful sync does not apply. Argo CD maps Helm's hooks to its own."""
    hooks = manifest.listed(f"{_ARGO}hook")
    if not hooks:
        return _helm_phase(manifest)
    return min((_PHASES.index(hook) for hook in hooks if hook in _PHASES), default=None)


def _helm_phase(manifest: Manifest) -> int | None:
    """None for a test, or a hook of a rollback or a deletion."""
    hooks = manifest.listed(_HELM_HOOK)
    if not hooks:
        return _MAIN
    return min((_PHASE_OF_HELM_HOOK[hook] for hook in hooks if hook in _PHASE_OF_HELM_HOOK), default=None)


def _wave(manifest: Manifest) -> int:
    return _number(manifest, f"{_ARGO}sync-wave" if f"{_ARGO}sync-wave" in manifest.directives else _HELM_WEIGHT)


def _number(manifest: Manifest, directive: str) -> int:
    """Both tools take what is not a whole number for zero."""
    text = manifest.directives.get(directive, "")
    return int(text) if re.fullmatch(r"[-+]?[0-9]{1,18}", text) else 0
