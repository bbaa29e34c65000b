import pytest

from models.facts import (
    Applied,
    ConditionChanged,
    Disrupted,
    Notice,
    Refused,
    Seen,
    Skipped,
    VersionReported,
)
from tests.streamer.sources.evidence import (
    SAMPLES,
    at,
    body,
    event,
    indented,
    interval,
    klog,
    lines,
    listing,
    only,
    read,
    stamp,
)

BINDING = 'for clusterrolebinding "dns" (7 of 9)'
DEGRADED = ("Degraded", "True", "NoPods", "it has no pods")


def conditions(facts):
    return [
        (each.type, each.status, each.reason, each.message)
        for each in (f.condition for f in only(ConditionChanged, facts))
    ]


def test_the_cvo_tries_fails_and_succeeds_and_later_passes_add_nothing(save):
    steps = ["Running sync %s", "error running apply %s: no", "Done syncing %s", "Running sync %s", "Done syncing %s"]
    log = "".join(klog(step % BINDING) for step in [*steps, "error running apply %s: no", "Done syncing %s"])
    facts = only(Applied | Refused, read(save(log), year=2024))
    assert [getattr(each, "done", "failed") for each in facts] == [False, "failed", True, "failed", True]
    assert {str(each.ref) for each in facts} == {"ClusterRoleBinding/dns"}


def test_a_new_release_is_applied_afresh(save):
    done = klog(f"Done syncing {BINDING}")
    assert len(only(Applied, read(save(done + klog('Loading updatepayload from "/"') + done)))) == 2


def test_a_failure_as_newer_versions_log_it(save):
    error = r"error running apply for role \"shop/api\" (7 of 9): namespaces \"shop\" not found"
    text = f'"Unhandled Error" err="{error}" logger="UnhandledError"'
    [refusal] = only(Refused, read(save(klog(text, file="task.go"))))
    assert (str(refusal.ref), refusal.verb, refusal.message) == ("Role/shop/api", "sync", 'namespaces "shop" not found')


@pytest.mark.parametrize(
    ("before", "options", "year"),
    [
        ("2021-05-14T10:00:00.000002Z ", {}, 2021),
        ("", {"year": 2019}, 2019),
        (klog("Started syncing (2022-05-14 10:00:00 +0000 UTC)"), {}, 2022),
    ],
)
def test_the_year_comes_from_the_log_or_the_flag(save, before, options, year):
    facts = read(save(before + klog(f"Done syncing {BINDING}")), **options)
    assert (only(Applied, facts)[0].at.year, only(Notice, facts)) == (year, [])


def test_the_year_comes_from_other_evidence(save):
    facts = read(save(SAMPLES["cvo.log"], "cvo"), save(SAMPLES["audit.log"], "audit"))
    assert only(Applied, facts)[0].at.year == 2024


def test_a_guessed_year_is_called_a_guess(save):
    facts = read(save(SAMPLES["cvo.log"]))
    assert f"{only(Applied, facts)[0].at.year} is a guess; --year" in only(Notice, facts)[0].text


def test_a_log_across_new_year(save):
    log = klog(f"Running sync {BINDING}", "1231") + klog(f"Done syncing {BINDING}", "0101")
    assert [each.at.year for each in only(Applied, read(save(log), year=2023))] == [2023, 2024]


LOCATOR = {"type": "ClusterOperator", "keys": {"clusteroperator": "dns"}}
MESSAGE = {
    "reason": "NoPods",
    "humanMessage": "it has no pods",
    "annotations": {"condition": "Degraded", "status": "True"},
}
FLAT = "condition/Degraded reason/NoPods status/True it has no pods"


@pytest.mark.parametrize(
    "item",
    [
        interval(1, "clusteroperator/dns", "condition/Degraded status/True reason/NoPods changed: it has no pods"),
        interval(1, "clusteroperator/dns", FLAT, tempStructuredLocator=LOCATOR, tempStructuredMessage=MESSAGE),
        interval(1, LOCATOR, MESSAGE, source="ClusterOperatorMonitor"),
    ],
)
def test_each_shape_of_interval(save, item):
    assert conditions(read(save({"items": [item]}))) == [DEGRADED]


def test_a_span_ends_unless_the_file_does(save):
    items = [
        interval(1, "clusteroperator/dns", FLAT, to=stamp(9)),
        interval(5, "clusteroperator/etcd", FLAT, to=stamp(60)),
    ]
    found = [(each.ref.name, each.condition.status) for each in only(ConditionChanged, read(save({"items": items})))]
    assert found == [("dns", "True"), ("etcd", "True"), ("dns", "False")]


