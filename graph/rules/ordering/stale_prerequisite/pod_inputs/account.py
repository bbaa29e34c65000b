"""What a pod takes from its ServiceAccount: a token, pull secrets and an IAM role."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from typing import Any

from graph.cluster_state import ClusterState
from graph.engine.claims import evidence
from graph.queries.needs.handovers import lost_in_handover
from graph.queries.pod_trouble.symptom import unready_since
from graph.queries.workloads import crashes
from graph.queries.workloads.past_pods import pods_ever
from graph.queries.workloads.tokens import RENEWAL, holder
from graph.rules.ordering.stale_prerequisite.pod_inputs import PodGroup, StaleInput, created_before
from models.objects.cluster import ServiceAccount
from models.objects.pods import Pod
from models.objects.times import ROUNDING
from models.objects.workloads import Workload
from models.refs import Ref
from models.report import Severity
from models.state.changes import Entry
from models.words import listing, spell_duration

_PULL_FAILURES = ("ErrImagePull", "ImagePullBackOff")
_OTHER_PULL_ERRORS = re.compile(
    r"manifest unknown|code = NotFound|no such host|i/o timeout|x509:|toomanyrequests|connection re|status:? 5\d\d"
)
_ROLE_VARIABLES = ("AWS_ROLE_ARN", "AWS_CONTAINER_CREDENTIALS_FULL_URI")
_OPTS_OUT = "eks.amazonaws.com/skip-pod-identity-webhook"
_TOGETHER = timedelta(minutes=1)  # a pod and a role that are this close were applied as one
_RESTART = timedelta(minutes=10)  # the time allowed to restart running pods after their account gets a role


def account_of(state: ClusterState, ref: Ref, pod: Pod) -> Entry | None:
    """Its ServiceAccount, if the pod may hold anything stale of it. This runs for every new pod."""
    account = state.store.present(Ref("ServiceAccount", ref.namespace, pod.spec.service_account_name))
    if account is None or not isinstance(account.object, ServiceAccount):
        return None
    born = pod.metadata.creation_timestamp
    older = born and account.created and born < account.created - ROUNDING
    lacks_secret = account.object.image_pull_secrets and not pod.ready and _cannot_pull(pod)
    return account if older or lacks_secret or account.object.metadata.annotations.aws_role else None


def from_account(state: ClusterState, group: PodGroup) -> Iterator[StaleInput]:
    for ref, pod in group.pods.items():
        if account := account_of(state, ref, pod):
            yield from filter(None, (read(state, group.workload, ref, pod, account) for read in (_token, _pull_secret)))
    yield from _without_role(state, group)


def _token(state: ClusterState, workload: Ref, ref: Ref, pod: Pod, account: Entry) -> StaleInput | None:
    made, born = account.created, state.store.entries[ref].created
    held = holder(state.store, ref, pod, account.ref, made - ROUNDING) if made else None
    if not (made and born and held) or lost_in_handover(state, workload, account.ref):
        return None
    lost, crash = account.last_deleted or made, crashes(pod)
    failed = (crash.at if crash else None) or (None if pod.ready else unready_since(pod))
    fails = failed is not None and failed >= lost - ROUNDING
    if not held.secret and state.now >= made + RENEWAL:
        return None
    by = f" by {account.deleted_by}" if account.deleted_by else ""
    facts = [evidence(account.last_deleted, account.ref, f"deleted{by}")] if account.last_deleted else []
    return StaleInput(
        ref,
        account.ref,
        "token",
        created_before(born, account.ref, "was made anew", made),
        "holds a dead token",
        Severity.ERROR if fails else Severity.WARNING,
        [*facts, evidence(made, account.ref, "created, after the pod"), *held.evidence(state.store)],
        since=lost,
        changed=made,
        witnessed=account.witnessed,
        outcome=held.outcome,
        is_harmless=not (fails or held.secret),
        counts_until=None if held.secret else made + RENEWAL,
        advice="" if held.secret else "Left alone, the kubelet renews it within the hour.",
    )


def _pull_secret(state: ClusterState, workload: Ref, ref: Ref, pod: Pod, account: Entry) -> StaleInput | None:
    secrets = _pull_secrets(account.object)
    if not (_cannot_pull(pod) and secrets - {each.name for each in pod.spec.image_pull_secrets}):
        return None
    # A pod that names pull secrets of its own is given none of the account's.
    template = state.store.get(workload, Workload)
    said = [each.state.waiting.message for each in pod.containers if each.state.waiting]
    said += [each.message for each in state.store.events.about(ref).values()]
    own = (template.spec.template.spec if template else pod.spec).image_pull_secrets
    if own or any(map(_OTHER_PULL_ERRORS.search, said)):
        return None
    stale = _setting(state.store.entries[ref], account, "pull secret", _pull_secrets, "cannot pull its image")
    return stale._replace(severity=Severity.ERROR, fields=("imagePullSecrets", "spec.imagePullSecrets"))


def _without_role(state: ClusterState, group: PodGroup) -> list[StaleInput]:
    """The annotation does nothing in a cluster without the webhook. A pod that has a role shows that there is one."""
    store = state.store
    lacking = [stale for ref, pod in group.pods.items() if (stale := _role(state, store.entries[ref], pod))]
    if any("pod-identity" in each.ref.name for each in store.of_kind("MutatingWebhookConfiguration")):
        return lacking
    if lacking:
        return lacking if any(_has_role(pod) for _, pod in store.all("Pod", Pod, group.workload.namespace)) else []
    # That sign may come only with the replacement of the pod.
    past = pods_ever(state, group.workload) if any(map(_has_role, group.pods.values())) else ()
    return [stale for entry, pod in past if entry.deleted and (stale := _role(state, entry, pod))]


def _role(state: ClusterState, entry: Entry, pod: Pod) -> StaleInput | None:
    account = account_of(state, entry.ref, pod)
    if not (account and _roles(account.object)) or _has_role(pod) or _OPTS_OUT in pod.metadata.labels:
        return None
    stale = _setting(entry, account, "IAM role", _roles, "runs without that role")
    is_old = stale.changed and entry.created and stale.changed - entry.created > _TOGETHER
    return stale._replace(
        counts_from=stale.changed + _RESTART if stale.changed and is_old else stale.changed,
        fields=(r"metadata.annotations.eks\.amazonaws\.com/role-arn", "spec.containers[*].env[*].name"),
    )


def _has_role(pod: Pod) -> bool:
    return any(each.name in _ROLE_VARIABLES for container in pod.spec.containers for each in container.env)


def _setting(pod: Entry, account: Entry, name: str, read: Callable[[Any], set[str]], harm: str) -> StaleInput:
    gains = (each.at for each in account.history.writes if each.witnessed and read(each.after) - read(each.before))
    gained: datetime | None = max(gains, default=None)
    facts = [
        evidence(pod.created, pod.ref, f"created without the {name}"),
        evidence(
            gained, account.ref, f"{'got' if gained else 'has'} the {name} {listing(sorted(read(account.object)))}"
        ),
    ]
    if pod.created and gained and gained > pod.created:
        order = created_before(pod.created, account.ref, f"got its {name}", gained)
    else:
        when = f"got {spell_duration(pod.created - gained)} earlier" if pod.created and gained else "has now"
        order = f"was admitted without the {name} that {account.ref} {when}"
    seen = gained is not None and pod.witnessed
    return StaleInput(pod.ref, account.ref, name, order, harm, Severity.WARNING, facts, pod.created, gained, seen)


def _pull_secrets(account: object) -> set[str]:
    return {each.name for each in account.image_pull_secrets} if isinstance(account, ServiceAccount) else set()


def _roles(account: object) -> set[str]:
    return {account.metadata.annotations.aws_role} - {""} if isinstance(account, ServiceAccount) else set()


def _cannot_pull(pod: Pod) -> bool:
    return any(each.state.waiting and each.state.waiting.reason in _PULL_FAILURES for each in pod.containers)
