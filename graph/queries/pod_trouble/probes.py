"""Why a probe fails: its port, its protocol or its timing."""

import re
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

from graph.queries.pod_trouble.cause import Cause, Wait, is_current, quoted, warnings_of
from graph.queries.pod_trouble.symptom import length_of
from models.objects.pods import Container, ContainerStatus, Pod, Probe
from models.objects.workloads import ReplicaSet, Workload
from models.refs import Ref
from models.state.changes import EventSummary
from models.state.ownership import owners
from models.state.store import ObjectStore
from models.words import counted, gist, listing

_KILLED = re.compile(r"ontainer (\S+) failed (liveness|startup) probe")
_SIGNALLED = (137, 143)
_NOT_LISTENING = re.compile(r"connection refused|failed to connect|dial tcp")
_TIMED_OUT = re.compile(r"(?i)timeout|timed out|deadline exceeded")
_OTHER_PROTOCOL = {
    "malformed HTTP": "does not speak HTTP/1",
    "HTTP response to HTTPS client": "speaks plain HTTP",
    "does not look like a TLS handshake": "does not speak TLS",
    "HTTP request to an HTTPS": "speaks HTTPS",
    "does not implement the grpc health": "has no gRPC health service",
    "server preface": "does not speak gRPC",
}
_SLOW_START = timedelta(minutes=1)
_SHUTDOWN = timedelta(seconds=35)  # the default grace period, and a little more


class _Failure(NamedTuple):
    """A probe that fails, and the kubelet's Event if there is one."""

    name: str
    probe: Probe
    container: Container
    event: EventSummary | None

    @property
    def error(self) -> str:
        return self.event.message.partition(":")[2].strip() if self.event else ""


def kill_cause(store: ObjectStore, ref: Ref, pod: Pod, status: ContainerStatus) -> Cause | None:
    """If a liveness or startup probe ended the container's last run."""
    container, run = pod.spec.container(status.name), status.last_run
    killing = store.events.about(ref).get("Killing")
    told = _KILLED.search(killing.message) if killing and is_current(store, killing) else None
    told = told if told and told[1] == status.name else None
    for name, probe in (("startup", container.startup_probe), ("liveness", container.liveness_probe)):
        if not (probe and run) or (run.started_at and length_of(run) + timedelta(seconds=2) < _first_kill(probe)):
            continue
        failure = _Failure(name, probe, container, _event(store, ref, name))
        at_first_chance = (length_of(run) - _first_kill(probe) - _SHUTDOWN).total_seconds() <= probe.period_seconds
        wrong = _misconfigured(pod, failure)
        suspected = run.exit_code in _SIGNALLED and (failure.event or (wrong and at_first_chance))
        if told[2] == name if told else suspected:
            cause = wrong if wrong and at_first_chance else _kill(failure, at_first_chance)
            kills = max(status.restart_count, killing.count if killing and told else 0)
            fails_again = failure.event and run.finished_at and failure.event.last > run.finished_at
            certain = cause.wait is Wait.PROVEN or (at_first_chance and (kills >= 2 or (wrong and fails_again)))
            return replace(
                cause,
                words=f"the kubelet kills container {container.name}, as {cause.words}",
                wait=Wait.PROVEN if certain else Wait.UNPROVEN,
                evidence=quoted(failure.event, killing if told else None),
            )
    return None


def readiness_cause(store: ObjectStore, ref: Ref, pod: Pod) -> Cause | None:
    """Why a running pod is not ready.

    A pod that is still starting also fails its probe, so most errors prove nothing.
    """
    for status in pod.containers:
        container = pod.spec.container(status.name)
        for name, probe in (("readiness", container.readiness_probe), ("startup", container.startup_probe)):
            if probe and status.state.running and not status.ready:
                failure = _Failure(name, probe, container, event := _event(store, ref, name))
                wrong = _misconfigured(pod, failure)
                if event is None and wrong is None:
                    continue
                cause = wrong or Cause("probe", f"its {_spell(failure)} fails: {gist(failure.error, 160)}")
                if wrong and _has_ready_sibling(store, ref, pod):
                    cause = replace(cause, wait=Wait.UNPROVEN, needs_action=False)
                elif wrong and event and name == "readiness" and event.last - event.first >= _SLOW_START:
                    cause = replace(cause, wait=Wait.PROVEN)
                words = f"container {container.name} runs, but {cause.words}"
                return replace(cause, words=words, evidence=quoted(event))
    return None


