"""The order in which the cluster-version operator (CVO) applies a release during an update."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby

from graph.release.apply_order import ApplyOrder, Lane, Step
from graph.release.cvo_filters import Selection, loaded, selection_for
from models.objects.openshift import ClusterOperator, ClusterVersion
from models.objects.workloads import Deployment
from models.refs import Ref
from models.release import Manifest, Release

_LEVEL_AND_COMPONENT = re.compile(r"0000_([0-9]+)_([a-zA-Z0-9]+(?:-[a-zA-Z0-9]+)*)_")
_LEVEL = re.compile(r"0000_([0-9]+)")
_WAITS_FOR_ROLLOUTS = re.compile(r"4\.[0-5]\.")


class ReleaseOrder(ApplyOrder):
    """Run levels in series, the components of a level in parallel, a component's files in series."""

    applier = "the cluster-version operator"

    def __init__(self, release: Release, selection: Selection | None = None) -> None:
        self.release, self.version = release, release.version
        self.selection = selection or Selection()
        super().__init__(_steps(loaded(release, self.selection), self.selection))

    @property
    def manifests_read(self) -> Iterable[Manifest]:
        return self.release.manifests

    def is_for(self, target: str) -> bool:
        """Whether this release is the update's target. A release that states no version is assumed to be."""
        return self.version in ("", target)

    def for_cluster(self, cluster_version: ClusterVersion | None, operators: Collection[Ref] = ()) -> "ReleaseOrder":
        """The order on one cluster. Its ClusterOperators, if given, tell which feature set it runs."""
        if cluster_version is None:
            return self
        selection = selection_for(self.release, cluster_version, operators)
        return self if selection == self.selection else ReleaseOrder(self.release, selection)

    def level(self, ref: Ref) -> str | None:
        manifest = self.manifest(ref)
        match = _LEVEL.match(manifest.file) if manifest else None
        return match[1] if match else None

    @cached_property
    def operators(self) -> tuple[Ref, ...]:
        """The ClusterOperators that the update waits for, in order."""
        return tuple(each.ref for each in self.manifests if each.ref.kind == "ClusterOperator" and not each.tombstone)

    def gate_between(self, workload: Ref, needed: Ref) -> Ref | None:
        """The workload's ClusterOperator, or up to OpenShift 4.5 the workload itself. Later CVOs wait for none."""
        awaited = workload.kind in ("Job", "Deployment", "DaemonSet") and _WAITS_FOR_ROLLOUTS.match(self.version)
        gate = workload if awaited else self.operator_of(workload)
        return gate if gate and self.before(gate, needed) else None

    def halts_before(self, refused: Ref, needed: Ref) -> bool:
        return self.before(refused, needed)

    def how_to_reorder(self, needed: Ref, user: Manifest) -> str:
        return f"Put the {needed.bare_kind} ahead of {user.file} in the same component, or at a lower run level."

    def operator_of(self, workload: Ref) -> Ref | None:
        """The first ClusterOperator that cannot reach the new version unless this workload runs."""
        return self._operator_of.get(workload)

    @cached_property
    def _operator_of(self) -> dict[Ref, Ref]:
        deployments: dict[str, dict[Ref, Deployment]] = {}
        for manifest in self.manifests:
            if isinstance(manifest.object, Deployment) and not manifest.tombstone:
                deployments.setdefault(self.component(manifest.ref), {})[manifest.ref] = manifest.object
        found: dict[Ref, Ref] = {}
        for manifest in self.manifests:
            if isinstance(manifest.object, ClusterOperator) and not manifest.tombstone:
                own = deployments.get(self.component(manifest.ref), {})
                # Among several Deployments, an operator is one that is told which version to report.
                running = [ref for ref, each in own.items() if each.release] or list(own)
                related = manifest.object.status.related_objects
                running += [Ref("Deployment", it.namespace, it.name) for it in related if it.resource == "deployments"]
                for ref in running:
                    if not self.before(manifest.ref, ref):
                        found.setdefault(ref, manifest.ref)
        return found


def _steps(manifests: Sequence[Manifest], selection: Selection) -> Iterator[Step]:
    """Only consecutive files share a step. So a Job, or a file with an irregular name, splits its run level."""
    for level, run in groupby(manifests, _parallel_level):
        if level is None:
            for file, documents in groupby(run, lambda manifest: manifest.file):
                if applied := tuple(each for each in documents if not selection.skips(each)):
                    match = _LEVEL.match(file)
                    yield Step(f"level {match[1]}" if match else "no level", (Lane(_component(applied[0]), applied),))
            continue
        lanes = [
            Lane(component, applied)
            for component, documents in groupby(run, _component)
            if (applied := tuple(each for each in documents if not selection.skips(each)))
        ]
        if lanes:
            yield Step(f"level {level}", tuple(lanes))


def _parallel_level(manifest: Manifest) -> str | None:
    """None for a barrier, beside which nothing runs."""
    match = _LEVEL_AND_COMPONENT.match(manifest.file)
    return match[1] if match and manifest.ref.kind != "Job" else None


def _component(manifest: Manifest) -> str:
    match = _LEVEL_AND_COMPONENT.match(manifest.file)
    return match[2] if match else ""
