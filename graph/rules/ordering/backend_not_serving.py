"""A webhook or an APIService is registered, has no ready backend, and requests fail on it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from graph.complaints import RETRY, Complaint
from graph.engine.claims import Claim, Duration, evidence, race, seen_if
from graph.engine.rule import Explanation, Rule
from graph.queries.messages.called_apis import REGISTERING_KINDS, fails_closed, says_no_backend
from graph.queries.messages.mentions import Problem
from graph.queries.needs.services import backend_workloads, is_serving, selects
from graph.queries.platform import is_platform_namespace
from models.facts import REQUESTS
from models.objects.cluster import SERVICE_NAME, APIService
from models.objects.olm import InstallPlan
from models.objects.workloads import Workload
from models.refs import Ref
from models.relations import Relation
from models.report import Evidence, Outcome, Severity
from models.settings import Threshold
from models.state.changes import Change
from models.words import listing

ABOUT = Explanation(
    name="backend-not-serving",
    title="Requests fail because a webhook or APIService has no ready pod",
    mechanism="""The typical error is "failed calling webhook ... no endpoints available for service". The API server
    calls a Service for each admission webhook, CRD conversion webhook and aggregated API. If that webhook or APIService
    exists before its pods are ready, or after they are gone, every request that needs it fails. Pods are refused, Helm
    releases and InstallPlans fail, and namespaces stay in Terminating.""",
    evidence="""A failure that names the webhook or API, while its Service had no backend. No failure is needed if an
    APIService stays without a backend. Nor is one needed if a conversion webhook, or one that fails closed, has no
    Service or no workload.""",
    remedy="""Bring the backend up, or delete the registration if its component is gone. Then retry what failed. Next
    time, wait for the backend before you apply what it checks.""",
    false_alarms="""A failure with ready endpoints is a network or certificate problem, and gives no finding. A short
    outage of OpenShift's own backends is `info`.""",
)
ERROR = Threshold("error_after", timedelta(minutes=5), "requests failing for this long are an error")
GONE = Threshold("gone_after", timedelta(seconds=20), "a webhook whose Service was deleted this long ago is a warning")

_NO_BACKEND_REASONS = ("ServiceNotFound", "EndpointsNotFound", "MissingEndpoints")
_LAG = timedelta(seconds=5)  # a failure is reported a little after the call


