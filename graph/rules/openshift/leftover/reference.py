"""A workload kept a volume or a variable that its manifest dropped, and what that names is gone."""

from collections.abc import Iterator

from graph.engine.claims import Claim, Duration, evidence
from graph.engine.rule import Rule
from graph.queries.images import images
from graph.queries.shortages import Shortage
from graph.queries.workloads import edited_by_hand
from graph.rules.openshift.leftover import ABOUT
from models.kinds import WORKLOAD_KINDS
from models.objects.workloads import Workload
from models.references import pod_needs
from models.refs import Ref
from models.release import Manifest
from models.report import Outcome, Severity
from models.state.changes import Change

_SOURCES = frozenset({"Secret", "ConfigMap"})


class LeftoverReference(Rule[tuple[Ref, Ref]]):
    about = ABOUT
    variant = """A volume that a manifest dropped can stay in the live workload too. That does no harm until a later
    release deletes its ConfigMap or Secret. It takes `--release` to tell this from a deletion that was itself the
    mistake; without it, the finding is `removed-prerequisite`."""
    needs = (tuple(sorted(WORKLOAD_KINDS)),)
    kinds = WORKLOAD_KINDS | _SOURCES

    def on_shortage(self, shortage: Shortage) -> None:
        if self.state.release and shortage.need.kind in _SOURCES:
            self.enqueue((shortage.workload, shortage.need))

    def on_change(self, change: Change) -> None:
        if self.state.release:
            edges = self.graph.out_of(change.ref) if change.ref.kind in _SOURCES else self.graph.into(change.ref)
            for need, workload, *_ in (edge.reference for edge in edges):
                if need.kind in _SOURCES and workload.kind in WORKLOAD_KINDS:
                    self.enqueue((workload, need))

    def evaluate(self, key: tuple[Ref, Ref]) -> Iterator[Claim]:
        ref, need = key
        workload, edge = self.store.get(ref, Workload), self.graph.edge(need, ref)
        if workload is None or edge is None or edge.until or self.store.present(need) or edited_by_hand(workload):
            return
        entry, shortage = self.store.entries.get(need), self.state.shortages.of(need).get(ref)
        deleted = entry.deleted if entry else None
        since = deleted or (shortage.first if shortage else None)
        manifest = self._manifest_without(ref, workload, need)
        if since is None or manifest is None or not (deleted or self._is_retired(need)):
            return
        self.state.explained.add((need, since))
        harmful = shortage is not None and shortage.harmful
        what = "volume" if edge.relation == "volume" else "variable"

        def summary(duration: Duration) -> str:
            harm = "its pods could not start" if duration.over else "its pods cannot start"
            return (
                f"{ref} {'kept' if duration.over else 'keeps'} a leftover {what} that its manifest no longer has, and "
                f"{need} {duration.was} gone for {duration.lasted}; {harm if harmful else 'a new pod would not start'}."
            )

        facts = [
            evidence(None, ref, f"{manifest.file} does not name {need}"),
            evidence(deleted, need, "deleted" if deleted else "the release deletes it"),
        ]
        facts += [evidence(shortage.first, shortage.witness, shortage.message)] if shortage else []
        yield Claim(
            subject=ref,
            cause=need,
            since=since,
            severity=Severity.ERROR if harmful else Severity.WARNING,
            outcome=Outcome.WILL_NOT_HEAL,
            summary=summary,
            evidence=facts,
            check=[self.state.commands.get(ref, "-o", "jsonpath={.spec.template.spec}")],
            remedy=f"Remove the {what} that names {need.name} from {ref}.",
            harms=[need],
        )

    def _manifest_without(self, ref: Ref, workload: Workload, need: Ref) -> Manifest | None:
        """The workload's manifest, if it has been applied and does not ask for the need."""
        release = self.state.release
        manifest = release.manifest(ref) if release else None
        if not (release and manifest and isinstance(manifest.object, Workload)):
            return None
        applied = workload.release == release.version or images(workload) == images(manifest.object)
        return (
            manifest if applied and need not in pod_needs(manifest.object.spec.template.spec, ref.namespace) else None
        )

    def _is_retired(self, need: Ref) -> bool:
        """Otherwise it may never have existed, and the reference be someone's addition."""
        manifest = self.state.release.manifest(need) if self.state.release else None
        return manifest is not None and manifest.tombstone
