"""One engine for live and replay. It is synchronous, does no I/O and reads no clock: time comes with the facts."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta
from itertools import chain, islice
from typing import Any

from msgspec.structs import replace

from graph.cluster_state import ClusterState
from graph.engine.findings import FindingStore
from graph.engine.rule import CUSTOM_KINDS, Rule
from graph.engine.scheduler import RuleScheduler
from graph.release.cvo_order import ReleaseOrder
from graph.reporting.alerts import alerts
from graph.reporting.resources import not_ready, resources
from graph.reporting.rollouts import with_rollouts, without_hooks
from graph.reporting.whole_graph import whole_graph
from graph.rollout import progress
from graph.rollout.critical_path import critical_path
from graph.rollout.disruptions import disruptions, downtime
from graph.rollout.nodes.pools import with_idle_nodes
from graph.rollout.operators import tracker
from graph.rollout.operators.conditions import EVENT_REASON
from graph.rollout.stages import stages, with_turns, without_false_times
from graph.rollout.time_left import time_left
from graph.rules import rule_classes
from models import facts
from models.facts import DELETED, LISTED, Fact, Seen, SourceType
from models.objects.events import Event
from models.report import Graph, News, Report, RuleNotRun, Span
from models.settings import Settings
from models.state.changes import Change
from models.state.reorder import Reorder
from models.words import listing

# Rules run this long after a change, so that they see the writes that belong together.
_SETTLE = timedelta(seconds=1)
# While lists come in, rules wait for them, but no longer than this.
_LONGEST_SETTLE = timedelta(seconds=30)
_BATCH = 1000
_NEVER = datetime.max.replace(tzinfo=UTC)


class Engine:
    def __init__(
        self, settings: Settings | None = None, release: ReleaseOrder | None = None, baseline: Report | None = None
    ) -> None:
        self._baseline = baseline  # an earlier update, by which to estimate the time left
        self.state = ClusterState(settings or Settings(), release)
        self.store = self.state.store
        self._reorder = Reorder()
        self._findings = FindingStore(self.state)
        self._scheduler = RuleScheduler(self.state, self._findings)
        self._rules = [rule(self.state, self._scheduler) for rule in rule_classes()]
        self._by_kind: dict[str, list[Callable[[Change], None]]] = {}
        self._by_reason: dict[str, list[Rule[Any]]] = {}
        for rule in self._rules:
            for reason in rule.reasons:
                self._by_reason.setdefault(reason, []).append(rule)
        self._complaint_hooks = [
            each.on_complaint for each in self._rules if type(each).on_complaint is not Rule.on_complaint
        ]
        self._delete_hooks = [each.on_delete for each in self._rules if type(each).on_delete is not Rule.on_delete]
        self._rollout_rules = [each for each in self._rules if type(each).on_rollout is not Rule.on_rollout]
        self._began: datetime | None = None
        self._opened: dict[SourceType, datetime] = {}
        self._pending_since = self._settle_at = self._wake_at = _NEVER
        self._news: list[News] = []

    def feed(self, fact: Fact) -> list[News]:
        """Add the next fact. Returns the steps that came of earlier facts, which were held back to be sorted."""
        for settled in self._reorder.push(fact):
            self._apply(settled)
        return self._take_news()

    def feed_all(self, arrived: Iterable[Fact]) -> None:
        """Add many facts and return no steps. This is faster, as a batch keeps each stage in the CPU's caches."""
        self._findings.gives_news = False
        unread = iter(arrived)
        while batch := list(islice(unread, _BATCH)):
            for settled in list(chain.from_iterable(map(self._reorder.push, batch))):
                self._apply(settled)
            self._news.clear()

    def finish(self, now: datetime | None = None) -> list[News]:
        """The evidence ends, at `now` if that is later than its last fact."""
        for fact in self._reorder.drain():
            self._apply(fact)
        if self._began:
            self._advance(max(now or self.state.now, self.state.now))
            self._settle()
            self.state.ending = True
            for rule in self._rules:
                rule.on_end()
            self._news += self._scheduler.evaluate_at_end()
        return self._take_news()

    def report(self) -> Report:
        state = self.state
        findings = self._findings.findings()
        operators = with_turns(
            without_false_times(without_hooks(state, state.operators.summary()), state.update), state.release
        )
        # The logs inside a must-gather do not make it a stream.
        changes_began = None if SourceType.SNAPSHOT in self._opened else self._opened.get(SourceType.CHANGES)
        cluster = progress.cluster(state, self._opened.get(SourceType.STREAM, changes_began), operators, findings)
        coverage = self.store.coverage.summary(self._rules_not_run())
        if state.release and state.update.target and not state.release.is_for(state.update.target):
            notice = f"The release given is {state.release.version}, but the cluster's target is {state.update.target}."
            coverage = replace(coverage, notices=(*coverage.notices, notice))
        node_updates, staged = state.node_updates.summary(), stages(operators, state.release, cluster.mode)
        disrupted = disruptions(state, operators)
        report = Report(
            cluster=cluster,
            pools=with_idle_nodes(self.store, progress.pools(state), node_updates),
            span=Span(self._began, self._began and state.now),
            coverage=coverage,
            operators=operators,
            findings=findings,
            node_updates=node_updates,
            stages=staged,
            resources=resources(state),
            not_ready=not_ready(state, findings, self._findings.concerns),
            critical_path=critical_path(cluster, operators, node_updates, staged, state.now),
            disruptions=disrupted,
            alerts=alerts(state.complaints.firing, cluster),
            downtime=downtime(disrupted, state.now),
        )
        remaining = time_left(report, state.update.earlier, self._baseline)
        return with_rollouts(state, replace(report, cluster=replace(cluster, remaining=remaining)))

    def graph(self) -> Graph:
        return whole_graph(self.state, self._findings.findings())

    def forget(self, before: datetime) -> None:
        """Drop the history from before then, so that a watcher can run for months."""
        self._began = self._began and max(self._began, before)
        self.state.forget(before)
        self._findings.forget(before)
        for rule in self._rules:
            rule.forget(before)

    def _apply(self, fact: Fact) -> None:
        if fact.at >= self._wake_at:
            self._advance(fact.at)
        elif fact.at > self.state.now:
            self.state.now = fact.at
        if type(fact) is not Seen and isinstance(fact, facts.CoverageEvent):
            self._note_coverage(fact)
            return
        self.store.coverage.observations += 1
        if self._settle_at is _NEVER:
            self._schedule_settle()
        if isinstance(fact, Seen):
            self._see(fact)
        else:
            self._apply_without_body(fact)

    def _see(self, fact: Seen) -> None:
        if fact.how is LISTED:
            self._settle_at = min(fact.at + _SETTLE, self._pending_since + _LONGEST_SETTLE)
        if type(fact.object) is not Event:
            self._dispatch(self.store.see(fact))
            return
        if fact.ref not in self.store.events and fact.how is not DELETED:
            self.store.coverage.count_object("Event")
        if fact.how is LISTED and fact.object.reason == EVENT_REASON:
            self.state.operators.note_listed_event(fact.object)
        if event := self.store.events.note(fact, fact.object):
            witnessed = event.first == fact.at and fact.how is not LISTED
            self.state.complaints.note_event(event, witnessed)
            for reason in (event.reason, "*") if event.warning else (event.reason,):
                for rule in self._by_reason.get(reason, ()):
                    rule.on_event(event)

    def _apply_without_body(self, fact: Fact) -> None:
        match fact:
            case facts.Written():
                self._dispatch(self.store.apply_write(fact))
            case facts.ConditionChanged() | facts.VersionReported():
                self._dispatch(self.state.apply_status(fact))
            case facts.LogFound():
                self._dispatch(self.state.apply_log(fact))
            case facts.Alerted():
                self.state.complaints.note_alert(fact)
            case facts.Disrupted():
                self.state.failed_probes.append(fact)
            case facts.Refused() | facts.Applied():
                self.store.coverage.written.add(facts.REQUESTS)
                if isinstance(fact, facts.Refused):
                    self.state.complaints.note_refusal(fact)
                else:
                    self.state.has_cvo_log = True
                for rule in self._rules:
                    rule.on_request(fact)

    def _note_coverage(self, mark: facts.CoverageEvent) -> None:
        self.store.coverage.note(mark)
        if isinstance(mark, facts.Opened):
            self._opened.setdefault(mark.source_type, mark.at)
        if isinstance(mark, facts.Listed | facts.GapClosed | facts.Unwatched):
            if self._settle_at is _NEVER:
                self._schedule_settle()
            self._scheduler.resume_after_gap()
        if isinstance(mark, facts.Listed):
            self._dispatch(self.store.sweep(mark))

    def _dispatch(self, changes: Iterable[Change]) -> None:
        for change in changes:
            kind = change.ref.kind
            self.state.note(change)
            if kind in tracker.KINDS:
                self._news += self.state.operators.note(change)
            if (hooks := self._by_kind.get(kind)) is None:
                names = (kind, "*", CUSTOM_KINDS) if "." in kind else (kind, "*")
                rules = (each for each in self._rules if not each.kinds.isdisjoint(names))
                hooks = self._by_kind[kind] = [each.on_change for each in rules]
            for hook in hooks:
                hook(change)
            if change.deleted:
                for hook in self._delete_hooks:
                    hook(change)
            if self._scheduler.followers.members:  # there are none while nothing is wrong
                self._scheduler.enqueue_followers(change)

    def _schedule_settle(self) -> None:
        self._began = self._began or self.state.now
        self._pending_since = self.state.now
        self._settle_at = self.state.now + _SETTLE
        self._wake_at = min(self._wake_at, self._settle_at)

    def _advance(self, now: datetime) -> None:
        """Each deadline fires at its own time, so that the result does not depend on when ticks came."""
        while (wake_at := min(self._settle_at, self._scheduler.next_deadline or _NEVER)) <= now:
            self.state.now = max(self.state.now, wake_at)
            if wake_at == self._settle_at:
                self._settle()
            self._news += self._scheduler.evaluate_due()
        self.state.now, self._wake_at = max(self.state.now, now), wake_at

    def _settle(self) -> None:
        state = self.state
        self._settle_at = _NEVER
        state.fit_release()
        state.graph.catch_up(state.now)
        self._news += state.operators.catch_up(state.now)
        for release in state.rollouts.catch_up(state.now):
            self._scheduler.review_release(release)
            for rule in self._rollout_rules:
                rule.on_rollout(release)
        for complaint in state.complaints.settle():
            for hook in self._complaint_hooks:
                hook(complaint)
        self._news += self._scheduler.evaluate_queued()
        state.expire()

    def _take_news(self) -> list[News]:
        news, self._news = self._news, []
        return news

    def _rules_not_run(self) -> list[RuleNotRun]:
        lacking = [
            (rule.about.name, rule.lacking()) for rule in sorted(self._rules, key=lambda rule: bool(rule.variant))
        ]
        running = {name for name, kinds in lacking if not kinds}
        idle = {name: kinds for name, kinds in reversed(lacking) if name not in running}
        reasons = {name: self._why_not(kinds) for name, kinds in idle.items()}
        # One form of a rule may run while the cluster refuses a kind that another form needs. Report that too.
        wanted = [(rule.about.name, rule.lacking([group])) for rule in self._rules for group in rule.wants]
        for name, kinds in lacking + wanted:
            if not self.store.coverage.unwatched.keys().isdisjoint(kinds):
                reasons.setdefault(name, f"for some of its forms, {self._why_not(kinds)}")
        return [RuleNotRun(name, reason) for name, reason in sorted(reasons.items())]

    def _why_not(self, kinds: tuple[str, ...]) -> str:
        unwatched = self.store.coverage.unwatched
        why = next((f": {unwatched[kind]}" for kind in kinds if kind in unwatched), "")
        state = " state of any" if any(map(self.store.coverage.has, kinds)) else ""
        return f"the evidence has no{state} {listing(kinds, 6, 'or')}{why}"
