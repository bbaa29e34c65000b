import pytest

from tests.support.bodies import condition, csv, thing
from tests.support.field_bodies import definition, grades, install_plan, subscription
from tests.support.story import Story, assert_survives_disguise, merged, seconds

RULE = "stuck-subscription"
OLD, NEW = "weaver.v1.0.0", "weaver.v2.0.0"
DATA_LOSS = (
    'risk of data loss updating "looms.mill.example.com": new CRD removes version v1alpha1 '
    "that is listed as a stored version on the existing CRD"
)


def upgrade(**plan):
    story = Story(csv(f"mill/{OLD}"), subscription("mill/weaver", OLD, OLD))
    story.given(definition("Loom", "mill.example.com", ("v1alpha1", "v1")))
    return story.at(0).apply(subscription("mill/weaver", NEW, OLD, "plan-2"), install_plan("mill/plan-2", NEW, **plan))


def unmigrated():
    return upgrade().at(60).apply(install_plan("mill/plan-2", NEW, failure=DATA_LOSS))


def test_a_plan_that_fails_on_a_stored_version_names_the_definition():
    [finding] = unmigrated().findings(until=70)
    assert grades(finding) == (RULE, "error", "will-not-heal", "observed")
    assert (finding.subject, seconds(finding.since)) == ("Subscription/mill/weaver", 60)
    assert finding.cause == "CustomResourceDefinition/looms.mill.example.com"
    assert "storedVersions" in finding.remedy
    assert any("v1alpha1 and v1" in each.fact for each in finding.evidence)


def test_the_plan_alone_shows_it_and_without_the_plan_nothing_does():
    [finding] = unmigrated().without("Subscription").findings(until=70)
    assert finding.subject == "InstallPlan/mill/plan-2"
    assert unmigrated().without("InstallPlan").findings(until=70) == []


def test_copies_of_a_pending_csv_are_one_finding():
    story = upgrade(phase="Complete").apply(csv(f"mill/{NEW}", OLD, "Pending"))
    for namespace in ("a", "b"):
        story.apply(merged(csv(f"{namespace}/{NEW}", OLD, "Pending"), {"status": {"reason": "Copied"}}))
    assert story.findings(until=200) == []
    assert [each.severity for each in story.findings(until=400, rule=RULE)] == ["warning"]
    assert [each.severity for each in story.findings(until=1300, rule=RULE)] == ["error"]


def test_a_csv_that_succeeds_in_the_end_heals_it():
    story = upgrade(phase="Complete").apply(csv(f"mill/{NEW}", OLD, "Pending"))
    [finding] = story.at(400).apply(csv(f"mill/{NEW}", OLD)).findings(until=500, rule=RULE)
    assert (finding.outcome, seconds(finding.until)) == ("healed", 400)


def test_an_operator_that_breaks_later_is_not_a_stuck_install():
    story = Story(csv(f"mill/{OLD}"), subscription("mill/weaver", OLD, OLD))
    assert story.at(0).apply(csv(f"mill/{OLD}", phase="Failed")).findings(until=2000, rule=RULE) == []


def test_waiting_for_approval_is_information():
    [finding] = upgrade(phase="RequiresApproval").report(until=86400).findings
    assert (finding.rule, finding.severity) == (RULE, "info")


def test_a_plan_is_timed_from_its_approval():
    story = upgrade(phase="RequiresApproval").at(5000).apply(install_plan("mill/plan-2", NEW))
    assert story.findings(until=5100) == []
    assert story.at(5200).apply(csv(f"mill/{NEW}", OLD, "Installing")).findings(until=5300) == []


@pytest.mark.parametrize(("until", "found"), [(100, 0), (400, 1)])
def test_one_unresolvable_subscription_stands_for_its_namespace(until, found):
    message = "constraints not satisfiable: no operators found in channel beta, subscription weaver exists"
    failed = [condition("ResolutionFailed", True, message, "ConstraintsNotSatisfiable")]
    story = Story().at(0).apply(*(subscription(f"mill/{name}", conditions=failed) for name in ("dyer", "weaver")))
    assert [each.subject for each in story.findings(until)] == ["Subscription/mill/weaver"] * found


def test_a_subscription_that_never_gets_a_plan():
    [finding] = Story().at(0).apply(thing("Subscription/mill/weaver")).findings(until=400)
    assert "has no InstallPlan" in finding.summary


def test_it_survives_disguise():
    assert_survives_disguise(unmigrated(), 100, {"weaver": "potter", "mill": "kiln"})
