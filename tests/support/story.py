"""Tests as stories: `story.at(0).apply(deployment(...))`, then `story.findings(until=60)`. Times are seconds."""

import json
import random
from copy import copy, deepcopy
from datetime import UTC, datetime, timedelta
from itertools import count
from typing import NamedTuple

from models.facts import ChangeType, GapClosed, GapOpened, Listed, Opened, SourceType, Tick
from models.kinds import KINDS, kind_label
from models.refs import Ref
from models.report import Severity
from streamer.engine import Engine
from streamer.sources.decode import fact_of
from streamer.sources.observation import Observation

START = datetime(2025, 3, 4, 10, 0, tzinfo=UTC)
LISTED_AT = -10
LONG_AGO = -86400
_EVENT_TYPES = {
    ChangeType.LISTED: "ADDED",
    ChangeType.CREATED: "ADDED",
    ChangeType.CHANGED: "MODIFIED",
    ChangeType.DELETED: "DELETED",
}


def moment(seconds):
    return START + timedelta(seconds=seconds)


def stamp(seconds):
    """A time as an object holds it, in whole seconds."""
    return f"{moment(seconds):%Y-%m-%dT%H:%M:%SZ}"


def seconds(at):
    return None if at is None else round((at - START).total_seconds(), 3)


def ref_of(body):
    metadata = body["metadata"]
    return Ref(kind_label(body["apiVersion"], body["kind"]), metadata.get("namespace", ""), metadata["name"])


def merged(body, changes):
    """A JSON merge patch: None removes a key, and a list replaces a list."""
    if not (isinstance(body, dict) and isinstance(changes, dict)):
        return deepcopy(changes)
    return {
        key: merged(body.get(key), changes[key]) if key in changes else deepcopy(body[key])
        for key in body | changes
        if changes.get(key, True) is not None
    }


class Step(NamedTuple):
    at: float
    how: ChangeType
    body: dict


