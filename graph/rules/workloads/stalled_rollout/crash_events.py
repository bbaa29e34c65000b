"""A CrashLoopBackOff that only Events show."""

import re
from collections.abc import Iterator
from datetime import timedelta

from graph.engine.claims import Claim
from graph.engine.rule import Rule
from graph.queries.pod_trouble.cause import quoted, warnings_of
from graph.queries.workloads import workload_of
from graph.rules.workloads.stalled_rollout import ABOUT
from graph.rules.workloads.stalled_rollout.thresholds import UNREADY
from models.refs import Ref
from models.report import Certainty, Severity
from models.state.changes import EventSummary

_RESTARTING = re.compile(r"restarting failed container(?: (\S+) in pod)?")
_STILL_CRASHING = timedelta(minutes=15)  # the kubelet repeats the Event more often than this


class CrashLoopInEvents(Rule[Ref]):
    about = ABOUT
    variant = """If the evidence has Events but no pods, BackOff Events that continue for minutes are reported as a
    crash loop."""
    needs = (("Event",),)
    reasons = frozenset({"BackOff"})

    def on_event(self, event: EventSummary) -> None:
        if event.warning and event.about.kind == "Pod" and not self._has_pods():
            self.enqueue(event.about)

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        said = ((each, _RESTARTING.search(each.message)) for each in warnings_of(self.store, key, "BackOff"))
        event, found = next((each for each in said if each[1]), (None, None))
        if not (event and found) or self._has_pods() or not self.lasted(event.first, UNREADY, event.last):
            return
        workload, container = workload_of(self.store, key), f"container {found[1]}" if found[1] else "a container"
        yield Claim(
            subject=key,
            shared_cause=workload or (key.namespace, found[1] or key.name),
            since=event.first,
            until=event.last if self.lasted(event.last, _STILL_CRASHING) else None,
            severity=Severity.WARNING,
            certainty=Certainty.INFERRED,
            summary=lambda duration: (
                f"{key} {duration.was} crashing for {duration.lasted}: the kubelet keeps restarting {container}."
            ),
            evidence=quoted(event),
            also=[workload] if workload else [],
            check=[self.state.commands.run("logs", key.name, "--previous", namespace=key.namespace)],
            remedy="Read the log of the container's last run.",
            harms=[workload] if workload else [],
            upstream=[key],
        )

    def _has_pods(self) -> bool:
        return "Pod" in self.store.coverage.kinds
