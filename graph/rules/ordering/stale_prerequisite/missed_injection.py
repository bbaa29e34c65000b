"""A pod was admitted before its ServiceAccount had a setting that pods take only once."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from graph.engine.claims import Claim, Duration, evidence, race, seen_if
from graph.engine.rule import Rule
from graph.queries.workloads import pods_of, workload_of
from graph.rules.ordering.stale_prerequisite import ABOUT
from models.objects.cluster import ServiceAccount
from models.objects.pods import Pod
from models.objects.workloads import Workload
from models.refs import Ref
from models.report import Outcome, Severity
from models.state.changes import Change
from models.words import listing, spell_duration

_PULL_FAILURES = ("ErrImagePull", "ImagePullBackOff")
_NOT_FOR_WANT_OF_CREDENTIALS = re.compile(
    r"manifest unknown|code = NotFound|no such host|i/o timeout|x509:|toomanyrequests|connection re|status:? 5\d\d"
)
_ROLE_VARIABLES = ("AWS_ROLE_ARN", "AWS_CONTAINER_CREDENTIALS_FULL_URI")
_OPTS_OUT = "eks.amazonaws.com/skip-pod-identity-webhook"
_TOGETHER = timedelta(minutes=1)  # a pod and a role that are this close were applied as one
_RESTART = timedelta(minutes=10)  # a role that is given to running pods is followed by their restart


class Setting(NamedTuple):
    name: str
    harm: str
    severity: Severity


_PULL_SECRET = Setting("pull secret", "cannot pull its image", Severity.ERROR)
_ROLE = Setting("IAM role", "runs without that role", Severity.WARNING)


def _settings(account: object) -> dict[Setting, set[str]]:
    if not isinstance(account, ServiceAccount):
        return {_PULL_SECRET: set(), _ROLE: set()}
    role = account.metadata.annotations.aws_role
    return {_PULL_SECRET: {each.name for each in account.image_pull_secrets}, _ROLE: {role} - {""}}


def _cannot_pull(pod: Pod) -> bool:
    return any(each.state.waiting and each.state.waiting.reason in _PULL_FAILURES for each in pod.containers)


def _has_role(pod: Pod) -> bool:
    return any(each.name in _ROLE_VARIABLES for container in pod.spec.containers for each in container.env)


class MissedInjection(Rule[Ref]):
    about = ABOUT
    variant = """A pod also takes its ServiceAccount's pull secrets, and the IAM role that it is annotated with, only as
    it is admitted. One that came first, or so soon after that the webhook's cache missed the account, goes without
    until it is deleted. A missed pull secret counts only while the image cannot be pulled, and pods that were
    running before their account got a role have ten minutes to be replaced."""
    needs = (("Pod",), ("ServiceAccount",))
    kinds = frozenset({"Pod", "ServiceAccount"})

    def prepare(self) -> None:
        self._gained: dict[Ref, dict[Setting, datetime]] = {}
        self._suspects: set[Ref] = set()
        self._unproven: dict[Ref, tuple[Ref, Ref]] = {}  # by workload: an account, and a pod without its role

    def on_change(self, change: Change) -> None:
        ref, body = change.ref, change.object
        if isinstance(body, Pod):
            account = self.store.get(Ref("ServiceAccount", ref.namespace, body.spec.account), ServiceAccount)
            if self._suspects or _cannot_pull(body) or (account and account.metadata.annotations.aws_role):
                self.enqueue(workload_of(self.store, ref) or ref)
        elif change.deleted:
            self._gained.pop(ref, None)
        elif gained := [each for each, values in _settings(body).items() if values - _settings(change.before)[each]]:
            if change.witnessed:
                self._gained.setdefault(ref, {}).update(dict.fromkeys(gained, change.at))
            for user in self.graph.dependents(ref):
                self.enqueue(workload_of(self.store, user) or user)

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        victims: dict[tuple[Ref, Setting], list[Ref]] = {}
        for ref, pod in sorted(pods_of(self.store, key).items()):
            account_ref = Ref("ServiceAccount", ref.namespace, pod.spec.service_account_name)
            if account := self.store.get(account_ref, ServiceAccount):
                if self._missed_pull_secret(key, ref, pod, account):
                    victims.setdefault((account_ref, _PULL_SECRET), []).append(ref)
                if self._missed_role(ref, pod, account_ref, account):
                    if self._roles_are_injected():
                        victims.setdefault((account_ref, _ROLE), []).append(ref)
                    else:
                        self._unproven[key] = account_ref, ref
        (self._suspects.add if victims else self._suspects.discard)(key)
        for (account_ref, setting), pods in victims.items():
            yield self._claim(key, account_ref, setting, pods)
        # Where the webhook is not seen, only a replacement that has the role shows that its predecessor was missed.
        if key in self._unproven and any(map(_has_role, pods_of(self.store, key).values())):
            account_ref, ref = self._unproven.pop(key)
            if (entry := self.store.entries.get(ref)) and not victims:
                yield self._claim(key, account_ref, _ROLE, [ref], until=entry.deleted or self.state.now)

    def forget(self, before: datetime) -> None:
        self._unproven = {owner: pair for owner, pair in self._unproven.items() if pair[1] in self.store.entries}

    def _missed_role(self, ref: Ref, pod: Pod, account_ref: Ref, account: ServiceAccount) -> bool:
        if not account.metadata.annotations.aws_role or _has_role(pod) or _OPTS_OUT in pod.metadata.labels:
            return False
        created, gained = self.store.entries[ref].created, self._gained.get(account_ref, {}).get(_ROLE)
        return not (created and gained) or gained - created <= _TOGETHER or self.lasted(gained, _RESTART)

    def _missed_pull_secret(self, owner: Ref, ref: Ref, pod: Pod, account: ServiceAccount) -> bool:
        if not (_cannot_pull(pod) and set(account.image_pull_secrets) - set(pod.spec.image_pull_secrets)):
            return False
        # A pod that names pull secrets of its own is given none of the account's.
        workload = self.store.get(owner, Workload)
        if (workload.spec.template.spec if workload else pod.spec).image_pull_secrets:
            return False
        said = [each.state.waiting.message for each in pod.containers if each.state.waiting]
        said += [each.message for each in self.store.events.about(ref).values()]
        return not any(map(_NOT_FOR_WANT_OF_CREDENTIALS.search, said))

    def _roles_are_injected(self) -> bool:
        """The annotation does nothing in a cluster without the webhook."""
        if any("pod-identity" in each.ref.name for each in self.store.of_kind("MutatingWebhookConfiguration")):
            return True
        return any(_has_role(pod) for _, pod in self.store.all("Pod", Pod))

    def _claim(
        self, owner: Ref, account: Ref, setting: Setting, pods: list[Ref], until: datetime | None = None
    ) -> Claim:
        pod = min(pods, key=lambda ref: self.store.entries[ref].created or self.state.now)
        entry = self.store.entries[pod]
        created, gained = entry.created, self._gained.get(account, {}).get(setting)
        if created and gained and gained > created:
            admitted = f"was admitted {spell_duration(gained - created)} before {account} got its {setting.name}"
        elif created and gained:
            admitted = (
                f"was admitted without the {setting.name} that {account} got {spell_duration(created - gained)} earlier"
            )
        else:
            admitted = f"was admitted without the {setting.name} that {account} has now"

        def summary(duration: Duration) -> str:
            if duration.over:
                return f"{pod} {admitted}, and went without it for {duration.lasted}."
            return f"{pod} {admitted}, and {setting.harm}; pods take that only once."

        facts = [
            evidence(self.store.entries[each].created, each, f"created without the {setting.name}") for each in pods[:3]
        ]
        values = _settings(self.store.get(account, ServiceAccount))[setting]
        facts.append(
            evidence(gained, account, f"{'got' if gained else 'has'} the {setting.name} {listing(sorted(values))}")
        )
        return Claim(
            subject=owner,
            cause=account,
            rollout=setting.name,
            since=created,
            until=until,
            severity=setting.severity,
            outcome=Outcome.WILL_NOT_HEAL,
            certainty=seen_if(gained is not None and entry.witnessed),
            summary=summary,
            evidence=facts,
            also=pods,
            check=[self.state.commands.get(each, "-o", "yaml") for each in (account, pod)],
            remedy=f"Delete {listing(pods)}; a new pod gets the {setting.name}.",
            race=race(account, pod, gained, created),
            harms=pods,
        )
