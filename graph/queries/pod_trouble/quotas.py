"""The ResourceQuota or LimitRange that refuses a pod."""

import re
from collections.abc import Iterator
from decimal import Decimal

from graph.queries.pod_trouble.cause import Cause, Wait
from graph.queries.pod_trouble.requests import limits_of, requests_of
from models.objects.pods import PodSpec
from models.objects.quantities import Amounts, amount, spell_amount
from models.objects.quotas import Limit, LimitRange, ResourceQuota
from models.refs import Ref
from models.state.store import ObjectStore
from models.words import gist

_QUOTA = re.compile(r"(?:[Ee]xceeded|[Ff]ailed) quota: ([a-z0-9.-]{1,253})")
_FIGURES = re.compile(r"requested: (\S+), used: (\S+), limited: (\S+)")
_UNSPECIFIED = re.compile(r"must specify (.*)")
_OUT_OF_RANGE = re.compile(r"(?:(?:maximum|minimum) \S+ usage|\S+ max limit to request ratio) per \w+ is [^\]]*")
_ABOVE_LIMIT = re.compile(r"must be less than or equal to (\S+) limit")
_SMALLEST_VOLUME = 1024**3  # of most providers


def quota_cause(store: ObjectStore, namespace: str, spec: PodSpec, message: str) -> Cause | None:
    """The figures in the message are preferred to the template's, because they include injected sidecars."""
    named = _QUOTA.search(message)
    if named is None:
        # A quota with scopes may not apply to this pod, so it counts only if the message names it.
        quotas = store.all("ResourceQuota", ResourceQuota, namespace) if not message or "quota" in message else ()
        general = ((ref, each) for ref, each in quotas if not (each.spec.scopes or each.spec.scope_selector))
        found = (_exceeded(ref, _usage(spec), each.status.used, each.spec.hard) for ref, each in general)
        return next(filter(None, found), None)
    ref = Ref("ResourceQuota", namespace, named[1])
    if unspecified := _UNSPECIFIED.search(message):
        words = f"{ref} requires each container to set {gist(unspecified[1])}"
        remedy = "Set these in the pod template, or add a LimitRange that gives defaults."
        return Cause("quota", words, remedy, Wait.PROVEN, needs_action=True, shared=(ref, "unspecified"), object=ref)
    quota, figures = store.get(ref, ResourceQuota), _FIGURES.search(message)
    asked, used, hard = map(_amounts, figures.groups() if figures else ("", "", ""))
    needs = {resource: amount(each) for resource, each in asked.items()} or _usage(spec)
    if quota and quota.status.used:
        used, hard = quota.status.used, quota.spec.hard
    elif not (figures or store.absent(ref)):
        return Cause("quota", f"{ref} is exceeded", f"Raise {ref}.", Wait.ROOM, True, ref, ref)
    cause = None if ref in store.entries and quota is None else _exceeded(ref, needs, used, hard)
    return cause or Cause(
        "quota",
        f"{ref} was exceeded, and has room now",
        "Wait: the controller tries again within 17 minutes.",
        shared=ref,
        object=ref,
    )


def claim_quota_cause(store: ObjectStore, claim: Ref) -> Cause | None:
    """The quota that may have refused a missing PersistentVolumeClaim. No Event records that refusal."""
    needs = {"persistentvolumeclaims": 1, "count/persistentvolumeclaims": 1, "requests.storage": _SMALLEST_VOLUME}
    for ref, quota in store.all("ResourceQuota", ResourceQuota, claim.namespace):
        for resource, hard in quota.spec.hard.items():
            used = quota.status.used.get(resource, 0)
            if resource in needs and amount(used) + needs[resource] > amount(hard):
                words = f"{claim} does not exist, and {ref} leaves no room for it: {used} of {hard} {resource} is used"
                remedy = f"Raise {resource} in {ref}, then create {claim}."
                return Cause("quota", words, remedy, Wait.PROVEN, True, shared=ref, object=ref, prevents=claim)
    return None


