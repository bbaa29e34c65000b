import csv
import io
import random

import pytest
from msgspec.structs import replace

from streamer.fleet.digest import Failure, Length, digest_of
from streamer.fleet.signature import signature
from streamer.fleet.summary import VersionRate, summarise, version_order
from streamer.views.fleet.sheet import as_csv
from streamer.views.fleet.summary import as_text
from tests.support.rollouts import update


def digest(name, to="4.2.0", late=0):
    return digest_of(name, update([{"dns": 40}], to, {"dns": late}).report())


def timed(*lengths):
    sample = digest("")
    return [
        replace(sample, run=replace(sample.run, input=f"run-{number}"), rollouts={"dns": length})
        for number, length in enumerate(lengths)
    ]


@pytest.mark.parametrize(
    ("name", "general"),
    [
        ("Pod/shop/api-864b495f5-lsb5z", "Pod/shop/api-*"),
        ("Pod/shop/db-2", "Pod/shop/db-*"),
        ("ReplicaSet/shop/api-864b495f5", "ReplicaSet/shop/api-*"),
        ("Job/shop/prune-28411200", "Job/shop/prune-*"),
        ("Secret/shop/api-token-xh4cr", "Secret/shop/api-token-*"),
        ("ClusterServiceVersion/shop/db.v1.2.3", "ClusterServiceVersion/shop/db.*"),
        ("Node/ip-10-0-1-2.internal", "Node/*"),
        ("Secret/shop/api-https", "Secret/shop/api-https"),
        ("Deployment/shop/api-2", "Deployment/shop/api-2"),
    ],
)
def test_a_signature_drops_only_what_differs_between_clusters(name, general):
    [finding] = update([{"dns": 40}], late={"dns": 30}).findings()
    assert signature(replace(finding, subject=name)).subject == general


def test_versions_sort_by_their_numbers():
    ordered = ["4.9.12", "4.10.0-ec.2", "4.10.0-rc.9", "4.10.0-rc.10", "4.10.0", "4.10.1", None]
    assert sorted(random.Random(1).sample(ordered, len(ordered)), key=version_order) == ordered


def test_a_fault_has_a_rate_and_a_first_version_in_any_order_of_arrival():
    runs = [digest("a", "4.9.0"), digest("b", "4.9.0"), digest("c", "4.10.0", 30), digest("d", "4.10.0")]
    runs += [digest("e", "4.11.0", 400)]
    [group] = (fleet := summarise(runs)).findings
    assert (group.runs, group.of, group.rate, group.severity, group.clean_before) == (2, 5, 0.4, "error", 2)
    assert group.versions == (VersionRate("4.10.0", 1, 2), VersionRate("4.11.0", 1, 1))
    assert summarise(random.Random(1).sample(runs, 5)) == fleet


def test_a_fault_came_with_a_version_only_if_chance_does_not_explain_it():
    clean, faulty = digest("", "4.9.0"), digest("", "4.10.0", 30)

    def said(*runs):
        return as_text(summarise(replace(it, run=replace(it.run, input=str(n))) for n, it in enumerate(runs)))

    assert "since 4.10.0 (not in 4 runs of lower versions)" in said(*[clean] * 4, *[faulty] * 3)  # 1 chance in 35
    assert "since" not in said(*[clean] * 6, faulty)  # 1 in 7


def test_a_fault_is_dated_by_its_own_start():
    report = update([{"dns": 40}], late={"dns": 30}).report()
    [group] = summarise([digest_of("a", report)]).findings
    assert group.first_seen == report.findings[0].since > report.cluster.started


def test_an_operator_that_never_finished_comes_first():
    run = replace(digest("a"), rollouts={"slow": Length(900, True), "stuck": Length(60, False)})
    assert [each.operator for each in summarise([run]).operators] == ["stuck", "slow"]


def test_a_run_that_could_not_show_a_fault_does_not_lower_its_rate():
    blind = replace(digest("blind"), rules_not_run=("late-prerequisite",))
    [group] = summarise([digest("bad", late=30), digest("good"), blind]).findings
    assert (group.runs, group.of) == (1, 2)


def test_percentiles_leave_out_what_did_not_finish():
    [dns] = summarise(timed(*(Length(each, True) for each in range(1, 101)), Length(3, False))).operators
    assert (dns.runs, dns.unfinished, dns.p50, dns.p90, dns.p99, dns.max) == (100, 1, 50, 90, 99, 100)


def test_an_outlier_is_far_beyond_the_usual_spread_finished_or_not():
    usual = [Length(each, True) for each in (95, 100, 100, 105, 110, 170)]
    outliers = summarise(timed(*usual, Length(400, True), Length(900, False))).outliers
    assert [(each.input, each.median) for each in outliers] == [("run-7", 105), ("run-6", 105)]
    assert summarise(timed(*usual[:3], Length(900, True))).outliers == ()


def test_names_stay_text_in_a_sheet_and_on_a_terminal():
    fleet = summarise([digest('=HYPERLINK("x");@a', late=30), Failure("\t-2+3", "bad\x1b[2J\nline")])
    rows = {row["row"]: row for row in csv.DictReader(io.StringIO(as_csv(fleet)))}
    assert (rows["run"]["input"], rows["failed"]["input"]) == ('\'=HYPERLINK("x");@a', "' -2+3")
    assert (rows["finding"]["rate"], rows["operator"]["p50"]) == ("1.0", "70.0")
    assert "\x1b" not in as_text(fleet) + as_csv(fleet)
