from tests.support.bodies import csv
from tests.support.field_bodies import definition, grades, install_plan
from tests.support.story import Story, assert_survives_disguise, seconds

OLD, NEW = "weaver.v1.0.0", "weaver.v2.0.0"


def plan(step, phase="Installing"):
    return install_plan("mill/plan-2", NEW, phase, steps={"looms.mill.example.com": step})


def upgrade(updated_at, done_at=50):
    story = Story(csv(f"mill/{OLD}"), definition("Loom", "mill.example.com"))
    story.at(0).apply(plan("Unknown")).at(2).apply(csv(f"mill/{NEW}", OLD, "Installing"))
    story.at(10).apply(csv(f"mill/{NEW}", OLD)).delete(f"ClusterServiceVersion/mill/{OLD}")
    if updated_at:
        story.at(updated_at).apply(definition("Loom", "mill.example.com", ("v1", "v2")))
    return story.at(done_at).apply(plan("Present", "Complete"))


def test_a_csv_that_succeeds_on_the_old_definition():
    [finding] = upgrade(updated_at=40).findings(until=100)
    assert grades(finding) == ("stale-prerequisite", "warning", "healed", "observed")
    assert finding.cause == "CustomResourceDefinition/looms.mill.example.com"
    assert (seconds(finding.since), seconds(finding.until)) == (10, 40)


def test_a_plan_whose_status_only_lags_is_no_fault():
    assert upgrade(updated_at=1, done_at=500).findings(until=200) == []


def test_it_is_inferred_while_the_step_is_pending_and_withdrawn_if_that_changes_nothing():
    story = upgrade(updated_at=None, done_at=200)
    assert [each.certainty for each in story.findings(until=100)] == ["inferred"]
    assert story.findings(until=300) == []


def test_it_stops_without_the_plan():
    assert upgrade(updated_at=40).without("InstallPlan").findings(until=100) == []


def test_it_survives_disguise():
    assert_survives_disguise(upgrade(updated_at=40), 100, {"weaver": "potter", "mill": "kiln"})


def test_it_ends_with_the_first_update_of_the_definition():
    story = upgrade(updated_at=40).at(60).apply(definition("Loom", "mill.example.com", ("v2",)))
    assert [seconds(each.until) for each in story.findings(until=100)] == [40]
