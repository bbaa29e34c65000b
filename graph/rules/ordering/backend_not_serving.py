"""A webhook or an APIService is registered, has no ready backend, and requests fail on it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from graph.engine.claims import Claim, Duration, evidence, race, seen_if
from graph.engine.rule import Explanation, Rule
from graph.queries.callees import REGISTERING_KINDS, callees_in, registered_by, says_no_backend
from graph.queries.failures import REPORTING_KINDS, Failure, Failures
from graph.queries.platform import is_platform_namespace
from graph.queries.services import backend_workloads, is_serving
from graph.queries.workloads import workload_of
from models.facts import REQUESTS, Applied, Refused
from models.objects.cluster import SERVICE_NAME, APIService
from models.objects.olm import InstallPlan
from models.refs import Ref
from models.relations import Relation
from models.report import Evidence, Outcome, Severity
from models.settings import Threshold
from models.state.changes import Change, EventSummary
from models.words import listing

ABOUT = Explanation(
    name="backend-not-serving",
    title="A webhook or APIService is registered, has no ready backend, and requests fail on it",
    mechanism="""The API server calls a Service for an admission webhook, a CRD's conversion webhook or an aggregated
    API. If that is registered before its pods are ready, or outlives them, every request that needs it fails: pods
    are refused, Helm releases and InstallPlans fail, and namespaces cannot finish deleting.""",
    evidence="""A failure that names the webhook or the API, in a status, an Event or an audit entry, and a sign that
    the Service had no backend then: the error's own words, its EndpointSlices, or the APIService's condition. An
    APIService that stays without a backend is reported even if no failure is seen.""",
    remedy="""Bring the backend up, or delete the registration if its component is gone. Then retry what failed. To
    stop it from happening again, wait for the backend's Deployment before applying what the webhook checks.""",
    false_alarms="""A call that fails while the Service has ready endpoints is a matter of networks or certificates,
    and gives no finding. OpenShift's own backends restart in every update, so a short outage of one is `info`.""",
)
ERROR = Threshold("error_after", timedelta(minutes=5), "requests failing for this long are an error")

_NO_BACKEND_REASONS = ("ServiceNotFound", "EndpointsNotFound", "MissingEndpoints")
_RETRY = timedelta(minutes=20)  # controllers retry more often than this
_LAG = timedelta(seconds=5)  # a failure is reported a little after the call


@dataclass(slots=True)
class Outage:
    since: datetime | None  # None: since before we looked
    until: datetime | None = None

    def covers(self, failure: Failure) -> bool:
        begun = self.since is None or failure.standing or failure.last >= self.since - _LAG
        return begun and (self.until is None or failure.first <= self.until + _LAG)


