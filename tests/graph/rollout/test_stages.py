from datetime import UTC, datetime, timedelta

from graph.rollout.critical_path import critical_path
from graph.rollout.stages import stages, with_turns
from models.machines import Health, Phase
from models.report import Cluster, NodeUpdate, Operator, Stage
from tests.support.manifests import order

RELEASE = order(
    {
        "0000_20_api_operator.yaml": ["ClusterOperator/api"],
        "0000_20_etcd_operator.yaml": ["ClusterOperator/etcd"],
        "0000_70_dns_operator.yaml": ["ClusterOperator/dns"],
        "0000_80_nodes_operator.yaml": ["ClusterOperator/machine-config"],
    }
)
ZERO = datetime(2025, 3, 1, tzinfo=UTC)


def at(minute):
    return None if minute is None else ZERO + timedelta(minutes=minute)


def operator(name, started=None, finished=None, health=Health.HEALTHY, kind="ClusterOperator"):
    return Operator(
        name=name,
        kind=kind,
        object=f"{kind}/{name}",
        version=None,
        phase=Phase.CURRENT if finished else Phase.WAITING if started is None else Phase.DEPLOYING,
        health=health,
        transitions=(),
        started=at(started),
        finished=at(finished),
    )


def names(found):
    return {stage.name: [name.rpartition("/")[2] for name in stage.operators] for stage in found}


def notes(*operators):
    return {each.name: each.note for each in with_turns(operators, RELEASE) if each.note}


def path(operators, nodes=(), completed=None, now=200, release=RELEASE, mode="update"):
    cluster = Cluster(mode=mode, started=ZERO, completed=at(completed))
    updates = [NodeUpdate(f"Node/{name}", name.partition("-")[0], at(since), at(until)) for name, since, until in nodes]
    legs = critical_path(cluster, operators, updates, stages(operators, release), at(now))
    assert sum(leg.share for leg in legs) <= 1.001
    minute = timedelta(minutes=1)
    return [(leg.object.rpartition("/")[2], (leg.since - ZERO) / minute, (leg.until - ZERO) / minute) for leg in legs]


UPDATE = [operator("api", 2, 20), operator("etcd", 2, 9), operator("dns", 21, 30), operator("machine-config", 31, 60)]


def test_a_release_alone_gives_its_run_levels():
    found = stages([], RELEASE)
    assert names(found) == {"level 20": ["api", "etcd"], "level 70": ["dns"], "level 80": ["machine-config"]}
    assert not any(stage.inferred for stage in found)


def test_a_split_level_is_two_stages_and_a_stranger_is_set_apart():
    files = {"0000_70_a_co.yaml": ["ClusterOperator/a"], "0000_70_b.crd.yaml": ["Namespace/b"]}
    split = order(files | {"0000_70_c_co.yaml": ["ClusterOperator/c", "ClusterOperator/absent"]})
    found = stages([operator("c"), operator("a"), operator("x"), operator("olm", kind="Subscription")], split)
    assert names(found) == {"level 70 (1 of 2)": ["a"], "level 70 (2 of 2)": ["c"], "not in the release": ["x"]}


def test_without_a_release_stages_come_from_the_times_and_say_so():
    found = stages([*UPDATE[:2], operator("dns", 21), operator("web", 25, 26), operator("machine-config")], None)
    assert names(found) == {"stage 1": ["api", "etcd"], "stage 2": ["dns", "web"], "not started": ["machine-config"]}
    assert all(stage.inferred for stage in found)


def test_quick_operators_that_were_seen_only_as_they_finished_share_a_stage():
    quick = [operator("a", 22, 22), operator("b", 22.2, 22.2), operator("c", 22.5, 26)]
    found = stages([UPDATE[0], *quick, operator("dns", 31, 35)], None)
    assert names(found) == {"stage 1": ["api"], "stage 2": ["a", "b", "c"], "stage 3": ["dns"]}


def test_an_operator_at_work_holds_its_level_although_another_went_out_of_turn():
    assert notes(operator("api", 2), operator("dns", 3, 4), operator("machine-config"))["machine-config"].endswith(
        "api"
    )


def test_the_time_after_the_last_operator_goes_to_the_one_that_holds_the_update():
    cluster = Cluster(mode="update", started=ZERO, waiting_on=("ClusterOperator/etcd",))
    legs = critical_path(cluster, UPDATE[:2], [], stages(UPDATE[:2], RELEASE), at(100))
    assert (legs[-1].object, legs[-1].share) == ("ClusterOperator/etcd", 0.8)


def test_operators_of_an_assumed_run_level_that_ran_in_turn_each_get_their_time():
    def legs(began):
        pair = [operator("etcd", 0, 4), operator("kube-apiserver", began, 10)]
        level = Stage("level 20", tuple(each.object for each in pair), inferred=True, assumed=True)
        return [each.share for each in critical_path(Cluster(mode="update", started=ZERO), pair, [], [level], at(10))]

    assert (legs(began=4), legs(began=1)) == ([0.4, 0.6], [1])


def test_a_waiting_operator_is_told_who_holds_the_update():
    held = "waiting, not its turn yet: level 20 is held by api"
    found = notes(operator("api", 2), operator("etcd", 2, 9), operator("dns"), operator("machine-config"))
    assert found == {"dns": held, "machine-config": held}


def test_an_updated_operator_holds_the_update_while_it_is_degraded_until_the_update_has_passed_it():
    degraded = operator("api", 2, 20, Health.DEGRADED)
    assert notes(degraded, operator("dns"))["dns"].endswith("held by api")
    assert notes(degraded, operator("dns", 21), operator("machine-config"))["machine-config"].endswith("held by dns")


def test_an_operator_whose_turn_it_is_has_no_note():
    assert notes(operator("api", 2, 20), operator("etcd", 2, 9), operator("dns")) == {}


def test_the_path_takes_the_slowest_of_each_stage_with_or_without_a_release():
    expected = [("version", 0, 2), ("api", 2, 20), ("dns", 20, 30), ("machine-config", 30, 60), ("version", 60, 61)]
    assert path(UPDATE, completed=61) == path(UPDATE, completed=61, release=None) == expected


def test_control_plane_nodes_share_machine_configs_time_and_workers_extend_the_update():
    masters = [("master-0", 35, 43), ("master-1", 43, 51), ("master-2", 52, 60)]
    workers = [("worker-a", 35, 50), ("worker-b", 50, 70), ("worker-c", 55, 62), ("worker-d", 70, 80)]
    unrelated = [("worker-a", 150, 160)]
    assert path(UPDATE, masters + workers + unrelated, completed=60)[3:] == [
        ("machine-config", 30, 35),
        ("master-0", 35, 43),
        ("master-1", 43, 51),
        ("master-2", 51, 60),
        ("worker-b", 60, 70),
        ("worker-d", 70, 80),
    ]


def test_a_stuck_update_spends_its_time_on_the_operator_whose_turn_it_is():
    assert path([*UPDATE[:2], operator("dns"), operator("machine-config")], now=90)[-1] == ("dns", 20, 90)


def test_an_install_has_no_path():
    assert path(UPDATE, completed=60, mode="install") == []
