"""The answer to `why`: from a symptom to its root cause, or else to the deepest object that is not ready."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from graph.cluster_state import ClusterState
from graph.explain import explain, in_trouble
from graph.queries.needs.services import is_serving
from graph.queries.pod_trouble.symptom import trouble_of
from graph.queries.writes import as_trigger
from graph.reporting.lookup import find_object
from graph.reporting.resources import resource
from graph.reporting.steps import status_step
from graph.triggers.revisions import last_revision
from models.answer import Answer, Step
from models.kinds import WORKLOAD_KINDS
from models.machines import Phase
from models.objects.pods import Pod
from models.refs import CLUSTER_VERSION, Ref, ref_named
from models.report import Certainty, Finding, Outcome, Report, Severity, Trigger
from models.status import FAILED, NOT_READY
from models.words import listing

_MOST_CHANGES, _MOST_HOLDING = 5, 6

Way = tuple[Ref, ...]  # from the object that was asked about


class WhyQuery:
    def __init__(self, state: ClusterState, report: Report) -> None:
        self._state, self._store, self._report = state, state.store, report
        self._faults = {each.id: each for each in report.findings if each.severity is not Severity.INFO}
        self._operators = {each.object: each for each in report.operators}

    def answer(self, asked: Ref) -> Answer:
        ref = self._resolve(asked)
        ways, entry = list(self._ways(ref)), self._store.present(ref)
        lasting = [each for each in self._faults.values() if each.outcome is not Outcome.HEALED]
        # Healed findings do not explain the current state, so they are tried last.
        found = self._by_finding(ways, lasting)
        if found is None:
            healed = self._by_finding(ways, list(self._faults.values()))
            found = self._by_health(ways, healed) or healed or self._without_cause(ways)
        return replace(found, health=resource(self._state, entry) if entry else None, changes=self._changes(ref))

    def _resolve(self, asked: Ref) -> Ref:
        if asked in self._store.entries:
            return asked
        refs = {*self._store.entries, *(end for edge in self._state.graph.edges() for end in (edge.first, edge.then))}
        names = [*map(str, refs), *(name for each in self._faults.values() for name in each.objects)]
        return ref_named(find_object(asked, names, self._store.catalog))

    def _ways(self, start: Ref) -> Iterator[Way]:
        """The path to each object that `start` depends on, nearest first.

        A waiting operator also depends on the update.
        """
        state, operator = self._state, self._operators.get(str(start))
        yield from (path.objects for path in explain(state, {start: False}, state.now))
        if operator and operator.phase is Phase.WAITING and start.kind == "ClusterOperator":
            held = (path.objects for path in explain(state, {CLUSTER_VERSION: False}, state.now))
            yield from ((start, *way) for way in held if start not in way)

    def _by_finding(self, ways: Sequence[Way], findings: Sequence[Finding]) -> Answer | None:
        asked = str(ways[0][0])
        about: dict[str, list[Finding]] = {}
        for each in findings:
            # The object asked about matches a finding that blames it, or a root cause that names it anywhere. Objects
            # on the path match only as subjects, or as victims of a shared fault.
            is_named = asked == each.cause or (asked in each.objects and not each.caused_by)
            names = [each.subject, *_other_victims(each), *[asked] * is_named]
            for name in dict.fromkeys([*names, *([each.cause] if each.cause and each.victims > 1 else [])]):
                about.setdefault(name, []).append(each)
        hits = [(way, each) for way in ways for each in about.get(str(way[-1]), ())]
        if not hits:
            return None
        way, finding = hits[0]
        chain = self._chain(finding)
        roots = {root.id: root for _, each in hits if (root := self._chain(each)[-1]) is not chain[-1]}
        return Answer(asked, self._steps(way, chain), chain[-1], tuple(roots.values()))

    def _by_health(self, ways: Sequence[Way], healed: Answer | None) -> Answer | None:
        """Trouble that no rule reports, or that is still under its threshold. It may be left from a healed fault."""
        asked = ways[0][0]
        suffers = in_trouble(self._state, asked, self._state.now)

        def weight(way: Way) -> tuple[int, int]:
            entry = self._store.present(way[-1])
            if entry is None:
                # Far from a healthy object, something absent may never have been needed.
                return 2 * (self._store.absent(way[-1]) and len(way) > 1 and (suffers or len(way) == 2)), -len(way)
            if isinstance(entry.object, Pod) and entry.object.ready and trouble_of(entry.object, self._state.now):
                return 2, len(way)  # it is up between two crashes
            if entry.ref.kind == "Service" and len(way) == 1 and is_serving(self._store, entry.ref) is False:
                return 1, 0
            holds_update = way[-2:-1] == (CLUSTER_VERSION,) and str(entry.ref) in self._report.cluster.waiting_on
            return (holds_update or entry.health.status in NOT_READY) + (entry.health.status is FAILED), len(way)

        deepest = max(ways, key=weight)
        if not weight(deepest)[0]:
            return None
        steps = tuple(map(self._step, deepest))
        earlier = (healed.root, *healed.other_roots) if healed and healed.root else ()
        return Answer(str(asked), steps, other_roots=earlier, unseen=self._unseen(ways), trouble=steps[-1])

    def _without_cause(self, ways: Sequence[Way]) -> Answer:
        asked, *reached = (way[-1] for way in ways)
        holding = [each for each in reached if each == CLUSTER_VERSION or str(each) in self._report.cluster.waiting_on]
        there = [ref for ref in reached if self._store.present(ref)]
        rules = "the rules that could run" if self._report.coverage.rules_not_run else "any rule"
        ruled_out = (
            *([f"what it rests on is there, and has no fault: {listing(there, 6)}"] if there else []),
            *([f"no fault concerns it under {rules}"] if there or asked in self._store.entries else []),
        )
        steps = tuple(map(self._step, (asked, *holding[:_MOST_HOLDING])))
        return Answer(str(asked), steps, ruled_out=ruled_out, unseen=self._unseen(ways))

    def _chain(self, finding: Finding) -> list[Finding]:
        chain = [finding]
        while causes := [self._faults[each] for each in chain[-1].caused_by if each in self._faults]:
            chain.append(causes[0])
        return chain

    def _steps(self, way: Way, chain: Sequence[Finding]) -> tuple[Step, ...]:
        steps = [self._step(ref) for ref in way if str(ref) not in (chain[0].subject, chain[0].cause)]
        for symptom, finding in zip([None, *chain], chain, strict=False):
            link = next((each for each in symptom.links if each.finding == finding.id), None) if symptom else None
            between = [name for name in reversed(link.path[1:-1]) if name != finding.cause] if link else []
            steps += [self._step(ref_named(name)) for name in between]
            inferred = Certainty.INFERRED in (finding.certainty, link and link.certainty)
            name, fact = finding.subject, finding.summary
            if symptom is None and str(way[-1]) in _other_victims(finding):
                # It does not depend on the subject. The finding only describes that one for all of them.
                name, fact = str(way[-1]), f"has the same fault as {name}"
            steps.append(Step(name, finding.since, fact, finding.id, inferred))
        root = chain[-1]
        if root.cause and (facts := [each for each in root.evidence if each.object == root.cause]):
            steps.append(Step(root.cause, facts[0].at, "; then ".join(each.fact for each in facts)))
        return tuple(steps)

    def _step(self, ref: Ref) -> Step:
        return status_step(self._state, ref, self._operators.get(str(ref)))

    def _changes(self, ref: Ref) -> tuple[Trigger, ...]:
        entry = self._store.entries.get(ref)
        writes = entry.history.writes[-_MOST_CHANGES:] if entry else ()
        return tuple(as_trigger(ref, each) for each in writes) or tuple(filter(None, [last_revision(self._store, ref)]))

    def _unseen(self, ways: Sequence[Way]) -> tuple[str, ...]:
        coverage, store = self._report.coverage, self._store
        unknown = [way[-1] for way in ways if way[-1] not in store.entries and not store.absent(way[-1])]
        idle = [each.rule for each in coverage.rules_not_run]
        return (
            *([f"whether these exist: {listing(unknown, 6)}"] if unknown else []),
            *([f"what these rules need: {listing(idle, 20)}"] if idle else []),
            *(f"the order of changes in a gap: {gap.reason}" for gap in coverage.gaps[:3]),
            "what happens inside containers, or outside the API",
        )


def _other_victims(finding: Finding) -> list[str]:
    """The objects that have the same fault as the subject: other workloads, or others of its kind."""
    kind = ref_named(finding.subject).kind
    kinds = WORKLOAD_KINDS if kind in WORKLOAD_KINDS else {kind}
    named = finding.objects[1 - finding.victims :] if finding.victims > 1 else ()  # they come last
    return [each for each in named if ref_named(each).kind in kinds and each not in (finding.subject, finding.cause)]
