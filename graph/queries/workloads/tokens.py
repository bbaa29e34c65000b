"""Pods that hold the token of a ServiceAccount that has been deleted."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from graph.engine.claims import evidence
from graph.engine.commands import POD_LOSS
from graph.queries.workloads import crashes, pods_of
from models.objects.pods import Pod
from models.refs import Ref
from models.report import Evidence, Outcome
from models.state.store import ObjectStore

# The kubelet renews a projected token at 80% of its life, which is an hour.
RENEWAL = timedelta(hours=1)
_TOKEN_PATH = "/var/run/secrets/kubernetes.io/serviceaccount"


class Holder(NamedTuple):
    ref: Ref
    pod: Pod
    secret: Ref | None  # None: the token is projected

    @property
    def outcome(self) -> Outcome:
        return Outcome.WILL_NOT_HEAL if self.secret else Outcome.WAITING

    @property
    def remedy(self) -> str:
        wait = "" if self.secret else " Left alone, the kubelet renews the token within the hour."
        return f"Delete {self.ref}; its replacement gets a valid token.{POD_LOSS}{wait}"

    def evidence(self, store: ObjectStore) -> Iterator[Evidence]:
        token = f"the token in {self.secret}" if self.secret else "a projected token"
        yield evidence(store.entries[self.ref].created, self.ref, f"created, with {token}")
        if self.secret and store.absent(self.secret):
            entry = store.entries.get(self.secret)
            yield evidence(entry.deleted if entry else None, self.secret, "deleted" if entry else "does not exist")
        if crash := crashes(self.pod):
            yield evidence(crash.at, self.ref, crash.words)


def holder(store: ObjectStore, ref: Ref, pod: Pod, account: Ref, before: datetime) -> Holder | None:
    """The pod, if it was given a token of the account before then."""
    created = store.entries[ref].created
    if pod.spec.service_account_name != account.name or created is None or created >= before:
        return None
    mounts = {m.name for c in pod.spec.containers for m in c.volume_mounts if m.mount_path == _TOKEN_PATH}
    for volume in pod.spec.volumes:
        if volume.name in mounts and volume.projected:
            return Holder(ref, pod, None)
        if volume.name in mounts and volume.secret:
            secret = Ref("Secret", ref.namespace, volume.secret.secret_name)
            entry = store.present(secret)
            # A Secret of the user's own can outlive the account, or be recreated for it.
            if entry is None or not entry.created or entry.created < before:
                return Holder(ref, pod, secret)
    return None


def holders(store: ObjectStore, workload: Ref, account: Ref, before: datetime) -> list[Holder]:
    found = (holder(store, ref, pod, account, before) for ref, pod in pods_of(store, workload).items())
    return [each for each in found if each]
