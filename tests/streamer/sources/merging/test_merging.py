import pytest

from models.errors import InputError
from models.facts import ConditionChanged, Notice, Seen, VersionReported, Written
from tests.streamer.sources.evidence import (
    SAMPLES,
    T0,
    at,
    audited,
    body,
    changes,
    cluster_version,
    indented,
    lines,
    only,
    read,
    stamp,
    watched,
)

SECRET = "Secret/shop/tls"
FIRST = watched(0.5, "ADDED", body(SECRET))
LAST = watched(60.5, "ADDED", body("Secret/shop/last", 60))


@pytest.fixture
def merge(save):
    return lambda *files, **options: read(*(save(data, f"input-{n}") for n, data in enumerate(files)), **options)


def credits(facts):
    return [((each.at - T0).total_seconds(), each.actor) for each in only(Seen, facts) if each.ref.name == "tls"][1:]


@pytest.mark.parametrize("bodies", [False, True])
def test_an_audited_write_lends_its_actor_and_time_and_is_not_doubled(merge, bodies):
    stream = lines(FIRST, watched(10.9, "DELETED", body(SECRET, revision=2)), LAST)
    facts = merge(stream, lines(audited(10.25, "delete", SECRET)), bodies=bodies)
    assert (credits(facts), only(Written, facts)) == ([(10.25, "alice")], [])


def test_quick_updates_are_told_apart_by_the_revision_that_they_replace(merge):
    stream = lines(FIRST, *(watched(10.5, "MODIFIED", body(SECRET, revision=n)) for n in (2, 3)), LAST)
    updates = [(10.1, "idle", "1"), (10.2, "bob", "1"), (10.3, "carol", "2")]
    log = lines(
        *(audited(t, "update", SECRET, user=user, target={"resourceVersion": base}) for t, user, base in updates)
    )
    assert credits(merge(stream, log)) == [(10.2, "bob"), (10.3, "carol")]


def test_a_deletion_is_credited_to_who_asked_for_it(merge):
    going = {"deletionTimestamp": stamp(10)}
    stream = lines(
        FIRST,
        watched(10.5, "MODIFIED", body(SECRET, revision=2, metadata=going)),
        watched(40.5, "DELETED", body(SECRET, revision=3, metadata=going)),
    )
    log = lines(audited(10.4, "delete", SECRET), audited(40.4, "delete", SECRET, user="kubelet"))
    assert credits(merge(stream, log)) == [(10.4, "alice"), (40.4, "alice")]


def test_deleting_a_collection(merge):
    stream = lines(FIRST, watched(10.5, "DELETED", body(SECRET, revision=2)), LAST)
    assert credits(merge(stream, lines(audited(10.7, "deletecollection", "Secret/shop/")))) == [(10.5, "alice")]


def test_a_write_stands_alone_only_where_no_stream_covers_it(merge):
    writes = [(-30, SECRET), (10, SECRET), (11, "ConfigMap/shop/a"), (12, "Secret/bank/a"), (90, SECRET)]
    facts = merge(lines(FIRST, LAST), lines(*(audited(seconds, "patch", name) for seconds, name in writes)))
    assert [each[0] for each in changes(facts, Written)] == [-30, 11, 12, 90]


def test_two_streams_of_one_change_give_it_once_with_the_finer_time(merge):
    def stream(*times):
        return lines(*(watched(t, "MODIFIED", body(SECRET, revision=n)) for n, t in enumerate(times, 1)))

    assert [each[0] for each in changes(merge(stream(0, 10, 10), stream(0.1, 10.2, 10.6)))] == [0.1, 10.2, 10.6]


def test_a_lagging_stream_does_not_bring_back_an_old_state(merge):
    def stream(lag):
        return lines(*(watched(n + lag, "MODIFIED", body(SECRET, revision=n)) for n in (1, 2)))

    assert [each.object.metadata.resource_version for each in only(Seen, merge(stream(0.5), stream(30.5)))] == [
        "1",
        "2",
    ]


def test_intervals_and_the_job_log_tell_each_change_once(merge):
    facts = merge(SAMPLES["e2e-events.json"], SAMPLES["build-log.txt"])
    assert [each.at for each in only(ConditionChanged | VersionReported, facts)] == [at(1.25)] * 2


def test_a_stream_is_the_authority_on_conditions(merge):
    assert not only(ConditionChanged, merge(SAMPLES["watch.jsonl"], SAMPLES["e2e-events.json"]))


def test_every_format_at_once_is_in_order_of_time(merge):
    times = [each.at for each in merge(*SAMPLES.values())]
    assert times == sorted(times)


def namespace(uid):
    return body("Namespace/kube-system", metadata={"uid": uid})


@pytest.mark.parametrize("mark", [cluster_version, namespace])
@pytest.mark.parametrize("first", [indented, lambda each: lines(watched(0, "ADDED", each))])
@pytest.mark.parametrize("second", [indented, lambda each: lines(watched(0, "ADDED", each))])
def test_two_clusters_are_refused_and_one_is_not(merge, mark, first, second):
    with pytest.raises(InputError, match=r"input-\d and .*input-\d are from different clusters"):
        merge(first(mark("a")), second(mark("b")))
    assert not only(Notice, merge(first(mark("a")), second(mark("a"))))


def test_an_input_of_unknown_origin_merges_with_a_notice(merge):
    [notice] = only(Notice, merge(SAMPLES["audit.log"], indented(cluster_version("a"))))
    assert "input-0" in notice.text and "input-1" not in notice.text
