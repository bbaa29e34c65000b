"""Why a container does not start, or does not keep running."""

import re
from dataclasses import replace
from datetime import datetime, timedelta
from decimal import Decimal

from graph.cluster_state import ClusterState
from graph.engine.claims import evidence
from graph.queries.messages import missing_object
from graph.queries.pod_trouble.cause import Cause, Wait, quoted, warnings_of
from graph.queries.pod_trouble.probes import kill_cause
from graph.queries.pod_trouble.symptom import BACK_OFF_RESET, FIRST_BACK_OFF, is_incurable, length_of
from models.logs.cause import cause_of_death
from models.objects.pods import Container, ContainerStatus, Pod, Run, Waiting
from models.objects.quantities import amount
from models.refs import Ref
from models.report import LogLine
from models.state.store import ObjectStore
from models.words import counted, gist, in_full

_NO_MEMORY = re.compile(r"OOM-killed|memory limit too low|[Mm]inimum memory limit|memory limit \S+ too low")
_NO_COMMAND = re.compile(r"exec: .*|executable file .*|exec format error")
_EXIT_CODES = {
    0: "it finishes, although the pod expects it to keep running",
    126: "its command is not executable",
    127: "its command was not found",
    132: "an illegal instruction",
    134: "it aborted",
    137: "it was killed",
    139: "a segmentation fault",
    143: "it was told to stop",
}
_LEAST_MEMORY = 12 * 1024**2  # the runtime itself needs about this much to start a container
_STARTING = timedelta(minutes=1)
_LONGEST_BACK_OFF = timedelta(minutes=5)


def creation_cause(store: ObjectStore, ref: Ref, pod: Pod, container: str, waiting: Waiting) -> Cause | None:
    """The kubelet cannot make the pod's sandbox, or the container."""
    creating = waiting.reason in ("ContainerCreating", "PodInitializing")
    reasons = (
        ("FailedCreatePodSandBox", "NetworkNotReady", "FailedCreatePodContainer")
        if creating
        else ("Failed", "InspectFailed")
    )
    event = next(
        (each for each in warnings_of(store, ref, *reasons) if each.message != f"Error: {waiting.reason}"), None
    )
    error = waiting.message or (event.message if event else "")
    if not error:
        return None
    # The sandbox runs within the sum of the containers' limits.
    limited = [each for each in pod.spec.containers if _memory_limit(each)]
    too_small = (
        creating and len(limited) == len(pod.spec.containers) and sum(map(_memory_limit, limited)) < _LEAST_MEMORY
    )
    if _NO_MEMORY.search(error) or (limited and too_small):
        smallest = min(limited, key=_memory_limit, default=None) if creating else None
        cause = _out_of_memory(smallest or pod.spec.container(container), "before it can even start")
    elif creating:
        words = f"the pod's sandbox cannot be made on Node/{pod.spec.node_name}: {gist(error, 200)}"
        remedy = "Check the network plugin and the container runtime on that node."
        cause = Cause("sandbox", words, remedy, shared=("sandbox", pod.spec.node_name))
    else:
        cause = _not_created(ref, container, waiting.reason, error)
    return replace(cause, evidence=quoted(event))


def crash_cause(state: ClusterState, ref: Ref, pod: Pod, status: ContainerStatus) -> Cause:
    """Why a container is in CrashLoopBackOff.

    OOMKilled and probe kills come first: the log then shows nothing useful.
    """
    store, run, waiting = state.store, status.last_run or Run(), status.state.waiting
    container = pod.spec.container(status.name)
    starved = run.exit_code in (128, 137) and 0 < _memory_limit(container) < _LEAST_MEMORY
    if run.reason == "OOMKilled" or _NO_MEMORY.search(run.message) or starved:
        cause = _out_of_memory(container, "")
        # One kill after a while may have been a spike, and the next run may get past it.
        repeated = status.restart_count + (status.state.running is None) >= 2 and length_of(run) < BACK_OFF_RESET
        at_once = not pod.ready and length_of(run) < _STARTING
        cause = cause if repeated or at_once else replace(cause, wait=Wait.UNPROVEN)
    elif run.reason in ("StartError", "ContainerCannotRun") or (waiting and waiting.reason == "RunContainerError"):
        error = run.message or (waiting.message if waiting else "")
        cause = _not_created(ref, status.name, run.reason or "RunContainerError", error)
    elif hook := next(iter(warnings_of(store, ref, "FailedPostStartHook")), None):
        words = f"the postStart hook of container {status.name} fails, so the kubelet kills it"
        cause = Cause("hook", words, "Correct or remove that hook.", evidence=quoted(hook))
    else:
        cause = kill_cause(store, ref, pod, status) or exit_cause(state, ref, status)
    restarts = f"; it has been restarted {counted(status.restart_count, 'time')}" if status.restart_count else ""
    words = cause.words if cause.topic == "exit" else cause.words + restarts
    return replace(cause, words=words, since=_crashing_since(store, ref, pod, status))


