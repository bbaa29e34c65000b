"""Why a kubelet rejected a pod that was bound to its node, or evicted one that ran."""

import re

from graph.engine.claims import evidence
from graph.queries.pod_trouble.cause import Cause
from models.objects.pods import Pod
from models.refs import Ref
from models.words import gist

_PREFIX = re.compile(r"^Pod was rejected: ")
_REJECTIONS = ("OutOf", "NodeAffinity", "NodePorts", "UnexpectedAdmissionError", "TopologyAffinityError", "Sysctl")
_SHUTDOWN = ("NodeShutdown", "Shutdown", "Terminated")  # a node that is going down rejects every pod
_OWN_LIMIT = re.compile(r"exceed(?:s|ed) (?:the|its) (?:\w+ ){0,4}limit")
_BYPASS = "If the pod template sets nodeName, remove it: such a pod skips the scheduler and its checks."


def kubelet_cause(ref: Ref, pod: Pod) -> Cause | None:
    """None unless the pod has failed in one of these two ways."""
    status, node = pod.status, Ref("Node", "", pod.spec.node_name)
    reason, message = status.reason, _PREFIX.sub("", status.message).strip()
    is_rejected = reason.startswith(_REJECTIONS) or bool(_PREFIX.match(status.message))
    if status.phase != "Failed" or reason in _SHUTDOWN or not (is_rejected or reason == "Evicted"):
        return None
    over_its_limit = reason == "Evicted" and bool(_OWN_LIMIT.search(message))
    what = f"rejected the pod ({reason})" if is_rejected else "evicted the pod"
    return Cause(
        "rejected" if is_rejected else "evicted",
        f"the kubelet of {node} {what}" + f": {gist(message)}" * bool(message),
        _remedy(reason, over_its_limit),
        needs_action=over_its_limit,
        upstream=() if over_its_limit else (node,),
        evidence=(evidence(None, ref, f"{reason}: {message}".removesuffix(": ")),),
    )


def _remedy(reason: str, over_its_limit: bool) -> str:
    if over_its_limit:
        return "Raise the ephemeral-storage limit or the emptyDir's sizeLimit, or make the pod write less."
    if reason == "Evicted":
        return "Free that resource on the node, or raise the pod's request for it to what the pod really uses."
    if reason.startswith("OutOf"):
        return f"Lower the pod's request for {reason.removeprefix('OutOf')}, or make room on the node. {_BYPASS}"
    if reason == "NodeAffinity":
        return f"Make the node's labels match the pod's nodeSelector and node affinity. {_BYPASS}"
    if reason == "UnexpectedAdmissionError":
        return "Check the node's device plugins, and the kubelet's CPU and memory managers."
    return "Change the pod template, or the kubelet's configuration, so that the node admits the pod."
