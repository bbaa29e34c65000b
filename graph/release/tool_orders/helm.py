"""The order in which Helm applies a chart."""

from collections.abc import Sequence

from graph.release.apply_order import ApplyOrder, Lane, Step
from graph.release.tool_orders.steps import earliest, is_fresh_hook, kind_rank, steps_by_turn
from models.delivery.marks import Phase, Turn, helm_hook, is_hook
from models.kinds import CRD
from models.refs import Ref
from models.release import Manifest

HELM_HOOK = "helm.sh/hook"
_PHASE_OF_HELM_HOOK = {
    **dict.fromkeys(("pre-install", "pre-upgrade"), Phase.BEFORE),
    **dict.fromkeys(("post-install", "post-upgrade"), Phase.AFTER),
}


class HelmOrder(ApplyOrder):
    """crds/, then hooks by weight and name, the templates by kind, and hooks again. It waits for a hook to finish."""

    applier = "Helm"

    def __init__(self, manifests: Sequence[Manifest]) -> None:
        definitions = tuple(each for each in manifests if _is_in_crds_folder(each))
        rest = earliest([each for each in manifests if not _is_in_crds_folder(each)], _helm_turn)
        turns = {each.ref: turn for each in rest if (turn := _helm_turn(each))}
        rest.sort(key=lambda each: (each.ref.name if is_hook(each.object.metadata) else "", kind_rank(each)))
        first = [Step("crds folder", (Lane("", definitions),))] if definitions else []
        super().__init__([*first, *steps_by_turn(rest, turns, _helm_step_name)])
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
        return manifest is not None and is_fresh_hook(manifest) and ref.kind != CRD

    def may_wait_between(self, workload: Ref, needed: Ref) -> bool:
        return self.step(workload) is not self.step(needed)

    def deadlocks_under_wait(self, workload: Ref, needed: Ref) -> bool:
        """Helm runs post-install hooks after `--wait` has ended."""
        return self.is_template(workload) and not self.is_template(needed)

    def is_deleted_before(self, hook: Manifest, user: Manifest) -> bool:
        """A hook that is deleted once it succeeds lasts only for its own phase."""
        return hook.deleted_on_success and set(user.listed(HELM_HOOK)).isdisjoint(hook.listed(HELM_HOOK))

    def order_within_step(self, ref: Ref) -> str:
        return "" if self.is_template(ref) else "Helm runs hooks of one weight in order of name"

    def how_to_reorder(self, needed: Ref, user: Manifest) -> str:
        kind, user_kind = needed.bare_kind, user.ref.bare_kind
        if needed.kind == CRD:
            return (
                f"Install the {kind} first, from the chart's crds/ folder or from a chart of its own. "
                "`helm upgrade` skips crds/, so apply it by hand before an upgrade."
            )
        if self.is_template(user.ref):
            return f"Make the {kind} an ordinary template, or a pre-install and pre-upgrade hook (helm.sh/hook)."
        return f"Give the {kind} the helm.sh/hook annotation of the {user_kind}, and a lower helm.sh/hook-weight."


def only_on_upgrade(manifest: Manifest) -> bool:
    """A hook that does not run this early on a first install, and so can count on what an earlier version made."""
    hooks = manifest.listed(HELM_HOOK)
    if "pre-upgrade" in hooks:
        return "pre-install" not in hooks
    return bool(hooks) and not any(hook.endswith("-install") for hook in hooks)


def _is_in_crds_folder(manifest: Manifest) -> bool:
    folders = manifest.file.split("/")[:-1]
    return "crds" in folders and "templates" not in folders and not is_hook(manifest.object.metadata)


def _helm_step_name(turn: Turn) -> str:
    if turn.phase is Phase.MAIN:
        return "main phase"
    return f"{'pre' if turn.phase is Phase.BEFORE else 'post'}-hook weight {turn.wave}"


def _helm_turn(manifest: Manifest) -> Turn | None:
    phase = helm_phase(manifest)
    if phase is None or phase is Phase.MAIN:
        return Turn() if phase else None
    return Turn(phase, helm_hook(manifest.object.metadata, "")[1].wave)


def helm_phase(manifest: Manifest) -> Phase | None:
    """None for a test, or a hook of a rollback or a deletion."""
    hooks = manifest.listed(HELM_HOOK)
    if not hooks:
        return Phase.MAIN
    return min((_PHASE_OF_HELM_HOOK[hook] for hook in hooks if hook in _PHASE_OF_HELM_HOOK), default=None)
