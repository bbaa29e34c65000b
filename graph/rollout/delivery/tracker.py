"""Routes each change to the release that it concerns, and brings those releases up to date when changes settle."""

from collections.abc import Iterator
from datetime import datetime

from graph.dependencies import Dependencies
from graph.queries.workloads import workload_or_self
from graph.rollout.delivery.argo import conclude_argo, follow_argo_members, read_argo, resource_ref
from graph.rollout.delivery.edges import waits
from graph.rollout.delivery.flux import read_flux
from graph.rollout.delivery.helm import read_helm
from graph.rollout.delivery.index import Membership
from graph.rollout.delivery.members import applied_until, follow_marked_members, pod_status
from graph.rollout.delivery.state import SLACK, Release, Tool
from models.delivery.marks import HELM, RECORD_KINDS, helm_record, is_hook, releases_named, runs_once
from models.kinds import WORKLOAD_KINDS
from models.kinds.delivery import DELIVERY_KINDS
from models.objects.delivery import Application, FluxObject, HelmRelease
from models.references import Reference
from models.refs import Ref
from models.relations import Relation
from models.state.changes import Change
from models.state.store import ObjectStore
from models.status import FAILED


class Rollouts:
    def __init__(self, store: ObjectStore, graph: Dependencies) -> None:
        self._store, self._graph = store, graph
        self.releases: dict[Ref, Release] = {}
        self._marks = Membership()  # an object, and the releases that its marks name
        self._listed = Membership()  # an Application, and the objects that it lists
        self._driven = Membership()  # a HelmRelease, and its Helm release: where it deploys, and where it is stored
        self._hooks: dict[Ref, None] = {}
        self._unmarked_hooks: dict[Ref, None] = {}
        self._outdated: dict[Ref, None] = {}
        self._failing_pods: dict[Ref, None] = {}

    def releases_of(self, ref: Ref) -> list[Release]:
        """Those that an object belongs to."""
        named = self._marks.keys_of(ref)
        drivers = (driver for each in named for driver in self._driven.members_of(each))
        refs = dict.fromkeys([*self._listed.members_of(ref), *drivers, *named])
        return [self.releases[each] for each in refs if each in self.releases]

    def objects_of(self, release: Release) -> list[Ref]:
        """All that belong to a release, whether or not its latest revision changed them."""
        names = (release.ref, *self._driven.keys_of(release.ref)[:1])
        marked = (ref for name in names for ref in self._marks.members_of(name))
        return list(dict.fromkeys([*self._listed.keys_of(release.ref), *marked]))

    def workloads_of(self, release: Release) -> list[Ref]:
        workloads = (ref for ref in self.objects_of(release) if ref.kind in WORKLOAD_KINDS)
        return [ref for ref in workloads if ref not in self._hooks and self._store.present(ref)]

    def hooks(self) -> list[Ref]:
        """Those whose release is known."""
        return [ref for ref in self._hooks if any(each.runs_hooks for each in self.releases_of(ref))]

    def driver_of(self, release: Release) -> Release | None:
        """The Flux HelmRelease that runs a Helm release."""
        is_uninstalled = release.latest and release.latest.removed
        drivers = (each for each in self._driven.members_of(release.ref) if is_uninstalled or self._store.present(each))
        return next(map(self.releases.get, drivers), None)

    def note(self, change: Change) -> None:
        ref, metadata = change.ref, change.object.metadata
        if ref.kind == "Pod" and (self.releases or not change.witnessed):  # pods may be listed before Secrets
            health = self._store.entries[ref].health
            if health.status is FAILED or health.reason == "Unschedulable":
                self._failing_pods[ref] = None
        if metadata.owner_references and ref.kind in ("Pod", "ReplicaSet", "EndpointSlice"):
            return
        if (ref.kind in DELIVERY_KINDS or ref.kind in RECORD_KINDS) and self._store.entries[ref].has_body:
            self._read_record(change)
        self._note_marks(change)

    def catch_up(self, now: datetime) -> list[Release]:
        """Gives the releases that may have changed."""
        self._place_hooks()
        pods = {pod: workload_or_self(self._store, pod) for pod in self._failing_pods if pod in self._store.entries}
        pods_by_release = [(pod, owner, each) for pod, owner in pods.items() for each in self.releases_of(owner)]
        self._outdated |= {release.ref: None for _, _, release in pods_by_release}
        self._outdated |= {driver: None for ref in self._outdated for driver in self._driven.members_of(ref)}
        changed = [self.releases[ref] for ref in self._outdated if ref in self.releases]
        self._outdated, self._failing_pods = {}, {}
        for release in changed:
            self._follow_members(release, now)
            self._graph.declare((Rollouts, release.ref), self._waits(release), now, known=now <= release.first_seen)
        for pod, owner, release in pods_by_release:
            self._note_pod(release, owner, pod)
        return changed

    def drop(self, ref: Ref) -> None:
        self._marks.set_keys(ref, ())
        self._hooks.pop(ref, None)
        self._unmarked_hooks.pop(ref, None)

    def forget(self, before: datetime) -> None:
        for ref, release in list(self.releases.items()):
            release.forget(before)
            if not release.revisions and not self._store.present(ref):
                del self.releases[ref]
                self._listed.set_keys(ref, ())
                self._driven.set_keys(ref, ())

    def _read_record(self, change: Change) -> None:
        ref, body = change.ref, change.object
        if isinstance(body, Application):
            read_argo(self._release(ref, "argocd", change.at), change, body)
            listed = () if change.deleted or not body.spec.destination.is_local else body.status.resources
            results = body.status.operation_state.sync_result.resources if listed else ()
            # It stops listing a hook that is deleted, but the hook may still be why the sync fails.
            hooks = (each for each in self._listed.keys_of(ref) if each in self._hooks)
            self._listed.set_keys(ref, tuple(dict.fromkeys([*map(resource_ref, (*listed, *results)), *hooks])))
        elif isinstance(body, FluxObject):
            read_flux(self._release(ref, "flux", change.at), change, body)
            if isinstance(body, HelmRelease):
                homes = (body.spec.target_namespace or ref.namespace, body.spec.storage_namespace or ref.namespace)
                names = (Ref(HELM, each, body.release_name) for each in homes)
                self._driven.set_keys(ref, tuple(dict.fromkeys(names)))
        elif record := helm_record(ref, body.metadata):
            read_helm(self._release(record.release, "helm", change.at), change, record)

    def _release(self, ref: Ref, tool: Tool, at: datetime) -> Release:
        self._outdated[ref] = None
        return self.releases.get(ref) or self.releases.setdefault(ref, Release(ref, tool, at))

    def _note_marks(self, change: Change) -> None:
        ref, metadata = change.ref, change.object.metadata
        hook, named = is_hook(metadata), tuple(releases_named(ref, metadata))
        # Controllers copy labels to what they make, such as a StatefulSet's claims.
        if named and not (hook or metadata.annotations.helm_release):
            is_applied = ref.kind in WORKLOAD_KINDS and not metadata.owner_references
            named = tuple(each for each in named if is_applied or (each.kind != HELM and not metadata.owner_references))
        if hook and change.before is None:
            self._unmarked_hooks[ref] = None
            self._hooks |= {ref: None} if runs_once(ref, metadata) else {}
        for each in (*self._marks.keys_of(ref), *named, *self._listed.members_of(ref)):
            self._outdated[each] = None
        # A hook that has been deleted still tells why its revision failed.
        if change.before is None or not (hook and (ref in self._hooks or not change.deleted)):
            self._marks.set_keys(ref, () if change.deleted else named)

    def _place_hooks(self) -> None:
        """A hook without the chart's usual labels belongs to the revision that ran in its namespace at the time."""
        hooks, self._unmarked_hooks = [each for each in self._unmarked_hooks if not self.releases_of(each)], {}
        namespaces = {each.namespace for each in hooks}
        nearby = (
            [each for ref, each in self.releases.items() if ref.kind == HELM and ref.namespace in namespaces]
            if hooks
            else []
        )
        for hook in hooks:
            born = self._store.entries[hook].created
            running = [
                each.ref for each in nearby if born and each.ref.namespace == hook.namespace and _ran_at(each, born)
            ]
            alike = [each for each in running if each.name in hook.name]
            if alike or len(running) == 1:
                release = max(alike or running, key=lambda each: len(each.name))
                self._marks.set_keys(hook, (release,))
                self._outdated[release] = None

    def _follow_members(self, release: Release, now: datetime) -> None:
        application, objects = self._store.get(release.ref, Application), self.objects_of(release)
        for revision in [each for each in release.revisions if not each.final]:
            if release.tool != "argocd":
                follow_marked_members(self._store, release, revision, objects)
            elif application:
                follow_argo_members(self._store, revision, application, now)
                conclude_argo(release, revision, application, now)
            revision.final = revision is not release.latest

    def _waits(self, release: Release) -> Iterator[Reference]:
        if (latest := release.latest) and not latest.removed and not self.driver_of(release):
            yield from waits(self._store, self._graph, latest, self.objects_of(release))
            for stored in self._driven.keys_of(release.ref):
                if (helm := self.releases.get(stored)) and helm.latest:
                    yield Reference(helm.latest.record, latest.record, Relation.AWAITED_BY)

    def _note_pod(self, release: Release, owner: Ref, pod: Ref) -> None:
        entry = self._store.entries[pod]
        for revision in reversed(release.revisions):
            member = revision.members.get(owner)
            if member and member.since and member.since - SLACK <= (entry.created or entry.seen):
                member.pod_status = pod_status(entry) if member.state != "succeeded" else member.pod_status
                return


def _ran_at(release: Release, at: datetime) -> bool:
    for revision in reversed(release.revisions):
        if revision.since <= at + SLACK:
            until = applied_until(revision)
            return until is None or at < until
    return False
