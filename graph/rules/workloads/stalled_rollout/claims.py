"""Build the claim for a workload whose pods are stalled."""

from datetime import datetime

from graph.cluster_state import ClusterState
from graph.engine.claims import Claim, Duration, evidence
from graph.engine.commands import POD_LOSS
from graph.queries.pod_trouble import Kind
from graph.queries.pod_trouble.cause import Cause
from graph.queries.workloads import edited_by_hand
from graph.rules.workloads.stalled_rollout.failing_pods import Alike, Stall
from models.objects.pods import Pod
from models.objects.workloads import StatefulSet, Workload
from models.refs import Ref
from models.report import Outcome, Severity
from models.state.ownership import owners
from models.words import counted

_STATES = {
    Kind.INCURABLE: "unable to start",
    Kind.CRASHING: "crashing",
    Kind.WAITING: "unable to start",
    Kind.UNSCHEDULED: "Pending",
    Kind.UNREADY: "unready",
}
_REVISION = "controller-revision-hash"


def sentence(start: str, cause: Cause) -> str:
    return f"{start}: {cause.words.rstrip('.')}." if cause.words else f"{start}."


def claim_of(subject: Ref, cause: Cause, since: datetime | None, /, **fields: object) -> Claim:
    """A claim with the fields that the cause decides. `fields` adds the others, and can override these."""
    common = {
        "subject": subject,
        "cause": cause.object,
        "shared_cause": cause.shared,
        "since": since,
        "outcome": Outcome.WILL_NOT_HEAL if cause.needs_action else Outcome.WAITING,
        "remedy": cause.remedy,
        "harms": [each for each in (cause.object, cause.prevents) if each and each.kind == "PersistentVolumeClaim"],
    }
    return Claim(**common | fields)  # type: ignore[arg-type]


def pod_claim(state: ClusterState, key: Ref, alike: Alike) -> Claim:
    stall, number, commands = alike.example, len(alike.pods), state.commands
    cause, trouble, workload = stall.cause, stall.trouble, state.store.get(key, Workload)
    who = str(key) if key == stall.pod else f"{counted(number, 'pod')} of {key}"
    trapped = isinstance(workload, StatefulSet) and _is_trapped(state, workload, stall)

    def summary(duration: Duration) -> str:
        verb = duration.was if number == 1 else "were" if duration.over else "have been"
        said = sentence(f"{who} {verb} {_STATES[trouble.kind]} for {duration.lasted}", cause)
        trap = " The template has changed since, but a StatefulSet never replaces a pod that is not ready."
        return said + trap if trapped else said

    facts = [evidence(stall.since, stall.pod, trouble.words), *cause.evidence]
    if workload and (editor := edited_by_hand(workload, stall.since)):
        facts.append(evidence(None, key, f"was changed by hand, with {editor}"))
    check = [commands.describe(each) for each in (stall.pod, cause.object) if each]
    if trouble.kind is Kind.CRASHING:
        check.append(
            commands.run("logs", stall.pod.name, "-c", trouble.container, "--previous", namespace=key.namespace)
        )
    blocks = workload is not None and (
        not workload.ready or workload.updated < workload.wanted or workload.status.replicas > workload.wanted
    )
    fields: dict[str, object] = {}
    if trapped:
        remedy = f"Delete the pod {stall.pod.name}. It comes back from the current template, and keeps its claims."
        remedy += POD_LOSS
        fields = {"outcome": Outcome.WILL_NOT_HEAL, "remedy": remedy, "shared_cause": None}
    elif key == stall.pod and cause.shared is None and (pod := state.store.get(key, Pod)):
        # The pods of a controller that we do not know are one fault too.
        fields = {"shared_cause": next(((owner, trouble.container, stall.state) for owner in owners(key, pod)), None)}
    return claim_of(
        key,
        cause,
        stall.since,
        severity=Severity.ERROR if blocks or trouble.kind is Kind.INCURABLE else Severity.WARNING,
        summary=summary,
        evidence=facts,
        also=[stall.pod, *([cause.shared] if isinstance(cause.shared, Ref) else [])],
        check=check,
        upstream=[] if cause.prevents else [key, stall.pod, *cause.upstream],
        **fields,
    )


def _is_trapped(state: ClusterState, workload: StatefulSet, stall: Stall) -> bool:
    """Under OrderedReady, the controller updates no pod until all are ready, not even the one that is broken."""
    pod, spec, status = state.store.get(stall.pod, Pod), workload.spec, workload.status
    revision, ordinal = pod.metadata.labels.get(_REVISION) if pod else None, stall.pod.name.rpartition("-")[2]
    if not (pod and not pod.ready and revision and status.update_revision) or revision == status.update_revision:
        return False
    if spec.pod_management_policy == "Parallel" or spec.update_strategy.type == "OnDelete":
        return False
    held_back = ordinal.isdecimal() and int(ordinal[:10]) < spec.update_strategy.rolling_update.partition
    # A pod of the revision that has worked may only wait for its node or its volume.
    its_own_fault = (
        revision != status.current_revision or stall.cause.needs_action or stall.trouble.kind is Kind.CRASHING
    )
    return not held_back and its_own_fault and stall.cause.topic != "node"
