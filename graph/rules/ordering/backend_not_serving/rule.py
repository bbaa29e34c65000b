"""Which outages and failed requests are reported, for which period and with which severity."""

from collections.abc import Iterator
from datetime import datetime

from graph.complaints import RETRY, Complaint
from graph.engine.claims import Claim
from graph.engine.rule import Rule
from graph.queries.messages.called_apis import REGISTERING_KINDS, fails_closed, says_no_backend
from graph.queries.messages.mentions import Problem
from graph.queries.needs.services import backend_pods, backend_workloads, is_serving, selects
from graph.queries.platform import is_platform_namespace
from graph.rules.ordering.backend_not_serving import ABOUT, ERROR, GONE
from graph.rules.ordering.backend_not_serving.outages import LAG, Outage, registered, unavailable_apis, updated
from graph.rules.ordering.backend_not_serving.wording import Grade, claim_of
from models.facts import REQUESTS
from models.objects.cluster import SERVICE_NAME
from models.objects.workloads import Workload
from models.refs import Ref
from models.relations import Relation
from models.report import Severity
from models.state.changes import Change


class BackendNotServing(Rule[Ref | Complaint]):
    """The key is a Service, or one victim's failure on it. All claims about a Service make one finding."""

    about = ABOUT
    needs = ((*sorted(REGISTERING_KINDS), "Event", REQUESTS),)
    reads_writes = True
    kinds = REGISTERING_KINDS | {"Service", "EndpointSlice", "Pod"}
    thresholds = (ERROR, GONE)

    def prepare(self) -> None:
        self._outages: dict[str, dict[Ref, Outage | None]] = {}  # by namespace, of each Service that is called

    def on_complaint(self, complaint: Complaint) -> None:
        if complaint.problem is Problem.CALL_FAILED and complaint.about.kind == "Service":
            self.enqueue(complaint)

    def on_change(self, change: Change) -> None:
        ref, labels = change.ref, change.object.metadata.labels
        if ref.kind in REGISTERING_KINDS:
            services = [edge.first for edge in self.graph.into(ref) if edge.relation is Relation.SERVES]
        elif not (called := self._outages.get(ref.namespace)):
            return
        elif ref.kind == "Pod":
            by_pods = () if self.store.coverage.has("EndpointSlice") else called
            services = [each for each in by_pods if selects(self.store, each, labels)]
        else:
            service = Ref("Service", ref.namespace, ref.name if ref.kind == "Service" else labels.get(SERVICE_NAME, ""))
            services = [service] if service in called else []
        for service in dict.fromkeys(services):
            self.enqueue(service)
            if change.witnessed or service in self._outages.get(service.namespace, ()):
                self._track(service, change)

    def forget(self, before: datetime) -> None:
        for namespace, outages in list(self._outages.items()):
            for service in [
                each for each in outages if not (registered(self.state, each) or any(self._failures(each)))
            ]:
                del outages[service]
            if not outages:
                del self._outages[namespace]

    def evaluate(self, key: Ref | Complaint) -> Iterator[Claim]:
        service = key.about if isinstance(key, Complaint) else key
        if service not in self._outages.get(service.namespace, ()):
            self._track(service, None)
        outage = self._outages[service.namespace][service]
        down = outage is not None and outage.until is None
        if not isinstance(key, Complaint):
            if outage and down and (since := self._broken_since(service, outage)):
                yield claim_of(
                    self.state, service, outage, None, Grade(since, None, Severity.WARNING, self.lasted(since, ERROR))
                )
            return
        if not (outage and outage.covers(key)):
            if not says_no_backend(key.message):
                return
            outage, down = None, False
        since = min([key.first, *(each.at for each in unavailable_apis(self.state, service) if each.at)])
        if outage and outage.since and since < outage.since - LAG <= key.last and not key.in_status:
            since = outage.since  # it had also failed in an earlier outage
        if down or key.in_status:
            until = None
        elif outage and outage.until and outage.until >= since:
            until = outage.until
        else:
            until = key.last if is_serving(self.store, service) is not None or self.lasted(key.last, RETRY) else None
        if self.lasted(since, ERROR, None if down or key.in_status else until or key.last):
            severity = Severity.ERROR
        else:
            severity = Severity.INFO if is_platform_namespace(service.namespace) else Severity.WARNING
        yield claim_of(self.state, service, outage, key, Grade(since, until, severity, severity is Severity.ERROR))

    def _failures(self, service: Ref) -> Iterator[Complaint]:
        return self.state.complaints.about(service, Problem.CALL_FAILED)

    def _track(self, service: Ref, change: Change | None) -> None:
        """Only when an outage begins or ends are its victims evaluated again."""
        outages = self._outages.setdefault(service.namespace, {})
        if outage := updated(self.state, service, outages.setdefault(service, None), change):
            outages[service] = outage
            for failure in filter(outage.covers, self._failures(service)) if change else ():
                self.enqueue(failure)

    def _broken_since(self, service: Ref, outage: Outage) -> datetime | None:
        """When the Service lost its backend, if that is long enough ago to report without a failed request."""
        store, limit = self.store, ERROR
        starts = [each.at for each in unavailable_apis(self.state, service)]
        callers = [
            entry
            for ref in registered(self.state, service)
            if (entry := store.present(ref)) and fails_closed(entry.object, service)
        ]
        if callers and (entry := store.entries.get(service)) and entry.deleted:
            starts, limit = [*starts, max(entry.deleted, outage.since or entry.deleted)], GONE
        elif callers and store.absent(service) and self._sees_into(service.namespace):
            starts += [outage.since] if outage.since else [each.created for each in callers]
        elif callers and outage.since and store.coverage.complete("Deployment", service.namespace):
            # A backend that tries to run, and fails, is reported as a stalled rollout.
            backends = (store.get(each, Workload) for each in backend_workloads(store, service))
            tries = any(each and each.wanted for each in backends) or backend_pods(store, service)
            starts += [] if tries else [outage.since]
        since = min(filter(None, starts), default=None)
        return since if since and self.lasted(since, limit) else None

    def _sees_into(self, namespace: str) -> bool:
        """A file can hold the Services of one namespace and the webhooks of all, without saying so."""
        seen = any(self.store.of_kind(kind, namespace) for kind in ("Service", "ServiceAccount", "Deployment"))
        return seen or self.store.absent(Ref("Namespace", "", namespace))
