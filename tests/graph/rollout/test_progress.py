import pytest

from models.facts import ConditionChanged, Opened, SourceType, VersionReported
from models.objects.meta import Condition
from models.refs import CLUSTER_VERSION, Ref
from streamer.engine import Engine
from streamer.views.shared.progress import progress
from streamer.views.shared.verdict import headline
from tests.support.bodies import cluster_operator, cluster_version, condition, settled_version
from tests.support.story import LONG_AGO, Story, moment, seconds, stamp

NAMES = ("config-operator", "etcd", "console", "dns", "machine-config")


def saying(words, target="4.2.0", **fields):
    version = cluster_version(target, **fields)
    version["status"]["conditions"][1]["message"] = f"Working towards {target}: {words}"
    return version


def cluster():
    return Story(settled_version(), *map(cluster_operator, NAMES))


def test_the_percentage_is_the_highest_that_the_cvo_gave_in_this_update():
    story = cluster().at(0).apply(saying("40 of 100 done (40% complete)"))
    story.at(50).apply(saying("2 of 100 done (2% complete)"))
    story.at(100).apply(saying("1 of 100 done (1% complete)", "4.3.0", started=100))
    assert [story.report(until).cluster.percent for until in (60, 110)] == [40, 1]


def test_a_snapshot_of_a_retry_counts_the_operators_instead():
    story = cluster().at(0).apply(saying("2 of 100 done (2% complete)"))
    story.at(50).apply(*(cluster_operator(name, "4.2.0") for name in NAMES[:4]))
    assert story.snapshot(60).report().cluster.percent == 80


def test_an_operator_that_holds_the_update_is_not_done_though_it_has_the_version():
    story = cluster().at(0).apply(cluster_version(failing="Cluster operator dns is degraded"))
    story.at(5).apply(*(cluster_operator(name, "4.2.0", degraded="no pods" * (name == "dns")) for name in NAMES))
    assert "4 of 5 operators done" in progress(story.report(until=60))


def test_a_list_of_changes_counts_the_operators_that_it_has_not_shown():
    engine = Engine()
    towards = Condition(type="Progressing", status="True", message="Working towards 4.2.0: 9 of 90 done (10% complete)")
    engine.feed_all(
        [
            Opened(moment(0), "job", "CI intervals", SourceType.CHANGES),
            ConditionChanged(moment(0), CLUSTER_VERSION, towards),
            VersionReported(moment(9), Ref("ClusterOperator", "", "etcd"), "operator", "4.1.0", "4.2.0"),
        ]
    )
    engine.finish()
    assert progress(engine.report())[:2] == ["10%", "1 of at least 14 operators done"]


@pytest.mark.parametrize(
    ("source", "target", "update_type"),
    [
        ("4.9.0", "4.10.0", "upgrade"),
        ("4.10.2", "4.10.1", "rollback"),
        ("4.10.0-rc.2", "4.10.0", "upgrade"),
        ("4.10.0-rc.1", "4.10.0-ec.3", "rollback"),
        ("4.10.0-0.nightly-2025-03-02-101010", "4.10.0-0.nightly-2025-02-27-235959", "rollback"),
        ("4.10.0-rc.1", "4.10.0-0.nightly-2025-02-27-235959", "upgrade"),
    ],
)
def test_a_rollback_is_called_one(source, target, update_type):
    report = Story(cluster_version(target, source)).report(until=5)
    assert report.cluster.update_type == update_type
    assert ("rollback" in headline(report)) == (update_type == "rollback")


def test_in_a_move_to_multi_arch_the_awaited_run_level_tells_whose_turn_it_is():
    story = cluster()
    for at, awaited in ((0, "etcd"), (100, "dns"), (200, "etcd")):  # the last is a retry from the top
        version = cluster_version("4.1.0", waiting_on=awaited)
        version["status"]["conditions"].append(condition("ReleaseAccepted", True, 'loaded architecture="Multi"'))
        story.at(at).apply(version)

    def phases(report):
        return [phase for name in NAMES for each in report.operators if each.name == name for phase in [each.phase]]

    assert headline(story.report(until=50)) == "The move of 4.1.0 to multi-arch is in progress"
    assert phases(story.report(until=50)) == ["current", "updating", "waiting", "waiting", "waiting"]
    assert phases(story.snapshot(150).report()) == ["current", "current", "current", "updating", "waiting"]
    assert phases(story.report(until=250))[:3] == ["current"] * 3


