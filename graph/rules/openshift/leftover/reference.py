"""A workload kept a volume or a variable that its manifest dropped, and what that names is gone."""

from graph.cluster_state import ClusterState
from graph.engine.claims import Claim, Duration, evidence
from graph.engine.need_rule import NeedRule
from graph.queries.needs import Need, manifest_without
from graph.queries.workloads import edited_by_hand, images
from graph.rules.openshift.leftover import ABOUT
from models.kinds import WORKLOAD_KINDS
from models.objects.workloads import Workload
from models.relations import Relation
from models.release import Manifest
from models.report import Outcome, Severity
from models.state.changes import Change

_SOURCES = frozenset({"Secret", "ConfigMap"})


def leftover_manifest(state: ClusterState, need: Need) -> Manifest | None:
    """The workload's manifest, if that has been applied and shows the reference to a missing object to be left over."""
    release, workload = state.release, state.store.get(need.victim, Workload)
    if not (release and workload and need.is_named and need.ref.kind in _SOURCES) or state.store.present(need.ref):
        return None
    manifest, own = manifest_without(state, need), release.manifest(need.ref)
    if not (manifest and isinstance(manifest.object, Workload)) or edited_by_hand(workload):
        return None
    applied = workload.release == release.version or images(workload) == images(manifest.object)
    # Otherwise it may never have existed, and the reference be someone's addition.
    deleted = need.ref in state.store.entries or (own and own.tombstone)
    return manifest if applied and deleted else None


class LeftoverReference(NeedRule):
    about = ABOUT
    variant = """A volume can also stay in a workload after its manifest has dropped it. That does no harm until a later
    release deletes the volume's ConfigMap or Secret. Without `--release`, rolltrace cannot tell this from a deletion by
    mistake, and reports `removed-prerequisite`."""
    needs = (tuple(sorted(WORKLOAD_KINDS)),)
    kinds = _SOURCES

    def on_change(self, change: Change) -> None:
        for victim in self.victims_of(change.ref) if self.state.release and change.deleted else ():
            self.enqueue(victim)

    def claim(self, need: Need) -> Claim | None:
        victim, ref, edge, complaint = need
        manifest, entry = leftover_manifest(self.state, need), self.store.entries.get(ref)
        deleted = entry.deleted if entry else None
        since = deleted or (complaint.first if complaint else None)
        if self.state.release and since and need.is_named and not self.store.present(ref):
            self.follow(victim, ref)  # the manifest may not have been applied yet
        if not (manifest and edge and since):
            return None
        harmful = complaint is not None and complaint.harmful
        what = "volume" if edge.relation is Relation.VOLUME else "variable"

        def summary(duration: Duration) -> str:
            harm = "its pods could not start" if duration.over else "its pods cannot start"
            return (
                f"{victim} {'kept' if duration.over else 'keeps'} a leftover {what} that its manifest no longer has, "
                f"and {ref} {duration.was} gone for {duration.lasted}; "
                f"{harm if harmful else 'a new pod would not start'}."
            )

        return Claim(
            subject=victim,
            cause=ref,
            since=since,
            severity=Severity.ERROR if harmful else Severity.WARNING,
            outcome=Outcome.WILL_NOT_HEAL,
            summary=summary,
            evidence=[
                evidence(None, victim, f"{manifest.file} does not name {ref}"),
                evidence(deleted, ref, "deleted" if deleted else "the release deletes it"),
                *self.words_of(need),
            ],
            check=[self.state.commands.describe(victim)],
            remedy=f"Remove the {what} that names {ref.name} from {victim}.",
            harms=[ref],
        )
