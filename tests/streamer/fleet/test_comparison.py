import json

from msgspec.structs import replace

from models.report import Stage
from streamer.fleet.comparison import OrderChange, compare
from tests.support.rollouts import NEVER, update


def compared(a, b):
    return compare("a", a.report(), "b", b.report())


def test_a_run_does_not_differ_from_itself():
    same = compared(update(late={"dns": 30}), update(late={"dns": 30}))
    assert (same.new_findings, same.gone_findings, same.order_changes) == ((), (), ())
    assert len(same.common_findings) == 1
    assert {each.difference for each in same.operators} == {0}


def test_the_largest_difference_comes_first():
    changes = compared(update([{"a": 100, "b": 100, "c": 500}]), update([{"a": 130, "b": 400, "c": 400}])).operators
    assert [(each.operator, each.difference) for each in changes] == [("b", 300), ("c", -100), ("a", 30)]


def test_a_rollout_that_was_cut_off_is_never_called_faster():
    [early] = compare("a", update([{"etcd": 300}]).report(), "b", update([{"etcd": 900}]).report(until=100)).operators
    [late] = compare("a", update([{"etcd": 300}]).report(), "b", update([{"etcd": 900}]).report(until=500)).operators
    assert (early.difference, late.difference, late.b.length.finished) == (None, 190, False)


def test_a_pair_that_swapped_turns_changed_order():
    swapped = compared(update([{"etcd": 60}, {"dns": 20}]), update([{"dns": 20}, {"etcd": 60}]))
    assert swapped.order_changes == (OrderChange("etcd", "dns", 65, 25),)


def test_a_pair_that_runs_side_by_side_has_no_order_to_change():
    assert compared(update([{"etcd": 60, "dns": 20}]), update([{"dns": 90, "etcd": 10}])).order_changes == ()


def test_a_pair_of_one_stage_has_no_order_even_if_it_did_not_overlap():
    a, b = update([{"etcd": 60}, {"dns": 20}]).report(), update([{"dns": 20}, {"etcd": 60}]).report()
    stages = (Stage("level 50", ("ClusterOperator/dns", "ClusterOperator/etcd"), inferred=False),)
    assert compare("a", replace(a, stages=stages), "b", replace(b, stages=stages)).order_changes == ()


def test_a_warning_that_became_an_error_is_new():
    worse = compared(update(late={"dns": 30}), update(late={"dns": 400}))
    assert ([each.severity for each in worse.new_findings], worse.gone_findings) == (["error"], ())


def test_a_finding_that_the_other_evidence_could_not_show_is_said_to_be_so():
    blind = update().without("Deployment", "DaemonSet", "StatefulSet", "Job", "ReplicaSet", "Pod", "Event")
    [notice] = compared(blind, update(late={"dns": 30})).notices
    assert notice.startswith("A may have had late-prerequisite too")


def test_the_command_leads_with_the_answer_and_gates_on_what_is_new(rolltrace, tmp_path):
    good, bad = update().write(tmp_path / "good"), update(late={"ingress": NEVER}).write(tmp_path / "bad")
    run = rolltrace("compare", good, bad, "--fail-on", "error")
    first = " ".join(run.out.split("\n\n")[0].split())
    assert first.startswith("B has 1 new fault (late-prerequisite)")
    assert first.endswith("ingress did not finish in B (A: 1 min; B: at least 17 min 40 s).")
    assert "ServiceAccount/openshift-ingress/runner" in run.out.split("New in B")[1]
    assert [run.status, *(rolltrace("compare", bad, it, "--fail-on", "error").status for it in (good, bad))] == [
        1,
        0,
        0,
    ]
    assert json.loads(rolltrace("compare", good, bad, "-o", "json").out)["operators"][0]["difference"] == 1000