def limit_range_cause(store: ObjectStore, namespace: str, spec: PodSpec, message: str) -> Cause | None:
    said = _OUT_OF_RANGE.search(message)
    if message and not (said or _ABOVE_LIMIT.search(message)):
        return None
    remedy = "Change the container's resources to fit, or widen {}."
    ranges = list(store.all("LimitRange", LimitRange, namespace))
    for ref, limit_range in ranges:
        for limit in limit_range.spec.limits:
            if words := next(_violations(limit, spec), None):
                return Cause("limits", f"{ref} {words}", remedy.format(ref), Wait.PROVEN, True, ref, ref)
    if said is None:
        return None
    only = ranges[0][0] if len(ranges) == 1 else None
    words = f"{only or 'a LimitRange'} refuses the pod: {gist(said[0])}"
    return Cause("limits", words, remedy.format(only or "the LimitRange"), Wait.PROVEN, True, only or namespace, only)


def _usage(spec: PodSpec) -> dict[str, Decimal]:
    """What one more pod adds, by each name that a quota can use."""
    requests = requests_of(spec)
    usage = {"pods": Decimal(1), "count/pods": Decimal(1)} | requests
    usage |= {f"requests.{resource}": value for resource, value in requests.items()}
    return usage | {f"limits.{resource}": value for resource, value in limits_of(spec).items()}


def _amounts(text: str) -> Amounts:
    return {name: value for name, _, value in (each.partition("=") for each in text.split(",")) if value}


def _exceeded(ref: Ref, needs: dict[str, Decimal], used: Amounts, hard: Amounts) -> Cause | None:
    over = [
        each
        for each in sorted(hard)
        if needs.get(each) and amount(used.get(each, 0)) + needs[each] > amount(hard[each])
    ]
    if not over:
        return None
    figures = (
        f"{each} is limited to {hard[each]}, {used.get(each, 0)} is used, and a pod needs "
        f"{spell_amount(each, needs[each])} more"
        for each in over
    )
    remedy = f"Raise {' and '.join(over)} in {ref}, or lower what the namespace's pods ask for."
    never_fits = any(needs[each] > amount(hard[each]) for each in over)
    wait = Wait.PROVEN if never_fits else Wait.ROOM
    return Cause("quota", f"{ref} is exceeded: {'; '.join(figures)}", remedy, wait, True, ref, ref)


def _violations(limit: Limit, spec: PodSpec) -> Iterator[str]:
    if limit.type == "Pod":
        yield from _outside(limit, "a pod", "the pod", requests_of(spec), limits_of(spec))
    for container in (*spec.init_containers, *spec.containers) if limit.type == "Container" else ():
        alone = PodSpec(containers=(container,))
        requests, limits = requests_of(alone), limits_of(alone)
        yield from _outside(limit, "a container", f"container {container.name}", requests, limits)
        for resource, default in limit.default.items():
            if resource not in limits and requests.get(resource, 0) > amount(default):
                asked = spell_amount(resource, requests[resource])
                yield f"sets a default {resource} limit of {default}, below the {asked} that {container.name} requests"


def _outside(
    limit: Limit, any: str, this: str, requests: dict[str, Decimal], limits: dict[str, Decimal]
) -> Iterator[str]:
    for what, values in (("limit", limits), ("request", requests)):
        for resource, value in values.items():
            has = f"and the {what} of {this} is {spell_amount(resource, value)}"
            if resource in limit.max and value > amount(limit.max[resource]):
                yield f"allows {any} at most {limit.max[resource]} {resource}, {has}"
            if resource in limit.min and value < amount(limit.min[resource]):
                yield f"requires of {any} at least {limit.min[resource]} {resource}, {has}"
    for resource, ratio in limit.max_limit_request_ratio.items():
        if requests.get(resource) and (actual := limits.get(resource, 0) / requests[resource]) > amount(ratio):
            yield f"allows a {resource} limit of at most {ratio} times the request, and {this} has {actual:.1f} times"