class BackendNotServing(Rule[Ref]):
    about = ABOUT
    needs = ((*sorted(REGISTERING_KINDS), "Event", REQUESTS),)
    reads_writes = True
    kinds = REGISTERING_KINDS | REPORTING_KINDS | {"Service", "EndpointSlice", "Pod"}
    reasons = frozenset({"*"})
    thresholds = (ERROR,)

    def prepare(self) -> None:
        self._failures = Failures(callees_in)
        self._service_of: dict[Ref, Ref] = {}  # by callee
        self._callees: dict[Ref, dict[Ref, None]] = {}  # by Service
        self._outages: dict[Ref, Outage] = {}
        self._changed: dict[Ref, Change] = {}  # by Service: the latest change that bears on whether it serves
        self._by_namespace: dict[str, dict[Ref, None]] = {}

    def on_change(self, change: Change) -> None:
        ref = change.ref
        if ref.kind in REGISTERING_KINDS:
            for callee, service in registered_by(ref, change.object):
                self._service_of[callee] = service
                self._follow(service)[callee] = None
                self._note(service, change)
            for _, service in registered_by(ref, change.before) if change.before else ():
                self._note(service, change)
        elif ref.kind in REPORTING_KINDS:
            self._blame(self._failures.note_change(change))
        elif ref.kind == "Pod":
            if not self.store.coverage.has("EndpointSlice"):
                for service in self._by_namespace.get(ref.namespace, ()):
                    self._note(service, change)
        else:
            name = ref.name if ref.kind == "Service" else change.object.metadata.labels.get(SERVICE_NAME, "")
            if (service := Ref("Service", ref.namespace, name)) in self._callees:
                self._note(service, change)

    def on_event(self, event: EventSummary) -> None:
        self._blame(self._failures.note_event(event))

    def on_request(self, request: Refused | Applied) -> None:
        if isinstance(request, Refused):
            self._blame(self._failures.note_refusal(request))

    def forget(self, before: datetime) -> None:
        self._failures.forget(before)
        for service in [each for each in self._callees if not (self.graph.dependents(each) or self._failed(each))]:
            for callee in self._callees.pop(service):
                if self._service_of.get(callee) == service:
                    del self._service_of[callee]
            self._outages.pop(service, None)
            self._changed.pop(service, None)
            del self._by_namespace[service.namespace][service]
        self._by_namespace = {namespace: each for namespace, each in self._by_namespace.items() if each}

    def _follow(self, service: Ref) -> dict[Ref, None]:
        self._by_namespace.setdefault(service.namespace, {})[service] = None
        return self._callees.setdefault(service, {service: None})

    def _note(self, service: Ref, change: Change) -> None:
        self._changed[service] = change
        self.enqueue(service)

    def _blame(self, callees: list[Ref]) -> None:
        for callee in callees:
            if service := callee if callee.kind == "Service" else self._service_of.get(callee):
                self._follow(service)
                self.enqueue(service)

    def _failed(self, service: Ref) -> list[Failure]:
        return [each for callee in self._callees.get(service, ()) for each in self._failures.of(callee)]

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        refusals = self._unavailable_apis(key)
        outage = self._track(key, refusals)
        down = outage is not None and outage.until is None
        failures = [
            each for each in self._failed(key) if says_no_backend(each.message) or (outage and outage.covers(each))
        ]
        failures.sort(key=lambda each: (each.first, each.witness))
        starts = [each.first for each in failures] + [each.at for each in refusals if each.at]
        if not starts:
            return
        since = min(starts)
        if not (failures or self.lasted(since, ERROR)):
            return
        standing = any(each.standing for each in failures)
        last = max((each.last for each in failures), default=since)
        if down or standing:
            until = None
        elif outage and outage.until and outage.until >= since:
            until = outage.until
        else:
            until = last if is_serving(self.store, key) or self.lasted(last, _RETRY) else None
        if until:
            self._failures.forget(self.state.now - _RETRY, self._callees[key])
        if self.lasted(since, ERROR, None if down or standing else until or last):
            severity = Severity.ERROR if failures else Severity.WARNING
        else:
            severity = Severity.INFO if is_platform_namespace(key.namespace) else Severity.WARNING
        yield self._claim(key, outage, failures, refusals, since, until, severity)

    def _ever_registered(self, service: Ref) -> list[Ref]:
        return [edge.then for edge in self.graph.out_of(service) if edge.relation is Relation.SERVES]

    def _unavailable_apis(self, service: Ref) -> list[Evidence]:
        """The API server's own word that an aggregated API has no backend."""
        apis = ((ref, self.store.get(ref, APIService)) for ref in self.graph.dependents(service))
        return [
            evidence(said.last_transition_time, ref, f"Available=False, {said.reason}: {said.message}")
            for ref, api in apis
            if api and (said := api.condition("Available", "False")) and said.reason in _NO_BACKEND_REASONS
        ]

    def _track(self, service: Ref, refusals: list[Evidence]) -> Outage | None:
        """The latest time that it was registered and had no backend."""
        registered = self.graph.dependents(service) or not self._ever_registered(service)
        down = bool(refusals or (registered and is_serving(self.store, service) is False))
        outage, change = self._outages.get(service), self._changed.get(service)
        if down and (outage is None or outage.until):
            outage = self._outages[service] = Outage(change.at if change and change.witnessed else None)
            if outage.since:
                self._failures.forget(outage.since - _RETRY, self._callees.get(service, ()))
        elif not down and outage and outage.until is None:
            outage.until = change.at if change else self.state.now
        return outage

    def _claim(
        self,
        service: Ref,
        outage: Outage | None,
        failures: list[Failure],
        refusals: list[Evidence],
        since: datetime,
        until: datetime | None,
        severity: Severity,
    ) -> Claim:
        store, commands = self.store, self.state.commands
        registrations = sorted(self.graph.dependents(service) or self._ever_registered(service))
        witnesses = [each.witness for each in failures if each.witness.name]
        victims = list(dict.fromkeys(workload_of(store, ref) or ref for ref in witnesses))
        backends = backend_workloads(store, service)
        down = outage is not None and outage.until is None
        recovered = not down and bool(outage or is_serving(store, service))
        entry = store.entries.get(service)
        missing = store.absent(service) or any("ServiceNotFound" in each.fact for each in refusals)
        orphaned = down and missing and (entry is not None or self.lasted(since, ERROR))
        plans = (store.get(each.witness, InstallPlan) for each in failures if each.standing)
        given_up = any(plan and plan.status.phase == "Failed" for plan in plans)
        caller = listing(registrations, 2) or "The API server"

        def summary(duration: Duration) -> str:
            calls = f"{caller} {'called' if duration.over else 'call' if len(registrations) > 1 else 'calls'} {service}"
            who = listing(victims, 2) or "requests"
            if duration.over:
                return f"{calls} while it had no ready backend; {who} failed on it over {duration.lasted}."
            if recovered:
                return (
                    f"{calls}, which had no ready backend; {who} failed on it {duration.lasted} ago, with no retry yet."
                )
            lack = "does not exist" if missing else "has no ready backend"
            if not failures:
                return f"{calls}, which {lack}; that API has been unavailable for {duration.lasted}."
            has = "has" if len(victims) == 1 else "have"
            return f"{calls}, which {lack}; {who} {has} failed on it for {duration.lasted}."

        facts = [*(each.evidence for each in failures[:4]), *refusals[:2]]
        facts += [evidence(e.created, ref, "registered") for ref in registrations[:2] if (e := store.entries.get(ref))]
        if missing:
            facts.append(evidence(entry.deleted if entry else None, service, "deleted" if entry else "does not exist"))
        elif outage:
            facts.append(evidence(outage.since, service, "has no ready endpoint"))
        if outage and outage.until and self.graph.dependents(service):
            facts.append(evidence(outage.until, service, "has a ready endpoint"))
        if down:
            facts += [
                evidence(None, ref, f"{each.ready} of {each.wanted} pods ready") for ref, each in backends.items()
            ]
        if until:
            remedy = f"Wait for {listing(backends) or service} to be ready before applying what needs it."
        elif recovered:
            remedy = f"Nothing stands in the way now: retry {listing(victims)}."
        elif missing:
            remedy = f"Create {service} and its pods or, if that component was removed, delete {caller}."
        else:
            remedy = f"Get a pod of {listing(backends) or service} ready, then retry what failed."
        return Claim(
            subject=service,
            since=since,
            until=until,
            severity=severity,
            outcome=Outcome.WILL_NOT_HEAL if orphaned or given_up else Outcome.WAITING,
            certainty=seen_if(outage is not None),
            summary=summary,
            evidence=facts,
            also=[*registrations, *victims, *backends],
            check=[
                commands.run(
                    "get", "endpointslices", "-l", f"{SERVICE_NAME}={service.name}", namespace=service.namespace
                ),
                *(commands.get(ref, "-o", "yaml") for ref in registrations[:1]),
            ],
            remedy=remedy,
            race=race(service, registrations[0], outage.until if outage else None, since) if registrations else None,
            harms=[*registrations, *victims],
            upstream=[service, *backends],
        )
