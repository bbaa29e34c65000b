"""The order in which Flux applies a Kustomization."""

from collections.abc import Sequence

from graph.release.apply_order import ApplyOrder
from graph.release.tool_orders.steps import as_given, kind_rank
from models.refs import Ref
from models.release import Manifest

FLUX_FORCE = "kustomize.toolkit.fluxcd.io/force"


class FluxOrder(ApplyOrder):
    """By kind, with no wait for a workload."""

    applier = "Flux"

    def __init__(self, manifests: Sequence[Manifest]) -> None:
        super().__init__(as_given(sorted(manifests, key=kind_rank)).steps)

    def recreates(self, ref: Ref) -> bool:
        manifest = self.manifest(ref)
        return manifest is not None and manifest.directives.get(FLUX_FORCE, "").lower() == "enabled"

    def how_to_reorder(self, needed: Ref, user: Manifest) -> str:
        return f"Move the {needed.bare_kind} to a Kustomization that this one names in dependsOn."
