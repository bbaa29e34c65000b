"""The orders in which kubectl, Helm, Argo CD and Flux apply plain manifests."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby

from msgspec.structs import replace

from graph.release.apply_order import ApplyOrder, Lane, Step
from models.delivery.marks import Phase, Turn, argo_phase, argo_wave, helm_hook, is_hook
from models.kinds import BINDING_KINDS, CRD, WORKLOAD_KINDS
from models.refs import Ref
from models.release import Manifest

_ARGO = "argocd.argoproj.io/"
_FLUX_FORCE = "kustomize.toolkit.fluxcd.io/force"
_HELM_HOOK = "helm.sh/hook"
_ARGO_PHASES = ("PreSync", "Sync", "PostSync")
_PHASE_OF_HELM_HOOK = {
    **dict.fromkeys(("pre-install", "pre-upgrade"), Phase.BEFORE),
    **dict.fromkeys(("post-install", "post-upgrade"), Phase.AFTER),
}
# The tools apply these kinds, in this order, ahead of workloads and custom resources.
_KINDS_FIRST = (
    *("PriorityClass", "Namespace", "ServiceAccount", "Secret", "ConfigMap", "StorageClass", "PersistentVolume"),
    *("PersistentVolumeClaim", CRD, "ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding", "Service"),
)
_RANKS = {kind: rank for rank, kind in enumerate(_KINDS_FIRST)}
# Argo CD has a health check for each of these, which fails while what the object needs is absent.
_AWAITED_BY_ARGO = WORKLOAD_KINDS | {
    *("Pod", "PersistentVolumeClaim", "APIService", "ExternalSecret.external-secrets.io"),
    *(f"{kind}.cert-manager.io" for kind in ("Certificate", "Issuer", "ClusterIssuer")),
}


def tool_order(manifests: Sequence[Manifest]) -> ApplyOrder:
    """Annotations, or the comments that Helm writes, tell which tool the manifests are meant for."""
    directives = {key for each in manifests for key in each.directives}
    if any(key.startswith(_ARGO) for key in directives):
        return ArgoOrder(manifests)
    if _FLUX_FORCE in directives and _HELM_HOOK not in directives:
        return FluxOrder(manifests)
    if _HELM_HOOK in directives or any(each.from_chart for each in manifests):
        return HelmOrder(manifests)
    return _as_given(manifests)


class ArgoOrder(ApplyOrder):
    """By phase, wave, kind and name. A wave begins when the one before is healthy."""

    applier = "Argo CD"

    def __init__(self, manifests: Sequence[Manifest]) -> None:
        given = _as_given(_earliest(manifests, _argo_turn))
        turns = {each.ref: turn for each in given.manifests if (turn := _argo_turn(each))}
        # It moves a Namespace or a CRD up to the first object that cannot be created without it.
        for ref, turn in list(turns.items()):
            for container in turns.keys() & given.containers(ref).keys():
                turns[container] = min(turns[container], turn)
        ordered = sorted(given.manifests, key=lambda each: (_rank(each), each.ref.name))
        super().__init__(_steps(ordered, turns, _argo_step_name))

    def gate_between(self, workload: Ref, needed: Ref) -> Ref | None:
        return workload if workload.kind in _AWAITED_BY_ARGO and self.halts_before(workload, needed) else None

    def halts_before(self, refused: Ref, needed: Ref) -> bool:
        return self.before(refused, needed) and self.step(refused) is not self.step(needed)

    def recreates(self, ref: Ref) -> bool:
        if (manifest := self.manifest(ref)) is None:
            return False
        options = manifest.listed(f"{_ARGO}sync-options")
        if "Replace=true" in options:
            # It only ever updates a CRD, as deleting one deletes its objects.
            return _is_fresh_hook(manifest) or ("Force=true" in options and ref.kind != CRD)
        # It runs `kubectl auth reconcile` on a binding. Server-side apply skips that, and never deletes.
        forced = "Force=true" in options or ref.kind in BINDING_KINDS
        return _is_fresh_hook(manifest) or (forced and "ServerSideApply=true" not in options)


class HelmOrder(ApplyOrder):
    """crds/, then hooks by weight and name, the templates by kind, and hooks again. It waits for a hook to finish."""

    applier = "Helm"

    def __init__(self, manifests: Sequence[Manifest]) -> None:
        definitions = tuple(each for each in manifests if _is_in_crds_folder(each))
        rest = _earliest([each for each in manifests if not _is_in_crds_folder(each)], _helm_turn)
        turns = {each.ref: turn for each in rest if (turn := _helm_turn(each))}
        rest.sort(key=lambda each: (each.ref.name if is_hook(each.object.metadata) else "", _rank(each)))
        first = [Step("crds folder", (Lane("", definitions),))] if definitions else []
        super().__init__([*first, *_steps(rest, turns, _helm_step_name)])
        self._turns = turns

    def is_template(self, ref: Ref) -> bool:
        """It is neither a hook nor in crds/."""
        return self._turns.get(ref) == Turn()

    def before(self, first: Ref, then: Ref) -> bool:
        return super().before(first, then) and not self.cannot_build(then, first)

    def cannot_build(self, ref: Ref, definition: Ref) -> bool:
        """Before it runs a hook or applies a template, Helm looks up the kind of every template in the cluster."""
        defines = self.containers(ref).get(definition) == "kind"
        return defines and self.is_template(ref) and definition in self._turns

    def gate_between(self, workload: Ref, needed: Ref) -> Ref | None:
        waited_for = workload.kind in ("Job", "Pod") and not self.is_template(workload)
        return workload if waited_for and self.before(workload, needed) else None

    def halts_before(self, refused: Ref, needed: Ref) -> bool:
        return self.before(refused, needed) or self.cannot_build(refused, needed)

    def recreates(self, ref: Ref) -> bool:
        manifest = self.manifest(ref)
        return manifest is not None and _is_fresh_hook(manifest) and ref.kind != CRD


class FluxOrder(ApplyOrder):
    """By kind, with no wait for a workload."""

    applier = "Flux"

    def __init__(self, manifests: Sequence[Manifest]) -> None:
        super().__init__(_as_given(sorted(manifests, key=_rank)).steps)

    def recreates(self, ref: Ref) -> bool:
        manifest = self.manifest(ref)
        return manifest is not None and manifest.directives.get(_FLUX_FORCE, "").lower() == "enabled"


def only_on_upgrade(manifest: Manifest) -> bool:
    """A hook that does not run this early on a first install, and so can count on what an earlier version made."""
    hooks = manifest.listed(_HELM_HOOK)
    if "pre-upgrade" in hooks:
        return "pre-install" not in hooks
    return bool(hooks) and not any(hook.endswith("-install") for hook in hooks)


def is_deleted_before(order: ApplyOrder, hook: Manifest, user: Manifest) -> bool:
    """A hook that is deleted once it succeeds lasts for its phase under Helm, and for the sync under Argo CD."""
    if not hook.deleted_on_success:
        return False
    if not is_hook(user.object.metadata):
        return user.ref.kind not in ("Job", "Pod") or isinstance(order, HelmOrder)
    return isinstance(order, HelmOrder) and not set(user.listed(_HELM_HOOK)) & set(hook.listed(_HELM_HOOK))


def _as_given(manifests: Sequence[Manifest]) -> ApplyOrder:
    return ApplyOrder([Step("apply order", (Lane("", tuple(manifests)),))])


def _earliest(manifests: Sequence[Manifest], turn_of: Callable[[Manifest], Turn | None]) -> list[Manifest]:
    """A chart can have an object twice, as a hook and as a template. The earlier one counts, but is not deleted."""
    lasting = {each.ref for each in manifests if not is_hook(each.object.metadata)}
    found: dict[Ref, Manifest] = {}
    for each in sorted(filter(turn_of, manifests), key=lambda each: turn_of(each) or Turn()):
        kept = {key: value for key, value in each.directives.items() if not key.endswith("/hook-delete-policy")}
        found.setdefault(each.ref, replace(each, directives=kept) if each.ref in lasting else each)
    return list(found.values())


def _rank(manifest: Manifest) -> int:
    return _RANKS.get(manifest.ref.kind, len(_RANKS))


def _is_fresh_hook(manifest: Manifest) -> bool:
    """Both tools delete a hook's last copy before they run it again, unless it has a delete policy of its own."""
    policies = manifest.delete_policies
    replaced = not policies or not policies.isdisjoint(("before-hook-creation", "BeforeHookCreation"))
    return is_hook(manifest.object.metadata) and (replaced or manifest.deleted_on_success)


