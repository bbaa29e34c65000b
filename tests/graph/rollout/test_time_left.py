import json

from tests.support.bodies import cluster_operator, cluster_version, settled_version, thing
from tests.support.rollouts import NEVER, update
from tests.support.story import Story, stamp

USUAL = [{"etcd": 800}, {"kube-scheduler": 300}, {"console": 300}, {"dns": 500}, {"machine-config": 1500}]


def scaled(factor):
    return update([{name: took * factor for name, took in stage.items()} for stage in USUAL])


def truth(story, now):
    return max(step.at for step in story.steps) - now


def test_the_range_holds_the_truth_and_follows_the_updates_own_pace():
    for factor in (0.4, 1, 1.8):
        story, now = scaled(factor), 1500 * factor
        remaining = story.report(until=now).cluster.remaining
        assert remaining.least <= truth(story, now) <= remaining.most < 2.5 * remaining.least
        assert "this update's pace" in remaining.basis


def test_this_clusters_earlier_updates_set_the_scale_but_not_one_that_stalled_for_a_day():
    version = cluster_version()
    version["status"]["history"][1:1] = [
        {"version": "4.1.0", "state": "Completed", "startedTime": stamp(at), "completionTime": stamp(at + took)}
        for at, took in ((-20_000, 10_000), (-200_000, 90_000), (-300_000, 9_000))
    ]
    remaining = Story(version, cluster_operator("etcd"), cluster_operator("dns")).report(until=1).cluster.remaining
    assert remaining.basis == "2 earlier updates of this cluster"
    assert 7_000 < remaining.least < 9_000 < 10_000 < remaining.most < 13_000


def test_a_stalled_or_complete_update_has_no_estimate():
    stalled = update(USUAL, late={"console": NEVER}).report(until=4000).cluster
    assert (stalled.state, stalled.remaining) == ("stalled", None)
    assert scaled(1).report().cluster.remaining is None


def test_a_large_pool_sets_the_time_by_its_max_unavailable_unless_it_is_paused():
    def remaining(**spec):
        pool = thing("MachineConfigPool/worker", spec=spec, status={"machineCount": 60, "updatedMachineCount": 0})
        story = Story(settled_version(), cluster_operator("dns"), cluster_operator("machine-config"), pool)
        return story.at(0).apply(cluster_version()).report(until=5).cluster.remaining

    one, ten, paused = remaining(), remaining(maxUnavailable=10), remaining(paused=True)
    assert one.least > 60 * 300 > ten.most > paused.most
    assert "60 nodes of pool worker, 10 at a time" in ten.basis


def test_a_baseline_serves_operators_that_are_not_openshifts_own(rolltrace, tmp_path):
    story = update([{"sky": 200}, {"sea": 400}])
    path = story.write(tmp_path / "run.jsonl")

    def remaining(*flags):
        return json.loads(rolltrace("replay", path, "--at", stamp(300), "-o", "json", *flags).out)["cluster"][
            "remaining"
        ]

    assert remaining() is None
    estimate = remaining("--baseline", path)
    assert estimate["least"] <= truth(story, 300) <= estimate["most"]


def test_a_baseline_that_never_completed_is_refused(rolltrace, tmp_path):
    path = update([{"sky": 200}], late={"sky": NEVER}).write(tmp_path / "run.jsonl")
    run = rolltrace("replay", path, "--baseline", path)
    assert run.status == 2
    assert "--baseline needs an OpenShift update that completed" in run.err
