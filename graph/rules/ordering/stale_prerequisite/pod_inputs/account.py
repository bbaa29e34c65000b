"""What a pod takes from its ServiceAccount: a token, pull secrets and an IAM role."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from typing import Any

from graph.cluster_state import ClusterState
from graph.engine.claims import evidence
from graph.queries.needs import last_deletion
from graph.queries.pod_trouble.symptom import unready_since
from graph.queries.workloads import crashes
from graph.queries.workloads.tokens import RENEWAL, holder
from graph.rules.ordering.stale_prerequisite.pod_inputs import StaleInput
from models.objects.cluster import ServiceAccount
from models.objects.pods import Pod
from models.objects.times import ROUNDING
from models.objects.workloads import Workload
from models.refs import Ref
from models.relations import Relation
from models.report import Severity
from models.state.changes import Entry
from models.state.ownership import owners
from models.words import listing

_PULL_FAILURES = ("ErrImagePull", "ImagePullBackOff")
_NOT_FOR_WANT_OF_CREDENTIALS = re.compile(
    r"manifest unknown|code = NotFound|no such host|i/o timeout|x509:|toomanyrequests|connection re|status:? 5\d\d"
)
_ROLE_VARIABLES = ("AWS_ROLE_ARN", "AWS_CONTAINER_CREDENTIALS_FULL_URI")
_OPTS_OUT = "eks.amazonaws.com/skip-pod-identity-webhook"
_TOGETHER = timedelta(minutes=1)  # a pod and a role that are this close were applied as one
_RESTART = timedelta(minutes=10)  # a role that is given to running pods is followed by their restart


def account_of(state: ClusterState, ref: Ref, pod: Pod) -> Entry | None:
    """Its ServiceAccount, if the pod may hold anything stale of it. This runs for every change of a pod."""
    account = state.store.present(Ref("ServiceAccount", ref.namespace, pod.spec.service_account_name))
    if account is None or not isinstance(account.object, ServiceAccount):
        return None
    born = pod.metadata.creation_timestamp
    older = born and account.created and born < account.created - ROUNDING
    lacks_secret = account.object.image_pull_secrets and not pod.ready and _cannot_pull(pod)
    return account if older or lacks_secret or account.object.metadata.annotations.aws_role else None


def from_account(state: ClusterState, workload: Ref, ref: Ref, pod: Pod) -> Iterator[StaleInput]:
    if account := account_of(state, ref, pod):
        yield from filter(None, (read(state, workload, ref, pod, account) for read in (_token, _pull_secret, _role)))


def has_role(pod: Pod) -> bool:
    return any(each.name in _ROLE_VARIABLES for container in pod.spec.containers for each in container.env)


def _token(state: ClusterState, workload: Ref, ref: Ref, pod: Pod, account: Entry) -> StaleInput | None:
    made = account.created
    held = holder(state.store, ref, pod, account.ref, made - ROUNDING) if made else None
    if not (made and held) or _lost_in_olm_upgrade(state, workload, account):
        return None
    lost, crash = account.last_deleted or made, crashes(pod)
    failed = (crash.at if crash else None) or (None if pod.ready else unready_since(pod))
    fails = failed is not None and failed >= lost - ROUNDING
    if not (fails or held.secret):
        return None
    by = f" by {account.deleted_by}" if account.deleted_by else ""
    facts = [evidence(account.last_deleted, account.ref, f"deleted{by}")] if account.last_deleted else []
    return StaleInput(
        account.ref,
        "token",
        "was made anew",
        made,
        account.witnessed,
        "holds a dead token",
        Severity.ERROR if fails else Severity.WARNING,
        [*facts, evidence(made, account.ref, "created, after the pod"), *held.evidence(state.store)],
        lost,
        held.outcome,
        counts_until=None if held.secret else made + RENEWAL,
    )


def _lost_in_olm_upgrade(state: ClusterState, workload: Ref, account: Entry) -> bool:
    """It went with the old CSV after the workload had passed to a new one. That race is a finding of its own."""
    deletion = last_deletion(account)
    old = (
        [each for each in owners(account.ref, deletion.after) if each.kind == "ClusterServiceVersion"]
        if deletion
        else []
    )
    return bool(old) and any(
        edge.relation is Relation.OWNS and edge.first.kind == old[0].kind and edge.first not in old
        for edge in state.graph.into(workload)
        if deletion and edge.since and edge.since <= deletion.at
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
    if own or any(map(_NOT_FOR_WANT_OF_CREDENTIALS.search, said)):
        return None
    return _setting(
        state.store.entries[ref], account, "pull secret", _pull_secrets, "cannot pull its image", Severity.ERROR
    )


def _role(state: ClusterState, workload: Ref, ref: Ref, pod: Pod, account: Entry) -> StaleInput | None:
    if not _roles(account.object) or has_role(pod) or _OPTS_OUT in pod.metadata.labels:
        return None
    entry = state.store.entries[ref]
    stale = _setting(entry, account, "IAM role", _roles, "runs without that role", Severity.WARNING)
    if stale.changed and entry.created and stale.changed - entry.created > _TOGETHER:
        stale = stale._replace(counts_from=stale.changed + _RESTART)
    # The annotation does nothing in a cluster without the webhook.
    hooks = state.store.of_kind("MutatingWebhookConfiguration")
    return stale._replace(proven=any("pod-identity" in each.ref.name for each in hooks))


def _setting(
    pod: Entry, account: Entry, name: str, read: Callable[[Any], set[str]], harm: str, severity: Severity
) -> StaleInput:
    gains = (each.at for each in account.history.writes if each.witnessed and read(each.after) - read(each.before))
    gained: datetime | None = max(gains, default=None)
    facts = [
        evidence(pod.created, pod.ref, f"created without the {name}"),
        evidence(
            gained, account.ref, f"{'got' if gained else 'has'} the {name} {listing(sorted(read(account.object)))}"
        ),
    ]
    seen = gained is not None and pod.witnessed
    return StaleInput(account.ref, name, f"got its {name}", gained, seen, harm, severity, facts, pod.created)


def _pull_secrets(account: object) -> set[str]:
    return {each.name for each in account.image_pull_secrets} if isinstance(account, ServiceAccount) else set()


def _roles(account: object) -> set[str]:
    return {account.metadata.annotations.aws_role} - {""} if isinstance(account, ServiceAccount) else set()


def _cannot_pull(pod: Pod) -> bool:
    return any(each.state.waiting and each.state.waiting.reason in _PULL_FAILURES for each in pod.containers)
