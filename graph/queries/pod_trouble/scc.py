"""The SecurityContextConstraints that OpenShift chose for a pod, where that choice may be why it fails."""

import re
from dataclasses import replace
from itertools import islice

from graph.cluster_state import ClusterState
from graph.engine.claims import evidence
from graph.engine.commands import POD_LOSS
from graph.queries.pod_trouble.cause import Cause
from graph.queries.workloads import workload_of
from models.objects.pods import Pod
from models.refs import Ref
from models.relations import Relation

_KIND = "SecurityContextConstraints.security.openshift.io"
_NO_USER = re.compile(r"runAsNonRoot|non-root policy")
_NO_RIGHTS = re.compile(r"(?i)permission denied|operation not permitted|read-only file system")
_MOST_SIBLINGS = 10


def with_scc(state: ClusterState, ref: Ref, pod: Pod, cause: Cause) -> Cause:
    if not (name := pod.metadata.annotations.scc):
        return cause
    scc, before = Ref(_KIND, "", name), _previous_scc(state, ref, pod)
    if not (before or _NO_USER.search(cause.words) or _NO_RIGHTS.search(cause.words)):
        return cause
    fact = f"was admitted under the SCC {name}" + (f", and the pod before it under {before}" if before else "")
    remedy = (
        f"Pin the pod template to the SCC that it needs ({before or 'one that its account may use'}) with the "
        f"annotation openshift.io/required-scc, or change {name}'s priority or users. Then delete the pod.{POD_LOSS}"
    )
    return replace(
        cause,
        words=f"{cause.words}; the pod {fact}",
        remedy=remedy if before or _NO_USER.search(cause.words) else f"Make the image work under {name}. Or: {remedy}",
        shared=scc if before else cause.shared,
        object=scc,
        evidence=(*cause.evidence, evidence(pod.metadata.creation_timestamp, ref, fact)),
    )


def _previous_scc(state: ClusterState, ref: Ref, pod: Pod) -> str:
    """That of an older pod of its workload, if it differs. The graph remembers deleted pods for a while."""
    store, born = state.store, pod.metadata.creation_timestamp
    if born is None or (workload := workload_of(store, ref)) is None:
        return ""
    for owner in (workload, *(store.owned_by(workload) if workload.kind == "Deployment" else ())):
        for edge in islice(state.graph.out_of(owner), _MOST_SIBLINGS):
            entry = store.entries.get(edge.then) if edge.relation is Relation.OWNS else None
            scc = entry.object.metadata.annotations.scc if entry and entry.created and entry.created < born else ""
            if scc not in ("", pod.metadata.annotations.scc):
                return scc
    return ""
