"""How an outage reads, and what to do about it."""

from datetime import datetime
from typing import NamedTuple

from graph.cluster_state import ClusterState
from graph.complaints import Complaint
from graph.engine.claims import Claim, Duration, evidence, race, seen_if
from graph.queries.needs.services import is_serving
from graph.rules.ordering.backend_not_serving.outages import Outage, registered, unavailable_apis
from models.objects.cluster import SERVICE_NAME, APIService
from models.objects.olm import InstallPlan
from models.objects.workloads import Workload
from models.refs import Ref
from models.report import Outcome, Severity
from models.words import listing


class Grade(NamedTuple):
    since: datetime
    until: datetime | None
    severity: Severity
    is_long: bool  # too long for a Service that is still on its way


def claim_of(
    state: ClusterState, service: Ref, outage: Outage | None, failure: Complaint | None, grade: Grade
) -> Claim:
    since, until, severity, is_long = grade
    store, commands, refusals = state.store, state.commands, unavailable_apis(state, service)
    registrations = registered(state, service) or registered(state, service, ever=True)
    victims = [failure.victim] if failure and failure.victim.name else []
    backends = outage.backends if outage else []
    down = outage is not None and outage.until is None
    recovered = not down and bool(outage or is_serving(store, service))
    entry, apis = store.entries.get(service), [store.get(each, APIService) for each in registrations]
    reasons = (said.reason for api in apis if api and (said := api.condition("Available", "False")))
    missing = store.absent(service) or "ServiceNotFound" in reasons
    orphaned = down and missing and (entry is not None or is_long)
    plan = store.get(failure.witness, InstallPlan) if failure and failure.in_status else None
    caller, who = listing(registrations, 2) or "The API server", listing(victims) or "requests"

    def summary(duration: Duration) -> str:
        calls = f"{caller} {'called' if duration.over else 'call' if len(registrations) > 1 else 'calls'} {service}"
        lack = "does not exist" if missing else "has no ready backend"
        if duration.over:
            harm = f"; {who} failed on it over" if failure else ", for"
            return f"{calls} while it had no ready backend{harm} {duration.lasted}."
        if recovered:
            return f"{calls}, which had no ready backend; {who} failed on it {duration.lasted} ago, with no retry yet."
        if failure:
            return f"{calls}, which {lack}; {who} {'has' if victims else 'have'} failed on it for {duration.lasted}."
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
    if outage and outage.until and registered(state, service):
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