def _is_in_crds_folder(manifest: Manifest) -> bool:
    folders = manifest.file.split("/")[:-1]
    return "crds" in folders and "templates" not in folders and not is_hook(manifest.object.metadata)


def _steps(ordered: Sequence[Manifest], turns: Mapping[Ref, Turn], name: Callable[[Turn], str]) -> Iterator[Step]:
    applied = sorted((each for each in ordered if each.ref in turns), key=lambda each: turns[each.ref])
    for turn, members in groupby(applied, lambda each: turns[each.ref]):
        yield Step(name(turn), (Lane("", tuple(members)),))


def _argo_step_name(turn: Turn) -> str:
    return f"{'sync' if turn.phase is Phase.MAIN else _ARGO_PHASES[turn.phase]} wave {turn.wave}"


def _helm_step_name(turn: Turn) -> str:
    if turn.phase is Phase.MAIN:
        return "main phase"
    return f"{'pre' if turn.phase is Phase.BEFORE else 'post'}-hook weight {turn.wave}"


def _argo_turn(manifest: Manifest) -> Turn | None:
    """None for what a successful sync does not apply. Argo CD maps Helm's hooks to its own."""
    if hooks := manifest.listed(f"{_ARGO}hook"):
        phase = min((argo_phase(hook) for hook in hooks if hook in _ARGO_PHASES), default=None)
    else:
        phase = Phase.MAIN if manifest.listed(_HELM_HOOK) == ["crd-install"] else _helm_phase(manifest)
    return None if phase is None else Turn(phase, argo_wave(manifest.object.metadata))


def _helm_turn(manifest: Manifest) -> Turn | None:
    phase = _helm_phase(manifest)
    if phase is None or phase is Phase.MAIN:
        return Turn() if phase else None
    return Turn(phase, helm_hook(manifest.object.metadata, "")[1].wave)


def _helm_phase(manifest: Manifest) -> Phase | None:
    """None for a test, or a hook of a rollback or a deletion."""
    hooks = manifest.listed(_HELM_HOOK)
    if not hooks:
        return Phase.MAIN
    return min((_PHASE_OF_HELM_HOOK[hook] for hook in hooks if hook in _PHASE_OF_HELM_HOOK), default=None)
