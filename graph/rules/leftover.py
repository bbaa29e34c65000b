"""A label from an earlier release outlived its manifest, and does harm."""

from collections.abc import Iterator
from datetime import datetime

from graph.claims import Claim, Course, evidence, race, seen_if
from graph.pod_trouble import Kind, trouble_of, unready_since
from graph.rule import Depth, Explanation, Rule
from graph.workloads import workload_of
from models.changes import Change
from models.objects.pods import Pod
from models.refs import Ref
from models.report import Outcome, Severity
from models.words import listing

ABOUT = Explanation(
    name="leftover",
    title="A label or object from an earlier release outlived its manifest, and does harm",
    mechanism="""The cluster-version operator never removes a label or an object that a manifest drops. A namespace
    that keeps `openshift.io/run-level` skips the admission step that gives pods a UID. Once a later release adds
    `runAsNonRoot` to a pod there, the kubelet refuses to start it, and the update hangs.""",
    evidence="""The pod's error, and the Namespace's label or the workload's template. Only the target release's
    manifest shows that either is a leftover, so without `--release` a label is only inferred to be one. `preflight`
    finds the label beforehand, and lists other dropped labels and objects as `info`.""",
    remedy="""Set the label to the empty string, and delete the pod so that it is admitted again. Remove a leftover
    volume or variable from the workload.""",
    false_alarms="""Some namespaces need the label, and many carry it without harm; the label alone gives no finding.
    If the release does set it, the fault is the pod's spec, and only the stalled rollout is reported.""",
)
RUN_LEVEL = "openshift.io/run-level"


class LeftoverRunLevel(Rule[str]):
    about = ABOUT
    depth = Depth.ROOT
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
            self.touch(namespace)

    def judge(self, key: str) -> Iterator[Claim]:
        if not (pods := self._refused.get(key)):
            self._refused.pop(key, None)
            return
        namespace, release = Ref("Namespace", "", key), self.scene.release
        entry = self.world.present(namespace)
        level = entry.object.metadata.labels.get(RUN_LEVEL) if entry else None
        manifest = release.manifest(namespace) if release else None
        if not level or (manifest and manifest.object.metadata.labels.get(RUN_LEVEL)):
            return
        pod, (since, words) = min(pods.items(), key=lambda pair: (pair[1][0], pair[0]))
        victims = sorted({workload_of(self.world, each) or each for each in pods})

        def tell(course: Course) -> str:
            kept, gets = ("kept", "got") if course.over else ("keeps", "get")
            return (
                f"{namespace} {kept} the leftover label {RUN_LEVEL}={level}, so the pods of {listing(victims, 2)} "
                f"{gets} no UID and {'could not' if course.over else 'cannot'} run as non-root."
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
            tell=tell,
            evidence=facts,
            also=victims,
            check=[self.scene.commands.get(namespace, "--show-labels"), self.scene.commands.describe(pod)],
            remedy=f'Set {RUN_LEVEL} to "" on {namespace}, then delete {pod}.',
            race=race(namespace, victims[0], None, since),
            harms=victims,
        )