def test_a_blocked_update_is_not_headlined_with_the_install():
    version = settled_version()
    version["spec"]["desiredUpdate"] = {"version": "4.2.0"}
    version["status"]["conditions"].append(condition("ReleaseAccepted", False, "it is unsigned", "PreconditionChecks"))
    report = Story(version).snapshot(60).report()
    assert headline(report) == "The update from 4.1.0 to 4.2.0 is blocked"


def test_a_snapshot_takes_the_known_run_levels_and_drops_the_times_of_the_reboots():
    story = cluster().at(0).apply(cluster_version())
    for at, name in enumerate(NAMES[:4], 1):
        story.at(at * 100).apply(cluster_operator(name, progressing="busy"))
        story.at(at * 100 + 50).apply(cluster_operator(name, "4.2.0"))
    story.at(500).apply(cluster_operator("machine-config", progressing="rebooting"))
    story.at(600).apply(cluster_operator("etcd", "4.2.0", progressing="a node is away"))
    report = story.at(700).apply(cluster_operator("etcd", "4.2.0")).snapshot(800).report()
    assert [(each.name, each.assumed) for each in report.stages] == [(f"level {n}", True) for n in (10, 20, 50, 70, 80)]
    assert [seconds(each.finished) for each in report.operators] == [150, None, 350, 450, None]


def test_a_snapshot_of_an_install_assumes_no_run_levels():
    report = Story(cluster_version(source=None)).at(10).apply(*map(cluster_operator, NAMES)).snapshot(60).report()
    assert report.cluster.mode == "install"
    assert report.stages
    assert not any(each.assumed for each in report.stages)


def test_a_snapshot_shows_the_condition_changes_that_events_tell_of_and_a_rollout_of_the_same_version():
    story, prefix = cluster(), "Status for clusteroperator/etcd changed: "
    for at, change in ((100, 'Available changed from True to False ("no \\"quorum\\"")'), (160, "")):
        story.at(at).apply(cluster_operator("etcd", down=change))
        story.event("Deployment/openshift-etcd/etcd-operator", "OperatorStatusChanged", prefix + change, "Normal")
    report = story.at(300).apply(cluster_operator("etcd", progressing="revision 9")).snapshot(400).report()
    [etcd] = [each for each in report.operators if each.name == "etcd"]
    assert (etcd.phase, etcd.message, report.cluster.state) == ("updating", "revision 9", "complete")
    assert seconds(etcd.finished) < 0
    [down] = report.disruptions
    assert (seconds(down.since), seconds(down.until), down.reason) == (100, 160, 'Available=False: no "quorum"')


def test_an_install_without_a_cluster_version_gets_an_installs_grace_until_every_operator_is_up():
    story = Story().at(0).apply(*(cluster_operator(name, down="starting") for name in NAMES))
    story.at(900).apply(*map(cluster_operator, NAMES)).at(2000).apply(cluster_operator("dns", down="no pods"))
    assert story.findings(until=800) == []
    assert [each.subject for each in story.findings(until=2400)] == ["ClusterOperator/dns"]


def test_old_operators_without_a_cluster_version_get_no_grace():
    born = {"creationTimestamp": stamp(LONG_AGO)}
    bodies = [cluster_operator(name, down="gone") for name in NAMES]
    story = Story().at(0).apply(*(body | {"metadata": body["metadata"] | born} for body in bodies))
    assert len(Story(*map(cluster_operator, NAMES)).at(0).apply(*bodies).findings(until=400)) == len(NAMES)
    assert len(story.snapshot(400).findings()) == len(NAMES)
