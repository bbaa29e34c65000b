"""The manifests that will be applied, and what is known about the cluster before that."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from graph.engine.claims import Claim, Summary
from graph.engine.commands import Commands
from graph.release.apply_order import ApplyOrder
from graph.release.cvo_order import ReleaseOrder
from models.kinds import WORKLOAD_KINDS
from models.kinds.catalog import Catalog
from models.objects.cluster import CustomResourceDefinition
from models.objects.meta import Object
from models.objects.pods import Pod, PodSpec
from models.objects.workloads import Workload
from models.references import pod_needs
from models.refs import Ref
from models.release import Manifest
from models.report import Evidence
from models.state.store import ObjectStore

_BUILT_IN = frozenset(
    [Ref("Namespace", "", name) for name in ("default", "kube-system", "kube-public", "kube-node-lease")]
    + [Ref("PriorityClass", "", name) for name in ("system-cluster-critical", "system-node-critical")]
)
_IN_EVERY_NAMESPACE = frozenset({("ServiceAccount", "default"), ("ConfigMap", "kube-root-ca.crt")})

Predictions = Iterator[tuple[str, Claim]]  # each with the name of its rule


def sentence(text: str) -> Summary:
    """A summary that ignores the duration, as a prediction has none."""
    return lambda _: f"{text}."


def pod_spec(body: Object) -> PodSpec | None:
    if isinstance(body, Workload):
        return body.spec.template.spec
    return body.spec if isinstance(body, Pod) else None


@dataclass
class Plan:
    """If the cluster and the previous manifests disagree about an object, the cluster wins."""

    target: ApplyOrder
    previous: ApplyOrder | None = None
    store: ObjectStore | None = None
    observed_fixed: Mapping[Ref, dict[str, str]] = field(default_factory=dict)  # as in Manifest.fixed

    @property
    def release(self) -> ReleaseOrder | None:
        return self.target if isinstance(self.target, ReleaseOrder) else None

    @property
    def target_name(self) -> str:
        return (self.release.version or "the target release") if self.release else "the new manifests"

    @property
    def previous_name(self) -> str:
        return (self.previous_version or "the previous release") if self.release else "the previous manifests"

    @property
    def previous_version(self) -> str:
        return self.previous.version if self.previous else ""

    @property
    def commands(self) -> Commands:
        return Commands("oc" if self.release else "kubectl")

    def applied(self) -> Iterator[Manifest]:
        """The target's manifests that will be written."""
        for manifest in self.target.manifests:
            if not (manifest.tombstone or (manifest.create_only and self.exists(manifest.ref))):
                yield manifest

    def shipped(self, ref: Ref) -> Manifest | None:
        """The previous manifest of an object."""
        manifest = self.previous.manifest(ref) if self.previous else None
        return manifest if manifest and not manifest.tombstone else None

    def observed(self, ref: Ref) -> Object | None:
        return self.store.get(ref, Object) if self.store else None

    def current(self, ref: Ref) -> Object | None:
        """The object as it is before the update, as far as is known."""
        shipped = self.shipped(ref)
        return self.observed(ref) or (shipped.object if shipped and self.exists(ref) else None)

    def exists(self, ref: Ref) -> bool | None:
        """Whether the object is there before the update. None if that is unknown."""
        if ref in _BUILT_IN or (ref.kind, ref.name) in _IN_EVERY_NAMESPACE or (self.store and self.store.present(ref)):
            return True
        if self.store and self.store.absent(ref):
            return False
        if shipped := self.shipped(ref):
            return not shipped.deleted_on_success
        if ref in self._in_use:
            return True
        return False if self.previous else None

    def direct_needs(self, ref: Ref, body: Object) -> dict[Ref, str]:
        """What must exist for the object to be accepted and, if it makes pods, for those to start."""
        spec = pod_spec(body)
        return {**(pod_needs(spec, ref.namespace) if spec else {}), **self.target.containers(ref)}

    def quote(self, manifest: Manifest, fact: str) -> Evidence:
        """A line of evidence that names one of the target's files."""
        step = self.target.step(manifest.ref)
        turn = f" ({step.name})" if step and not self.release and len(self.target.steps) > 1 else ""
        return Evidence(None, str(manifest.ref), f"{manifest.file}{turn}: {fact}")

    def quote_current(self, ref: Ref, fact: str) -> Evidence:
        """A line of evidence on an object's current state, naming its previous file if there is one."""
        shipped = self.shipped(ref)
        sources = ["the cluster"] if self.observed(ref) or not shipped else []
        sources += [f"{shipped.file} of {self.previous_name}"] if shipped else []
        return Evidence(None, str(ref), f"{', from '.join(sources)}: {fact}")

    @cached_property
    def catalog(self) -> Catalog:
        catalog = Catalog()
        for manifest in self.target.manifests:
            if isinstance(manifest.object, CustomResourceDefinition):
                catalog.define(manifest.ref, manifest.object)
        for manifest in self.target.manifests:
            catalog.see(manifest.ref)
        return catalog

    @cached_property
    def _in_use(self) -> set[Ref]:
        """Objects that existing objects need. They must exist, even if no manifest or snapshot shows them."""
        users = [(each.ref, each.object) for each in (self.previous.manifests if self.previous else ())]
        users = [(ref, body) for ref, body in users if self.shipped(ref)]
        for entry in self.store.entries.values() if self.store else ():
            running = isinstance(entry.object, Workload) and entry.object.rolled_out
            if entry.has_body and not entry.deleted:
                users.append((entry.ref, entry.object if running or entry.ref.kind not in WORKLOAD_KINDS else Object()))
        return {need for ref, body in users for need in self.direct_needs(ref, body)}
