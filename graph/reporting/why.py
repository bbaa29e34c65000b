"""Walk from a symptom to its root cause."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from graph.cluster_state import ClusterState
from graph.explain import explain
from graph.queries.pod_trouble import trouble_of, unready_since
from graph.rollout.operators.cluster_operators import bad_conditions, said
from models.answer import Answer, Step
from models.errors import InputError
from models.machines import Phase
from models.objects.pods import Pod
from models.objects.workloads import Workload
from models.refs import CLUSTER_VERSION, Ref
from models.report import Certainty, Finding, Outcome, Report, Severity
from models.words import excerpt, listing


class Inquiry:
    def __init__(self, state: ClusterState, report: Report) -> None:
        self._state, self._store, self._report = state, state.store, report
        self._faults = {each.id: each for each in report.findings if each.severity is not Severity.INFO}
        self._operators = {each.object: each for each in report.operators}
        self._known = {str(ref): ref for edge in state.graph.edges() for ref in (edge.first, edge.then)}
        self._known |= {str(ref): ref for ref in self._store.entries}

    def answer(self, asked: Ref) -> Answer:
        ref = self._resolve(asked)
        paths = list(self._paths(ref))
        lasting = [each for each in self._faults.values() if each.outcome is not Outcome.HEALED]
        # What has healed explains nothing now, so it is looked for only where nothing lasts.
        for findings in (lasting, list(self._faults.values())):
            hits = [(path, each) for path in paths for each in findings if _is_about(each, path)]
            if hits:
                path, finding = hits[0]
                chain = self._chain(finding)
                others = {self._chain(each)[-1].id: None for _, each in hits}
                roots = [self._faults[each] for each in others if each != chain[-1].id]
                return Answer(str(ref), self._steps(path, chain), chain[-1], tuple(roots))
        if not paths[1:] and ref not in self._store.entries:
            return Answer(str(ref), (self._standing(ref),), unseen=self._unseen([ref]))
        reached = [path[-1] for path in paths]
        steps = [self._standing(each) for each in reached[:6] if each == ref or self._is_holding(each)]
        return Answer(str(ref), tuple(steps), ruled_out=self._ruled_out(reached), unseen=self._unseen(reached))

    def _resolve(self, asked: Ref) -> Ref:
        named = {*self._known, *(name for each in self._faults.values() for name in each.objects)}
        if str(asked) in named:
            return asked
        alike = sorted(name for name in named if name.lower().startswith(f"{asked.kind.lower()}/"))
        same = [name for name in alike if name.rpartition("/")[2] == asked.name.lower()]
        same = [name for name in same if not asked.namespace or name.split("/")[1] == asked.namespace.lower()]
        if len(same) == 1:
            kind, *namespace, name = same[0].split("/")
            return Ref(kind, "".join(namespace), name)
        if same:
            raise InputError(f"there are several: {listing(same)}; name one, or give -n")
        close = get_close_matches(str(asked), alike, n=1)
        hint = f"; did you mean {close[0]}?" if close else "" if alike else f", nor any other {asked.kind}"
        raise InputError(f"the evidence has no {asked}{hint}")

    def _paths(self, start: Ref) -> Iterator[tuple[Ref, ...]]:
        """From the symptom to each object that it rests on, nearest first."""
        state, operator = self._state, self._operators.get(str(start))
        yield from (path.objects for path in explain(state, {start: False}, state.now))
        if operator and operator.phase is Phase.WAITING and start.kind == "ClusterOperator":
            held = (path.objects for path in explain(state, {CLUSTER_VERSION: False}, state.now))
            yield from ((start, *path) for path in held if start not in path)

    def _chain(self, finding: Finding) -> list[Finding]:
        chain = [finding]
        while causes := [self._faults[each] for each in chain[-1].caused_by if each in self._faults]:
            chain.append(causes[0])
        return chain

    def _steps(self, path: tuple[Ref, ...], chain: Sequence[Finding]) -> tuple[Step, ...]:
        steps = [self._standing(ref) for ref in path if str(ref) not in (chain[0].subject, chain[0].cause)]
        for symptom, finding in zip([None, *chain], chain, strict=False):
            link = next((each for each in symptom.links if each.finding == finding.id), None) if symptom else None
            between = [name for name in reversed(link.path[1:-1]) if name != finding.cause] if link else []
            steps += [self._standing(self._known[name]) for name in between if name in self._known]
            inferred = Certainty.INFERRED in (finding.certainty, link and link.certainty)
            steps.append(Step(finding.subject, finding.since, finding.summary, finding.id, inferred))
        root = chain[-1]
        if root.cause and (facts := [each for each in root.evidence if each.object == root.cause]):
            steps.append(Step(root.cause, facts[0].at, "; then ".join(each.fact for each in facts)))
        return tuple(steps)

    def _is_holding(self, ref: Ref) -> bool:
        return ref == CLUSTER_VERSION or str(ref) in self._report.cluster.waiting_on

    def _standing(self, ref: Ref) -> Step:
        """What an object says of itself."""
        name, entry, operator = str(ref), self._store.present(ref), self._operators.get(str(ref))
        if entry is None:
            known = self._store.entries.get(ref)
            absent = "was deleted" if known else "does not exist" if self._store.absent(ref) else "was not seen"
            return Step(name, known.deleted if known else None, absent)
        body = entry.object
        if ref == CLUSTER_VERSION:
            told = body.condition("Failing", "True") or body.condition("Progressing")
            return Step(name, told.last_transition_time, excerpt(said(told))) if told else Step(name, None, "is silent")
        if isinstance(body, Pod):
            trouble = trouble_of(body)
            words = trouble.words if trouble else "is ready" if body.ready else f"is {body.status.phase or 'new'}"
            return Step(name, unready_since(body), excerpt(words))
        if bad := bad_conditions(body):
            return Step(name, bad[0].last_transition_time, excerpt(said(bad[0])))
        if operator and (steps := [each for each in operator.transitions if each.machine == "phase"]):
            words = operator.note or f"{operator.phase}: {steps[-1].reason}"
            return Step(name, steps[-1].at, f"is {words}", inferred=steps[-1].inferred)
        if isinstance(body, Workload):
            return Step(name, entry.rolled, f"has {body.ready} of {body.wanted} pods ready, and {body.updated} updated")
        return Step(name, entry.created, "exists")

    def _ruled_out(self, reached: Sequence[Ref]) -> tuple[str, ...]:
        idle = {each.rule for each in self._report.coverage.rules_not_run}
        there = [ref for ref in reached[1:] if self._store.present(ref)]
        return (
            *([f"what it rests on is there, and has no fault: {listing(there, 6)}"] if there else []),
            f"no fault concerns it under {'the rules that could run' if idle else 'any rule'}",
        )

    def _unseen(self, reached: Sequence[Ref]) -> tuple[str, ...]:
        coverage = self._report.coverage
        unknown = [ref for ref in reached if ref not in self._store.entries and not self._store.absent(ref)]
        idle = [each.rule for each in coverage.rules_not_run]
        return (
            *([f"whether these exist: {listing(unknown, 6)}"] if unknown else []),
            *([f"what these rules need: {listing(idle, 20)}"] if idle else []),
            *(f"the order of changes in a gap: {gap.reason}" for gap in coverage.gaps[:3]),
            "what happens inside containers, or outside the API",
        )


def _is_about(finding: Finding, path: tuple[Ref, ...]) -> bool:
    """The object asked about may have any part in a finding. One that is only passed must be its subject."""
    name = str(path[-1])
    return name == finding.subject or (len(path) == 1 and name in finding.objects and finding.caused_by == ())
