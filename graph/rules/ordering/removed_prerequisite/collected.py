"""An owner was replaced, and garbage collection deleted what its successor had not taken over."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta

from graph.engine.claims import Claim, Duration, evidence, race
from graph.engine.rule import Rule
from graph.queries.needs import last_deletion, went_with_namespace
from graph.rules.ordering.removed_prerequisite import ABOUT
from graph.rules.ordering.removed_prerequisite.reference import HARM
from models.kinds import DATA_KINDS
from models.objects.workloads import Workload
from models.refs import Ref
from models.relations import Relation
from models.report import Certainty, Outcome, Severity
from models.state.changes import Change, Entry
from models.state.history import Write
from models.state.ownership import owners
from models.status import PROGRESSING

# What serves or holds data. The loss of a Secret or a ConfigMap shows in what needs it.
_MISSED = ("Deployment", "StatefulSet", "DaemonSet", "Service", "PersistentVolumeClaim", "CustomResourceDefinition")
_COLLECTING = timedelta(minutes=5)  # between an owner's deletion and its dependents'
_SWAP = timedelta(seconds=30)  # a successor may be applied just after the old owner is deleted
_SAME_CHANGE = timedelta(hours=1)
_REVISION = re.compile(r"[-.](?:[a-z]{0,3}\d[\d.]*|[0-9a-z]*\d[0-9a-z]{4,})$")


class CollectedDependent(Rule[Ref]):
    about = ABOUT
    variant = """Garbage collection deletes an object when its last owner is deleted. Sometimes the owner was only
    replaced: an old revision was pruned, or a resource was deleted and applied again. A workload, Service,
    PersistentVolumeClaim or CRD that the new owner had not adopted is then lost. This is not reported if the new owner
    has its own object of that kind. An object that the new version drops on purpose looks the same, so the finding is
    inferred. If the owner was gone for over 30 s, that is an uninstall and a new install: only lost data, or an object
    that the new install does not make, is reported."""
    needs = (_MISSED,)
    kinds = frozenset(_MISSED)
    thresholds = (HARM,)

    def on_change(self, change: Change) -> None:
        if change.turned and self.store.entries[change.ref].last_deleted:
            self.enqueue(change.ref)

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        entry = self.store.entries.get(key)
        deletion = last_deletion(entry)
        owner = self._collected_with(key, deletion) if deletion and deletion.witnessed else None
        if not (entry and deletion and owner) or went_with_namespace(self.store, key, deletion.at):
            return
        back = None if entry.deleted else entry.created
        long = self.lasted(deletion.at, HARM, back)
        successor = self._successor(owner, deletion.at) if long or back else None
        if back is None and (successor or not self._is_too_late_for_a_successor(deletion.at)):
            self.follow(successor or owner.ref)
        if successor and (back or not self._has_replacement(successor, owner.ref, key)):
            long = long and self._is_overdue(owner, back)
            severity = Severity.ERROR if key.kind in DATA_KINDS else Severity.WARNING if long else Severity.INFO
            yield self._claim(key, deletion, owner, successor, back, severity)
        elif long and not back and successor != owner.ref:
            self.withdraw()  # what looked like its successor has objects of its own, or has gone too

    def _is_too_late_for_a_successor(self, lost: datetime) -> bool:
        return self.lasted(lost, _SWAP) and self.lasted(lost, _COLLECTING)

    def _is_overdue(self, owner: Entry, back: datetime | None) -> bool:
        """After an uninstall and a new install, the time counts from the install, and for longer while that goes on."""
        if owner.deleted or not (owner.last_deleted and owner.created) or owner.created - owner.last_deleted <= _SWAP:
            return True
        installing = owner.history.had_trouble(owner.created, (PROGRESSING,))
        return self.lasted(owner.created, _COLLECTING if installing else HARM, back)

    def _collected_with(self, ref: Ref, deletion: Write) -> Entry | None:
        """Its owner, if that went at the same time. OLM and Kubernetes' own controllers hand over by themselves."""
        if isinstance(deletion.after, Workload) and not deletion.after.wanted:
            return None
        for each in owners(ref, deletion.after):
            entry = self.store.entries.get(self.store.catalog.ref(*each))
            if entry and ("." in each.kind or each.kind in ("ConfigMap", "Secret")):
                went = entry.last_deleted or entry.object.metadata.deletion_timestamp
                if went and abs(deletion.at - went) <= _COLLECTING:
                    return entry
        return None

    def _successor(self, owner: Entry, lost: datetime) -> Ref | None:
        """What replaced the owner: an object of the same name, one that adopted its dependents, or a new revision."""
        ref, store = owner.ref, self.store
        if owner.last_deleted and not owner.deleted:
            return ref if owner.created and owner.created - lost <= _COLLECTING else None
        once_owned = (edge.then for edge in self.graph.out_of(ref) if edge.relation is Relation.OWNS)
        heirs = (heir for each in once_owned for heir in self.graph.before(each, Relation.OWNS))
        if heir := next((it for it in heirs if it.kind == ref.kind and it != ref and store.present(it)), None):
            return heir
        stem = _REVISION.sub("", ref.name)
        for each in store.of_kind(ref.kind, ref.namespace) if stem != ref.name else ():
            new = (
                each.created
                and owner.created
                and max(owner.created, lost - _SAME_CHANGE) < each.created <= lost + _SWAP
            )
            if new and _REVISION.sub("", each.ref.name) == stem and not self.graph.after(each.ref, Relation.OWNS):
                return each.ref
        return None

    def _has_replacement(self, successor: Ref, owner: Ref, lost: Ref) -> bool:
        """The successor has an object of that kind which the old owner never had."""
        own = (each for each in self.graph.after(successor, Relation.OWNS) if each.kind == lost.kind)
        return any(
            self.store.entries[each].last_deleted is None if successor == owner else not self.graph.edge(owner, each)
            for each in own
        )

    def _claim(
        self, ref: Ref, deletion: Write, owner: Entry, successor: Ref, back: datetime | None, severity: Severity
    ) -> Claim:
        went, again = owner.last_deleted or deletion.at, successor == owner.ref
        how = "was deleted and applied again" if again else f"was deleted before {successor} had taken it over"

        def summary(duration: Duration) -> str:
            gone = f"it {duration.was} gone for {duration.lasted}"
            return f"{ref} was garbage-collected when its owner {owner.ref} {how}; {gone}."

        data = " Its data went with it: restore that from a backup or a retained volume." * (ref.kind in DATA_KINDS)
        now = "" if back else f"If {ref} is still wanted, have {successor} make it again."
        return Claim(
            subject=owner.ref,
            victim=ref,
            shared_cause=owner.ref,
            since=deletion.at,
            until=back,
            severity=severity,
            outcome=Outcome.WILL_NOT_HEAL,
            certainty=Certainty.INFERRED,
            summary=summary,
            evidence=[
                evidence(self.store.entries[successor].created, successor, "created"),
                evidence(went, owner.ref, "deleted" + (f" by {owner.deleted_by}" if owner.deleted_by else "")),
                evidence(deletion.at, ref, f"deleted, while its ownerReferences named {owner.ref.name}"),
                *([evidence(back, ref, "created again")] if back else []),
            ],
            also=[ref, successor],
            check=[self.state.commands.get(ref), self.state.commands.describe(successor)],
            remedy=f"{now}{data} Next time, move the ownerReferences first, or delete the old owner with "
            "--cascade=orphan.".strip(),
            race=race(successor, owner.ref, None, went),
            harms=[ref],
        )
