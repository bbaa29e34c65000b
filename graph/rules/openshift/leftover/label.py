"""A label from an earlier release outlived its manifest, and does harm."""

from collections.abc import Iterator
from datetime import datetime

from graph.engine.claims import Claim, Duration, evidence, race, seen_if
from graph.engine.rule import Rule
from graph.queries.platform import RUN_LEVEL
from graph.queries.workloads import workload_or_self
from graph.rules.openshift.leftover import ABOUT
from models.refs import Ref
from models.report import Outcome, Severity
from models.state.changes import Change


class LeftoverRunLevel(Rule[Ref]):
    """The key is a pod."""

    about = ABOUT
    needs = (("Namespace",), ("Pod",))
    kinds = frozenset({"Pod"})
    follows = frozenset({"Namespace"})

    def on_change(self, change: Change) -> None:
        if self._refused_since(change.ref):
            self.enqueue(change.ref)

    def _refused_since(self, pod: Ref) -> datetime | None:
        entry = self.store.not_ready.get(pod)
        return entry.health_since if entry and "runAsNonRoot" in entry.health.message else None

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        if (since := self._refused_since(key)) is None:
            return
        namespace, release = Ref("Namespace", "", key.namespace), self.state.release
        self.follow(key, namespace)
        entry = self.store.present(namespace)
        level = entry.object.metadata.labels.get(RUN_LEVEL) if entry else None
        manifest = release.manifest(namespace) if release else None
        if not level or (manifest and manifest.object.metadata.labels.get(RUN_LEVEL)):
            return
        victim = workload_or_self(self.store, key)

        def summary(duration: Duration) -> str:
            kept, gets = ("kept", "got") if duration.over else ("keeps", "get")
            return (
                f"{namespace} {kept} the leftover label {RUN_LEVEL}={level}, so the pods of {victim} "
                f"{gets} no UID and {'could not' if duration.over else 'cannot'} run as non-root."
            )

        facts = [
            evidence(since, key, self.store.entries[key].health.words),
            evidence(None, namespace, f"has {RUN_LEVEL}={level}, which turns off the admission that assigns a UID"),
        ]
        facts += [evidence(None, namespace, f"{manifest.file} does not set that label")] if manifest else []
        yield Claim(
            subject=namespace,
            victim=victim,
            rollout=key,
            shared_cause=namespace,
            since=since,
            severity=Severity.ERROR,
            outcome=Outcome.WILL_NOT_HEAL,
            certainty=seen_if(manifest is not None),
            summary=summary,
            evidence=facts,
            also=[victim],
            check=[self.state.commands.get(namespace, "--show-labels"), self.state.commands.describe(key)],
            remedy=f'Set {RUN_LEVEL} to "" on {namespace}, then delete {key}, so that it is admitted again.',
            race=race(namespace, victim, None, since),
            harms=[victim],
        )