@dataclass(slots=True)
class Outage:
    """The latest time that a Service was registered and had no backend."""

    since: datetime | None  # None: since before we looked
    backends: list[Ref]
    until: datetime | None = None

    def covers(self, failure: Complaint) -> bool:
        begun = self.since is None or bool(failure.in_status) or failure.last >= self.since - _LAG
        return begun and (self.until is None or failure.first <= self.until + _LAG)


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
            for service in [each for each in outages if not (self._registered(each) or any(self._failures(each)))]:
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
                yield self._claim(service, outage, None, since, None, Severity.WARNING)
            return
        if not (outage and outage.covers(key)):
            if not says_no_backend(key.message):
                return
            outage, down = None, False
        since = min([key.first, *(each.at for each in self._unavailable_apis(service) if each.at)])
        if outage and outage.since and since < outage.since - _LAG <= key.last and not key.in_status:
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
        yield self._claim(service, outage, key, since, until, severity)

    def _failures(self, service: Ref) -> Iterator[Complaint]:
        return self.state.complaints.about(service, Problem.CALL_FAILED)

    def _registered(self, service: Ref, ever: bool = False) -> list[Ref]:
        edges = (each for each in self.graph.out_of(service) if each.relation is Relation.SERVES)
        return sorted({each.then for each in edges if ever or each.until is None})

    def _unavailable_apis(self, service: Ref) -> list[Evidence]:
        """The APIService conditions that say that the aggregated API has no backend."""
        apis = ((ref, self.store.get(ref, APIService)) for ref in self._registered(service))
        return [
            evidence(said.last_transition_time, ref, f"Available=False, {said.reason}: {said.message}")
            for ref, api in apis
            if api and (said := api.condition("Available", "False")) and said.reason in _NO_BACKEND_REASONS
        ]

    def _track(self, service: Ref, change: Change | None) -> None:
        """Begin or end an outage. Only then are its victims evaluated again."""
        outages = self._outages.setdefault(service.namespace, {})
        outage = outages.setdefault(service, None)
        called = self._registered(service) or not self._registered(service, ever=True)
        down = bool(self._unavailable_apis(service) or (called and is_serving(self.store, service) is False))
        if down and (outage is None or outage.until):
            since = change.at if change and change.witnessed else None
            outage = outages[service] = Outage(since, list(backend_workloads(self.store, service)))
        elif not down and outage and outage.until is None:
            outage.until = change.at if change else self.state.now
        elif outage and down and change and change.ref == service:
            outage.backends = list(backend_workloads(self.store, service)) or outage.backends
        else:
            return
        for failure in self._failures(service) if change else ():
            if outage.covers(failure):
                self.enqueue(failure)

    def _broken_since(self, service: Ref, outage: Outage) -> datetime | None:
        """When the Service lost its backend, if that is long enough ago to report without a failed request."""
        store, limit = self.store, ERROR
        starts = [each.at for each in self._unavailable_apis(service)]
        callers = [
            entry
            for ref in self._registered(service)
            if (entry := store.present(ref)) and fails_closed(entry.object, service)
        ]
        if callers and (entry := store.entries.get(service)) and entry.deleted:
            starts, limit = [*starts, max(entry.deleted, outage.since or entry.deleted)], GONE
        elif callers and store.absent(service) and self._sees_into(service.namespace):
            starts += [outage.since] if outage.since else [each.created for each in callers]
        elif callers and outage.since and store.coverage.complete("Deployment", service.namespace):
            # A backend that tries to run, and fails, is reported as a stalled rollout.
            backends = (store.get(each, Workload) for each in backend_workloads(store, service))
            pods = any(
                selects(store, service, e.object.metadata.labels) for e in store.of_kind("Pod", service.namespace)
            )
            starts += [] if pods or any(each and each.wanted for each in backends) else [outage.since]
        since = min(filter(None, starts), default=None)
        return since if since and self.lasted(since, limit) else None

    def _sees_into(self, namespace: str) -> bool:
        """A file can hold the Services of one namespace and the webhooks of all, without saying so."""
        seen = any(self.store.of_kind(kind, namespace) for kind in ("Service", "ServiceAccount", "Deployment"))
        return seen or self.store.absent(Ref("Namespace", "", namespace))

    def _claim(
        self,
        service: Ref,
        outage: Outage | None,
        failure: Complaint | None,
        since: datetime,
        until: datetime | None,
        severity: Severity,
    ) -> Claim:
        store, commands, refusals = self.store, self.state.commands, self._unavailable_apis(service)
        registrations = self._registered(service) or self._registered(service, ever=True)
        victims = [failure.victim] if failure and failure.victim.name else []
        backends = outage.backends if outage else []
        down = outage is not None and outage.until is None
        recovered = not down and bool(outage or is_serving(store, service))
        entry, apis = store.entries.get(service), [store.get(each, APIService) for each in registrations]
        reasons = (said.reason for api in apis if api and (said := api.condition("Available", "False")))
        missing = store.absent(service) or "ServiceNotFound" in reasons
        orphaned = down and missing and (entry is not None or self.lasted(since, ERROR))
        plan = store.get(failure.witness, InstallPlan) if failure and failure.in_status else None
        caller, who = listing(registrations, 2) or "The API server", listing(victims) or "requests"

        def summary(duration: Duration) -> str:
            calls = f"{caller} {'called' if duration.over else 'call' if len(registrations) > 1 else 'calls'} {service}"
            lack = "does not exist" if missing else "has no ready backend"
            if duration.over:
                harm = f"; {who} failed on it over" if failure else ", for"
                return f"{calls} while it had no ready backend{harm} {duration.lasted}."
            if recovered:
                return (
                    f"{calls}, which had no ready backend; {who} failed on it {duration.lasted} ago, with no retry yet."
                )
            if failure:
                return (
                    f"{calls}, which {lack}; {who} {'has' if victims else 'have'} failed on it for {duration.lasted}."
                )
            if refusals:
                return f"{calls}, which {lack}; that API has been unavailable for {duration.lasted}."
            return f"{calls}, which {lack}; for {duration.lasted}, any request that needs the webhook has had to fail."

        facts = [evidence(failure.first, failure.witness, failure.message, max(failure.count, 1))] if failure else []
        facts += refusals[:2]
        facts += [evidence(e.created, ref, "registered") for ref in registrations[:2] if (e := store.entries.get(ref))]
        if missing:
            facts.append(evidence(entry.deleted if entry else None, service, "deleted" if entry else "does not exist"))
        elif outage:
            facts.append(evidence(outage.since, service, "has no ready endpoint"))
        if outage and outage.until and self._registered(service):
            facts.append(evidence(outage.until, service, "has a ready endpoint"))
        for ref in backends if down else ():
            if body := store.get(ref, Workload):
                facts.append(evidence(None, ref, f"{body.ready} of {body.wanted} pods ready"))
        if until:
            remedy = f"Wait for {listing(backends) or service} to be ready before applying what needs it."
        elif recovered:
            remedy = f"Nothing stands in the way now: retry {who}."
        elif missing:
            remedy = _remedy_without(service, registrations)
        else:
            remedy = f"Get a pod of {listing(backends) or service} ready, then retry what failed."
        slices = ("get", "endpointslices", "-l", f"{SERVICE_NAME}={service.name}")
        return Claim(
            subject=service,
            victim=victims[0] if victims else None,
            rollout=failure and failure.victim,
            shared_cause=service,
            since=since,
            until=until,
            severity=severity,
            outcome=Outcome.WILL_NOT_HEAL if orphaned or (plan and plan.status.phase == "Failed") else Outcome.WAITING,
            certainty=seen_if(outage is not None),
            summary=summary,
            evidence=facts,
            also=[*registrations, *victims, *backends],
            check=[
                commands.get(service) if missing else commands.run(*slices, namespace=service.namespace),
                *(commands.get(ref, "-o", "yaml") for ref in registrations[:1]),
            ],
            remedy=remedy,
            race=race(service, registrations[0], outage.until if outage else None, since) if registrations else None,
            harms=[*registrations, *victims],
            upstream=[service, *backends],
        )


def _remedy_without(service: Ref, registrations: list[Ref]) -> str:
    """To delete a CRD would delete all of its objects, so that is never the advice."""
    create = f"Create {service} and its pods, or name the Service that replaced it"
    if definitions := [each for each in registrations if each.kind == "CustomResourceDefinition"]:
        return f"{create} in spec.conversion of {listing(definitions)}. Do not delete a CRD: its objects go with it."
    return f"{create}. If that component was removed, delete {listing(registrations) or 'its webhook or APIService'}."