def _misconfigured(pod: Pod, failure: _Failure) -> Cause | None:
    """A probe with the wrong port or protocol. Proven if the error shows another protocol, or another probe works."""
    container, error, probe = failure.container, failure.error, _spell(failure)
    protocol, port = _target(failure.probe, container)
    siblings = {"liveness": container.liveness_probe, "readiness": container.readiness_probe}
    others = {name: _target(each, container) for name, each in siblings.items() if each and name != failure.name}
    other, (its_protocol, its_port) = next(iter(others.items()), ("", ("", 0)))
    declared = [each.container_port for one in (*pod.spec.containers, *pod.spec.init_containers) for each in one.ports]
    unanswered = not error or _NOT_LISTENING.search(error)
    repeated = failure.name != "readiness" or (failure.event and failure.event.count >= 3)
    hint = f" (its {other} probe uses {its_protocol})" if its_port == port and its_protocol != protocol else ""
    change = f"Change the {failure.name} probe of container {container.name} to"
    if speaks := next((words for sign, words in _OTHER_PROTOCOL.items() if sign in error), None):
        words = f"its {probe} is in the wrong protocol: that port {speaks}{hint}"
        return Cause("probe protocol", words, f"{change} the protocol that the port speaks.", Wait.PROVEN, True)
    if isinstance(port, str):
        words = f"its {probe} names a port that the container does not declare"
        return Cause("probe port", words, f"{change} a port that it declares.", Wait.PROVEN, True)
    if port and declared and port not in declared and unanswered and its_port != port:
        words = f"its {probe} finds nothing listening, and the pod declares only port {listing(declared)}"
        proven = its_port in declared and repeated
        remedy = f"{change} the port that it listens on, probably {its_port or declared[0]}."
        return Cause("probe port", words, remedy, Wait.PROVEN if proven else Wait.UNPROVEN, True)
    # A socket that is open says nothing of the protocol, and a server that is starting may not answer yet.
    cut_off = re.search("EOF|reset by peer", error) or (protocol == "gRPC" and unanswered)
    if hint and protocol != "TCP" and cut_off and "connection refused" not in error:
        proven = its_protocol != "TCP" and repeated and failure.event
        words = f"its {probe} seems to be in the wrong protocol{hint}"
        return Cause(
            "probe protocol", words, f"{change} {its_protocol}.", Wait.PROVEN if proven else Wait.UNPROVEN, True
        )
    return None


def _kill(failure: _Failure, at_first_chance: bool) -> Cause:
    probe, error = failure.probe, failure.error
    if at_first_chance and (not error or _NOT_LISTENING.search(error) or _TIMED_OUT.search(error)):
        longer = "raise failureThreshold" if failure.name == "startup" else "give it a startupProbe"
        allowed = max(1, round(_first_kill(probe).total_seconds()))
        timing = (
            f"initialDelaySeconds {probe.initial_delay_seconds}, then {counted(probe.failure_threshold, 'failure')} "
            f"at periodSeconds {probe.period_seconds}"
        )
        return Cause(
            "probe timing",
            f"its {_spell(failure)} gives up after about {allowed} s, before the container answers ({timing})",
            f"If the container only needs longer to start, {longer}. Otherwise its log says what it waits for.",
        )
    words = f"its {_spell(failure)} fails" + (f": {gist(error, 160)}" if error else "")
    return Cause("probe", words, "Check the probe's path and timeout, and the container's log.")


def _first_kill(probe: Probe) -> timedelta:
    """The earliest, after the container's start, that this probe can kill it."""
    seconds = probe.initial_delay_seconds + probe.period_seconds * (probe.failure_threshold - 1)
    return timedelta(seconds=min(max(seconds, 0), 86400))


def _event(store: ObjectStore, ref: Ref, name: str) -> EventSummary | None:
    return next((each for each in warnings_of(store, ref, "Unhealthy") if each.message.lower().startswith(name)), None)


def _target(probe: Probe, container: Container) -> tuple[str, int | str]:
    """Its protocol and port. A port's name stays a name only if the container does not declare it."""
    http = probe.http_get
    for protocol, target in ((http.scheme if http else "", http), ("TCP", probe.tcp_socket), ("gRPC", probe.grpc)):
        if target:
            named = (each.container_port for each in container.ports if each.name == target.port)
            port = next(named, target.port)
            return protocol, int(port) if isinstance(port, str) and port.isdecimal() and len(port) < 6 else port
    return "a command", 0


def _spell(failure: _Failure) -> str:
    protocol, port = _target(failure.probe, failure.container)
    return f"{failure.name} probe ({protocol} on port {port})" if port else f"{failure.name} probe ({protocol})"


def _has_ready_sibling(store: ObjectStore, ref: Ref, pod: Pod) -> bool:
    """Another pod of the same template passes the same probe."""
    for owner in owners(ref, pod):
        if replica_set := store.get(owner, ReplicaSet):
            return replica_set.status.ready_replicas > 0
        if workload := store.get(owner, Workload):
            return workload.ready > workload.wanted - workload.updated
    return False
