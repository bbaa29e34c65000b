"""The orders in which kubectl, Helm, Argo CD and Flux apply plain manifests."""

from collections.abc import Sequence

from graph.release.apply_order import ApplyOrder
from graph.release.tool_orders.argo import ARGO, ArgoOrder
from graph.release.tool_orders.flux import FLUX_FORCE, FluxOrder
from graph.release.tool_orders.helm import HELM_HOOK, HelmOrder
from graph.release.tool_orders.steps import as_given
from models.release import Manifest


def tool_order(manifests: Sequence[Manifest]) -> ApplyOrder:
    """Annotations, or the comments that Helm writes, tell which tool the manifests are meant for."""
    directives = {key for each in manifests for key in each.directives}
    if any(key.startswith(ARGO) for key in directives):
        return ArgoOrder(manifests)
    if FLUX_FORCE in directives and HELM_HOOK not in directives:
        return FluxOrder(manifests)
    if HELM_HOOK in directives or any(each.from_chart for each in manifests):
        return HelmOrder(manifests)
    return as_given(manifests)
