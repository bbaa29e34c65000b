"""The order in which Argo CD applies manifests."""

from collections.abc import Sequence

from graph.release.apply_order import ApplyOrder
from graph.release.tool_orders.helm import HELM_HOOK, helm_phase
from graph.release.tool_orders.steps import as_given, earliest, is_fresh_hook, kind_rank, steps_by_turn
from models.delivery.marks import Phase, Turn, argo_phase, argo_wave
from models.kinds import BINDING_KINDS, CRD, WORKLOAD_KINDS
from models.refs import Ref
from models.release import Manifest

ARGO = "argocd.argoproj.io/"
_ARGO_PHASES = ("PreSync", "Sync", "PostSync")
# Argo CD has a health check for each of these, which fails while what the object needs is absent.
_AWAITED_BY_ARGO = WORKLOAD_KINDS | {
    *("Pod", "PersistentVolumeClaim", "APIService", "ExternalSecret.external-secrets.io"),
    *(f"{kind}.cert-manager.io" for kind in ("Certificate", "Issuer", "ClusterIssuer")),
}


class ArgoOrder(ApplyOrder):
    """By phase, wave, kind and name. A wave begins when the one before is healthy."""

    applier = "Argo CD"

    def __init__(self, manifests: Sequence[Manifest]) -> None:
        given = as_given(earliest(manifests, _argo_turn))
        turns = {each.ref: turn for each in given.manifests if (turn := _argo_turn(each))}
        # Argo CD moves a Namespace or a CRD up to the first object that cannot be created without it.
        for ref, turn in list(turns.items()):
            for container in turns.keys() & given.containers(ref).keys():
                turns[container] = min(turns[container], turn)
        ordered = sorted(given.manifests, key=lambda each: (kind_rank(each), each.ref.name))
        super().__init__(steps_by_turn(ordered, turns, _argo_step_name))

    def gate_between(self, workload: Ref, needed: Ref) -> Ref | None:
        return workload if workload.kind in _AWAITED_BY_ARGO and self.halts_before(workload, needed) else None

    def halts_before(self, refused: Ref, needed: Ref) -> bool:
        return self.before(refused, needed) and self.step(refused) is not self.step(needed)

    def recreates(self, ref: Ref) -> bool:
        if (manifest := self.manifest(ref)) is None:
            return False
        options = manifest.listed(f"{ARGO}sync-options")
        if "Replace=true" in options:
            # Argo CD never recreates a CRD, as deleting one deletes its objects.
            return is_fresh_hook(manifest) or ("Force=true" in options and ref.kind != CRD)
        # Argo CD runs `kubectl auth reconcile` on a binding. Server-side apply skips that, and never deletes.
        forced = "Force=true" in options or ref.kind in BINDING_KINDS
        return is_fresh_hook(manifest) or (forced and "ServerSideApply=true" not in options)

    def how_to_reorder(self, needed: Ref, user: Manifest) -> str:
        return (
            f"Give the {needed.bare_kind} the argocd.argoproj.io/hook and argocd.argoproj.io/sync-wave annotations "
            f"of the {user.ref.bare_kind}, or an earlier wave."
        )


def _argo_step_name(turn: Turn) -> str:
    return f"{'sync' if turn.phase is Phase.MAIN else _ARGO_PHASES[turn.phase]} wave {turn.wave}"


def _argo_turn(manifest: Manifest) -> Turn | None:
    """None for what a successful sync does not apply. Argo CD maps Helm's hooks to its own."""
    if hooks := manifest.listed(f"{ARGO}hook"):
        phase = min((argo_phase(hook) for hook in hooks if hook in _ARGO_PHASES), default=None)
    else:
        phase = Phase.MAIN if manifest.listed(HELM_HOOK) == ["crd-install"] else helm_phase(manifest)
    return None if phase is None else Turn(phase, argo_wave(manifest.object.metadata))