class Story:
    """Stands in for an API server: it sets UIDs, revisions, generations, and the times of creations and conditions."""

    def __init__(self, *given):
        self.steps = []
        self.extra = []  # facts that are not objects, such as a Refused
        self.unseen = frozenset()
        self.objects = {}
        self._now = LISTED_AT
        self._revisions = count(100)
        self.given(*given)

    def given(self, *bodies, created=LONG_AGO):
        """Objects that were there before the watch began."""
        for body in bodies:
            self.steps.append(Step(LISTED_AT, ChangeType.LISTED, self._stored(body, created)))
        return self

    def at(self, now):
        self._now = now
        return self

    def apply(self, *bodies):
        """Create these, or replace them."""
        for body in bodies:
            how = ChangeType.CHANGED if str(ref_of(body)) in self.objects else ChangeType.CREATED
            self.steps.append(Step(self._now, how, self._stored(body, self._now)))
        return self

    def patch(self, name, **changes):
        return self.apply(merged(self.objects[name], changes))

    def delete(self, *names):
        for name in names:
            body = merged(self.objects.pop(name), {"metadata": {"resourceVersion": str(next(self._revisions))}})
            self.steps.append(Step(self._now, ChangeType.DELETED, body))
        return self

    def event(self, about, reason, message, type="Warning"):
        kind, *namespace, name = about.split("/")
        group = KINDS[kind].group if kind in KINDS else ""
        involved = {"apiVersion": f"{group}/v1".lstrip("/"), "kind": kind.partition(".")[0], "name": name}
        return self.apply(
            {
                "apiVersion": "v1",
                "kind": "Event",
                "metadata": {"name": f"{name}.{len(self.steps):x}", "namespace": "".join(namespace) or "default"},
                "involvedObject": involved | {"namespace": "".join(namespace)},
                "reason": reason,
                "message": message,
                "type": type,
                "count": 1,
                "firstTimestamp": stamp(self._now),
                "lastTimestamp": stamp(self._now),
            }
        )

    def add_facts(self, *facts):
        self.extra += facts
        return self

    def gap(self, since, until=None, kind=""):
        self.add_facts(GapOpened(moment(since), kind, moment(since), "the test cut it"))
        return self if until is None else self.add_facts(GapClosed(moment(until), kind))

    def without(self, *kinds):
        """The same story, told by a watcher that may not see these kinds."""
        story = self._retold([step for step in self.steps if ref_of(step.body).kind not in kinds])
        story.unseen = self.unseen | set(kinds)
        return story

    def renamed(self, names):
        text = json.dumps([step.body for step in self.steps])
        for old, new in names.items():
            text = text.replace(old, new)
        return self._retold([step._replace(body=body) for step, body in zip(self.steps, json.loads(text), strict=True)])

    def jumbled(self, seed):
        """Unrelated objects come and go, and each kind's watch lags by a time of its own."""
        chance = random.Random(seed)
        last = max(step.at for step in self.steps)
        noise = Story()
        for number, at in enumerate(sorted(chance.uniform(0, max(last, 1)) for _ in range(12))):
            kind = chance.choice(sorted({"ConfigMap", "ServiceAccount", "Secret"} - self.unseen) or ["Service"])
            metadata = {"name": f"bystander-{number % 5}", "namespace": "elsewhere"}
            noise.at(at).apply({"apiVersion": "v1", "kind": kind, "metadata": metadata})
            if "Event" not in self.unseen:
                noise.event("Pod/elsewhere/bystander", "Unhealthy", "Readiness probe failed: EOF")
        steps = deepcopy(sorted(self.steps + noise.steps, key=lambda step: step.at))
        lags = {kind: chance.uniform(0, 0.4) for kind in sorted({step.body["kind"] for step in steps})}
        for revision, step in enumerate(steps, 100):
            step.body["metadata"]["resourceVersion"] = str(revision)
        late = [
            step._replace(at=step.at + lags[step.body["kind"]] * (step.how is not ChangeType.LISTED)) for step in steps
        ]
        return self._retold(late)

    def snapshot(self, at):
        """What a must-gather taken at that moment would hold."""
        state = {ref_of(step.body): step for step in self._ordered() if step.at <= at}
        story = self._retold(
            [Step(at, ChangeType.LISTED, step.body) for step in state.values() if step.how != ChangeType.DELETED]
        )
        story.extra = []
        return story

    def facts(self):
        steps = self._ordered()
        listed = [step for step in steps if step.how is ChangeType.LISTED]
        began = moment(listed[0].at if listed else LISTED_AT)
        source_type = SourceType.STREAM if began == moment(LISTED_AT) else SourceType.SNAPSHOT
        facts = [Opened(began, "story", "story", source_type, announces_kinds=True), *map(_fact, listed)]
        facts += [Listed(began, kind) for kind in KINDS if kind not in self.unseen]
        facts += [_fact(step) for step in steps if step.how is not ChangeType.LISTED]
        return sorted(facts + self.extra, key=lambda fact: fact.at)

    def engine(self, until=None, **engine_arguments):
        engine = Engine(**engine_arguments)
        for fact in self.facts():
            if until is None or fact.at <= moment(until):
                engine.feed(fact)
        engine.finish(None if until is None else moment(until))
        return engine

    def findings_after_forgetting(self, at, until, rule):
        """As in a watch with `--retain`: at that moment, the engine drops all but the last minute of its history."""
        engine, facts = Engine(), self.facts()
        engine.feed_all([*(each for each in facts if each.at < moment(at)), Tick(moment(at - 30)), Tick(moment(at))])
        engine.forget(moment(at - 60))
        engine.feed_all(each for each in facts if moment(at) <= each.at <= moment(until))
        engine.finish(moment(until))
        return [each for each in engine.report().findings if each.rule == rule]

    def report(self, until=None, **engine_arguments):
        return self.engine(until, **engine_arguments).report()

    def findings(self, until=None, rule=None, **engine_arguments):
        """The warnings and the errors, root causes first."""
        findings = self.report(until, **engine_arguments).findings
        return [each for each in findings if each.severity is not Severity.INFO and rule in (None, each.rule)]

    def write(self, path):
        """Save it as a watch stream, for a test of a command."""
        lines = (
            {"observedAt": moment(step.at).isoformat(), "type": _EVENT_TYPES[step.how], "object": step.body}
            for step in self._ordered()
        )
        path.write_text("".join(json.dumps(line) + "\n" for line in lines))
        return str(path)

    def _ordered(self):
        return sorted(self.steps, key=lambda step: step.at)

    def _retold(self, steps):
        story = copy(self)
        story.steps, story.objects, story.extra = steps, dict(self.objects), list(self.extra)
        return story

    def _stored(self, body, now):
        body, name, revision = deepcopy(body), str(ref_of(body)), next(self._revisions)
        before = self.objects.get(name, {})
        metadata, old = body["metadata"], before.get("metadata", {})
        metadata["uid"] = old.get("uid", f"uid-{revision}")
        metadata["resourceVersion"] = str(revision)
        metadata.setdefault("creationTimestamp", old.get("creationTimestamp", stamp(now)))
        if "spec" in body:
            metadata["generation"] = old.get("generation", 0) + (body["spec"] != before.get("spec"))
        status = body.get("status", {})
        if status.get("observedGeneration") == "current":
            status["observedGeneration"] = metadata["generation"]
        since = {
            (e["type"], e["status"]): e["lastTransitionTime"] for e in before.get("status", {}).get("conditions", ())
        }
        for each in status.get("conditions", ()):
            each.setdefault("lastTransitionTime", since.get((each["type"], each["status"]), stamp(now)))
        self.objects[name] = body
        return body


def _fact(step):
    return fact_of(Observation(moment(step.at), step.how, json.dumps(step.body).encode()))


def verdict(findings, names=None):
    """What must not depend on names or on arrival: each finding's rule, grades, objects and causes."""

    def renamed(text):
        for old, new in (names or {}).items():
            text = text.replace(old, new)
        return text

    rules = {each.id: each.rule for each in findings}
    return sorted(
        (
            each.rule,
            each.severity,
            each.outcome,
            each.certainty,
            sorted(map(renamed, each.objects)),
            sorted(rules[cause] for cause in each.caused_by),
        )
        for each in findings
    )


def assert_survives_disguise(story, until, names, seeds=range(3), **engine_arguments):
    """The story has findings, and they hold under other names, unrelated noise and re-ordered arrival."""
    expected = verdict(story.findings(until, **engine_arguments), names)
    assert expected
    for seed in seeds:
        assert verdict(story.renamed(names).jumbled(seed).findings(until, **engine_arguments)) == expected
