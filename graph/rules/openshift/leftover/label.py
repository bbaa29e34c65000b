"""A label from an earlier release outlived its manifest, and does harm."""

from collections.abc import Iterator
from datetime import datetime

from graph.engine.claims import Claim, Duration, evidence, race, seen_if
from graph.engine.rule import Rule
from graph.queries.pod_trouble import Kind, trouble_of, unready_since
from graph.queries.workloads import workload_of
from graph.rules.openshift.leftover import ABOUT
from models.objects.pods import Pod
from models.refs import Ref
from models.report import Outcome, Severity
from models.state.changes import Change
from models.words import listing

RUN_LEVEL = "openshift.io/run-level"


class LeftoverRunLevel(Rule[str]):
    about = ABOUT
    needs = (("Namespace",), ("Pod",))
    kinds = frozenset({"Namespace", "Pod"})

    def prepare(self) -> None:
        self._refused: dict[str, dict[Ref, tuple[datetime, str]]] = {}  # pods by namespace

    def on_change(self, change: Change) -> None:
        pod, namespace = change.object, change.ref.namespace or change.ref.name
        if isinstance(pod, Pod):
            trouble = None if change.deleted else trouble_of(pod)
            if trouble and trouble.kind is Kind.INCURABLE and "runAsNonRoot" in trouble.words:
                since = change.at if change.witnessed else unready_since(pod) or change.at
                self._refused.setdefault(namespace, {}).setdefault(change.ref, (since, trouble.words))
            elif namespace in self._refused:
                self._refused[namespace].pop(change.ref, None)
        if namespace in self._refused:
            self.enqueue(namespace)

    def evaluate(self, key: str) -> Iterator[Claim]:
        if not (pods := self._refused.get(key)):
            self._refused.pop(key, None)
            return
        namespace, release = Ref("Namespace", "", key), self.state.release
        entry = self.store.present(namespace)
        level = entry.object.metadata.labels.get(RUN_LEVEL) if entry else None
        manifest = release.manifest(namespace) if release else None
        if not level or (manifest and manifest.object.metadata.labels.get(RUN_LEVEL)):
            return
        pod, (since, words) = min(pods.items(), key=lambda pair: (pair[1][0], pair[0]))
        victims = sorted({workload_of(self.store, each) or each for each in pods})

        def summary(duration: Duration) -> str:
            kept, gets = ("kept", "got") if duration.over else ("keeps", "get")
            return (
                f"{namespace} {kept} the leftover label {RUN_LEVEL}={level}, so the pods of {listing(victims, 2)} "
                f"{gets} no UID and {'could not' if duration.over else 'cannot'} run as non-root."
            )

        facts = [
            evidence(since, pod, words),
            evidence(None, namespace, f"has {RUN_LEVEL}={level}, which turns off the admission that assigns a UID"),
        ]
        facts += [evidence(None, namespace, f"{manifest.file} does not set that label")] if manifest else []
        yield Claim(
            subject=namespace,
            since=since,
            severity=Severity.ERROR,
            outcome=Outcome.WILL_NOT_HEAL,
            certainty=seen_if(manifest is not None),
            summary=summary,
            evidence=facts,
            also=victims,
            check=[self.state.commands.get(namespace, "--show-labels"), self.state.commands.describe(pod)],
            remedy=f'Set {RUN_LEVEL} to "" on {namespace}, then delete {pod}.',
            race=race(namespace, victims[0], None, since),
            harms=victims,
        )
