"""The base class of the rules about a missing, late or deleted object.

It decides which victims to evaluate, and when.
"""

from collections.abc import Iterator
from itertools import chain

from graph.complaints import Complaint
from graph.engine.claims import Claim, evidence
from graph.engine.rule import Rule
from graph.queries.messages.mentions import Problem
from graph.queries.needs import NEEDS, POD_NEED_KINDS, Need, needs_of
from graph.queries.workloads import workload_or_self
from models.kinds import WORKLOAD_KINDS
from models.refs import Ref
from models.report import Evidence


class NeedRule(Rule[Ref]):
    """The key is the victim, such as a Deployment. All victims of the same missing object make one finding."""

    follows = WORKLOAD_KINDS | POD_NEED_KINDS | {"Pod"}

    def claim(self, need: Need) -> Claim | None:
        raise NotImplementedError

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        return filter(None, map(self.claim, needs_of(self.state, key)))

    def on_complaint(self, complaint: Complaint) -> None:
        # A repeat adds only to a count, which is read at the next change or at the end.
        known = complaint.repeated and self.is_following(complaint.victim, complaint.about)
        if complaint.problem is Problem.NOT_FOUND and not known:
            self.enqueue(complaint.victim)

    def victims_of(self, ref: Ref) -> Iterator[Ref]:
        named = (
            workload_or_self(self.store, e.then)
            for e in self.graph.out_of(ref)
            if e.until is None and e.relation in NEEDS
        )
        return chain(named, (each.victim for each in self.state.complaints.about(ref, Problem.NOT_FOUND)))

    def words_of(self, need: Need) -> list[Evidence]:
        """The victim's own message about the missing object, as evidence."""
        if said := need.complaint:
            return [evidence(said.first, said.witness, said.message, max(said.count, 1))]
        entry = None if need.of_pods else self.store.present(need.victim)
        return [evidence(entry.health_since, need.victim, entry.health.words)] if entry else []

    def describe_victim(self, need: Need) -> str:
        witness = need.complaint.witness if need.complaint else need.victim
        if witness.kind == "Deployment":  # it repeats the message of its ReplicaSet, which has the Events
            sets = self.store.not_ready_owned_by(witness)
            witness = next((each for each in sets if self.store.events.warnings(each)), witness)
        return self.state.commands.describe(witness if self.store.present(witness) else need.victim)