def exit_cause(state: ClusterState, ref: Ref, status: ContainerStatus) -> Cause:
    """The container ended by itself. Its termination message or its log says why."""
    run = status.last_run
    if run and run.reason == "OOMKilled" and (pod := state.store.get(ref, Pod)):
        return _out_of_memory(pod.spec.container(status.name), "")
    words = f"container {status.name} " + (f"exits with code {run.exit_code}" if run else "is in CrashLoopBackOff")
    words += f" ({_EXIT_CODES[run.exit_code]})" if run and run.exit_code in _EXIT_CODES else ""
    words += f" and has been restarted {counted(status.restart_count, 'time')}" if status.restart_count else ""
    logs = [each for each in state.logs.get(ref, ()) if each.container == status.name]
    facts = [evidence(None, ref, f"its log is {each.path}") for each in logs]
    # A volume that can no longer be refreshed, such as a deleted token, is often why a container exits.
    for failure in warnings_of(state.store, ref, "FailedMount")[:1]:
        if run and run.finished_at and failure.last + BACK_OFF_RESET > run.finished_at:
            facts += quoted(failure)
    logged = next((each.cause for each in reversed(logs) if each.cause), "")
    message = run.message if run else ""
    if last_words := (cause_of_death(message) or message) if message else logged:
        source = "its termination message" if message else "its log"
        facts.append(evidence(run.finished_at if run else None, ref, f"{source} says: {message or logged}"))
        return Cause(
            "exit",
            f"{words}; {source} says: {gist(last_words)}",
            "Correct what that error names, in the container's configuration or in the service that it calls.",
            shared=(ref.namespace, last_words),
            evidence=tuple(facts),
            quotes_container=True,
        )
    facts += [LogLine(None, str(ref), in_full(f"log: {line}")) for each in logs for line in each.tail]
    words += (
        "" if any(each.tail or each.path == f"pods/{ref.name}/log" for each in logs) else "; --logs would tell more"
    )
    return Cause("exit", words, "Read the log of the container's last run.", evidence=tuple(facts))


def _memory_limit(container: Container) -> Decimal:
    return amount((container.resources.limits or {}).get("memory", 0))


def _out_of_memory(container: Container, when: str) -> Cause:
    limit = (container.resources.limits or {}).get("memory")
    killed = f"container {container.name} is killed for lack of memory (OOMKilled) {when}".strip()
    if limit is None:
        remedy = "Give the container a memory request that matches its use, so that it gets a node with room."
        return Cause("memory", f"{killed}; it has no limit, so its node ran out", remedy)
    remedy = f"Raise the memory limit of container {container.name} above {limit}, or make it use less."
    return Cause("memory", f"{killed}, at its limit of {limit}", remedy, Wait.PROVEN, needs_action=True)


def _not_created(ref: Ref, container: str, reason: str, error: str) -> Cause:
    if command := _NO_COMMAND.search(error):
        words = f"the command of container {container} cannot be run: {gist(command[0].removesuffix(': unknown'))}"
        return Cause("command", words, "Correct the container's command, or its image.", Wait.PROVEN, True)
    incurable = is_incurable(reason, error)
    return Cause(
        "container",
        f"{reason}: {gist(error)}",
        f"Correct container {container} in the pod template." if incurable else "",
        Wait.NONE if incurable else Wait.UNPROVEN,
        needs_action=incurable,
        shared=missing_object(error, ref.namespace),
    )


def _crashing_since(store: ObjectStore, ref: Ref, pod: Pod, status: ContainerStatus) -> datetime | None:
    """When the crash loop began. The Ready condition cannot tell, because each restart resets it."""
    run, born = status.last_run, pod.metadata.creation_timestamp
    if not (run and run.finished_at and born):
        return None
    restarts = min(max(status.restart_count, 0), 10**6)
    pauses = sum((FIRST_BACK_OFF * 2**turn for turn in range(min(restarts - 1, 5))), timedelta())
    looping = pauses + _LONGEST_BACK_OFF * max(restarts - 6, 0) + min(length_of(run), BACK_OFF_RESET) * (restarts + 1)
    if run.finished_at - born <= 2 * looping:  # its restarts account for most of its life
        return born
    backing_off = (each for each in warnings_of(store, ref, "BackOff") if each.last + BACK_OFF_RESET > run.finished_at)
    return max(born, min([run.finished_at, *(each.first for each in backing_off)]))
