from tests.support.bodies import cluster_operator, cluster_version, settled_version
from tests.support.story import Story, assert_survives_disguise


def retrying(times=(1800, 3600, 5400), reasons="AAA", version="4.1.0"):
    """It holds the update, and is degraded for ten seconds at each of these times."""
    story = Story(settled_version(), cluster_operator("sky")).at(0).apply(cluster_version())
    busy = cluster_operator("sky", version, progressing="working")
    story.at(10).apply(busy)
    for at, reason in zip(times, reasons, strict=False):
        failing = cluster_operator("sky", version, progressing="working", degraded="the pool is not ready")
        failing["status"]["conditions"][1]["reason"] = reason
        story.at(at).apply(failing).at(at + 10).apply(busy)
    return story


def test_it_is_one_error_with_the_time_really_down_and_the_update_is_stalled():
    report = retrying().report(until=5500)
    [finding] = [each for each in report.findings if each.rule == "operator-unhealthy"]
    assert (finding.severity, finding.outcome, finding.times, finding.seconds_down) == ("error", "waiting", 3, 30)
    assert "about every 30 min" in finding.summary and finding.summary.endswith(": the pool is not ready")
    assert report.cluster.state == "stalled"


def test_it_heals_when_the_operator_finishes_or_the_failure_stops_coming():
    finished = retrying().at(5600).apply(cluster_operator("sky", "4.2.0"))
    for story, until in ((finished, 5700), (retrying(), 9100)):
        assert [each.outcome for each in story.findings(until, "operator-unhealthy")] == ["healed"]


def test_ordinary_blips_are_no_fault():
    for story in (
        retrying((1800, 5400)),
        retrying((100, 400, 700)),
        retrying(reasons="ABC"),
        retrying(version="4.2.0"),
    ):
        assert story.findings(5500, "operator-unhealthy") == []


def test_it_survives_disguise():
    assert_survives_disguise(retrying(), 5500, {"sky": "harbour"})