def test_an_event_among_the_intervals(save):
    item = interval(1, "ns/shop pod/api-1 node/a", "reason/BackOff Back-off restarting (4 times)")
    [seen] = only(Seen, read(save({"items": [item]})))
    assert (seen.object.about.name, seen.object.text, seen.object.times) == ("api-1", "Back-off restarting", 4)


def test_a_whole_job_log_with_its_lines_printed_twice(save):
    log = "INFO[2024-05-14T08:00:00Z] ci-operator version v1\n" + "building\n" * 60_000 + SAMPLES["build-log.txt"] * 2
    facts = read(save(log))
    assert conditions(facts) == [DEGRADED]
    assert [(each.at, each.new) for each in only(VersionReported, facts)] == [(at(1.25), "4.2.0")]


def test_an_event_exporter_among_its_own_log(save):
    bare = {key: value for key, value in event(20, 2).items() if key not in ("kind", "apiVersion")}
    facts = read(save(lines({"level": "info", "message": "started"}, bare, event(1)) + "W0514 watch closed\n"))
    assert [(each.at, each.object.times) for each in only(Seen, facts)] == [(at(1), 1), (at(20), 2)]
    assert not only(Skipped, facts)


def test_events_of_the_newer_api(save):
    newer = body(
        "Event/shop/e",
        0,
        regarding={"kind": "Pod", "name": "api-1"},
        note="hello",
        eventTime=stamp(3.5),
        deprecatedLastTimestamp=None,
    )
    newer["apiVersion"] = "events.k8s.io/v1"
    for text in (lines(newer), indented(listing(newer))):
        [seen] = only(Seen, read(save(text)))
        assert (seen.at, seen.ref.kind, seen.object.text) == (at(3.5), "Event", "hello")


def test_the_monitors_lines_are_found_far_down_a_steps_log(save):
    start = "Setting up\n" * 200 + "+ openshift-tests run-upgrade all\n" + "passed: a test\n" * 30_000
    assert read(save(start + SAMPLES["build-log.txt"]), year=2024) == read(save(SAMPLES["build-log.txt"]), year=2024)


def test_a_job_log_whose_lines_are_quoted_in_a_field(save):
    plain = SAMPLES["build-log.txt"].replace("it has no pods", r'it has no "pods"\nat all')
    quoted = (line.replace('"', r"\"") for line in plain.splitlines())
    wrapped = "".join(f'time="2024-05-14T12:00:00Z" level=info event="{line}" operator=dns\n' for line in quoted)
    assert read(save(wrapped + plain), year=2024) == read(save(wrapped), year=2024) == read(save(plain), year=2024)


STOPPED = "stopped responding to GET requests over new connections"
BACKEND = {"backend-disruption-name": "kube-api-new-connections", "connection": "new"}


@pytest.mark.parametrize(
    ("locator", "message"),
    [
        ({"keys": BACKEND}, {"reason": "DisruptionBegan", "humanMessage": STOPPED}),
        ("ns/default disruption/kube-api connection/new", f"reason/DisruptionBegan request-audit-id/1 {STOPPED}"),
        ("disruption/kube-api connection/new", STOPPED),
    ],
)
def test_the_disruptions_that_ci_measured(save, locator, message):
    others = [{"reason": each, "humanMessage": STOPPED} for each in ("DisruptionEnded", "DisruptionSamplerOutageBegan")]
    items = [interval(1, locator, message, to=stamp(4)), interval(1, locator, message)]
    items += [interval(4, {"keys": BACKEND}, each, to=stamp(9)) for each in others]
    # A job's folder holds the same intervals in several files.
    facts = read(save({name: {"items": items} for name in ("e2e-events.json", "e2e-timelines.json")}))
    assert only(Disrupted | Seen, facts) == [Disrupted(at(1), "kube-api-new-connections", at(4), STOPPED)]


def test_a_disruption_in_a_job_log(save):
    line = (
        f"May 14 10:00:01.000 - 3s E backend-disruption-name/kube-api-new-connections reason/DisruptionBegan {STOPPED}"
    )
    assert only(Disrupted, read(save(line), year=2024)) == [
        Disrupted(at(1), "kube-api-new-connections", at(4), STOPPED)
    ]
