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


def lacking(name, kind, needed, message, replaces="", **more):
    group = {"CustomResourceDefinition": "apiextensions.k8s.io", "APIService": "apiregistration.k8s.io"}.get(kind, "")
    requirements = [
        {"kind": "ServiceAccount", "name": "other", "status": "Present"},
        {"group": group, "kind": kind, "name": needed, "status": "NotPresent", "message": message, **more},
    ]
    status = {"reason": "RequirementsNotMet", "requirementStatus": requirements}
    return merged(csv(f"mill/{name}", replaces, "Pending"), {"status": status})


@pytest.mark.parametrize(
    ("kind", "name", "cause"),
    [
        ("CustomResourceDefinition", "dyes.example.com", "CustomResourceDefinition/dyes.example.com"),
        ("APIService", "v1.dyes.example.com", "APIService/v1.dyes.example.com"),
        ("ServiceAccount", "weaver", "ServiceAccount/mill/weaver"),
        ("ClusterServiceVersion", NEW, f"ClusterServiceVersion/mill/{NEW}"),
    ],
)
def test_an_unmet_requirement_is_the_cause(kind, name, cause):
    story = upgrade(phase="Complete").apply(lacking(NEW, kind, name, "it is not there", OLD))
    assert story.findings(until=200, rule=RULE) == []
    [finding] = story.findings(until=400, rule=RULE)
    assert (finding.cause, "it is not there" in finding.summary) == (cause, True)


def test_the_rule_that_an_account_lacks_is_quoted():
    rules = [{"status": "Satisfied", "message": "get pods"}, {"status": "NotSatisfied", "message": "list nodes"}]
    new = lacking(NEW, "ServiceAccount", "weaver", "Policy rule not satisfied", OLD, dependents=rules)
    [finding] = upgrade(phase="Complete").apply(new).findings(until=400, rule=RULE)
    assert "list nodes" in finding.summary and "get pods" not in finding.summary


def unserved():
    old = lacking(OLD, "CustomResourceDefinition", "looms.mill.example.com", "CRD version not served")
    old["spec"]["customresourcedefinitions"] = {"owned": [{"name": "looms.mill.example.com", "version": "v1alpha1"}]}
    return upgrade(phase="Complete").apply(old, csv(f"mill/{NEW}", OLD, "Pending"))


def test_an_old_csv_that_lost_its_version_blocks_the_new_one():
    [finding] = unserved().findings(until=400)
    assert (finding.cause, finding.outcome) == ("CustomResourceDefinition/looms.mill.example.com", "will-not-heal")
    assert f"ClusterServiceVersion/mill/{OLD}" in finding.objects
    assert "served: true for v1alpha1" in finding.remedy and "stops the operator's pods" in finding.remedy


@pytest.mark.parametrize(("phase", "blocks"), [("Failed", True), ("Installing", True), ("Replacing", False)])
def test_the_oldest_unhealthy_csv_of_a_chain_is_the_cause(phase, blocks):
    middle = "weaver.v1.5.0"
    chain = (
        csv(f"mill/{OLD}", phase=phase),
        csv(f"mill/{middle}", OLD, "Pending"),
        csv(f"mill/{NEW}", middle, "Pending"),
    )
    [finding] = upgrade(phase="Complete").apply(*chain).findings(until=400, rule=RULE)
    assert finding.cause == f"ClusterServiceVersion/mill/{OLD if blocks else middle}"


def test_an_old_operator_that_is_not_upgradeable_is_the_cause():
    new = merged(csv(f"mill/{NEW}", OLD, "Pending"), {"status": {"reason": "OperatorConditionNotUpgradeable"}})
    [finding] = upgrade(phase="Complete").apply(new).findings(until=400, rule=RULE)
    assert finding.cause == f"ClusterServiceVersion/mill/{OLD}"


def test_an_installed_operator_that_loses_a_requirement():
    story = Story(csv(f"mill/{OLD}"), subscription("mill/weaver", OLD, OLD))
    story.at(100).apply(lacking(OLD, "APIService", "v1.dyes.example.com", "not available"))
    [finding] = story.findings(until=500, rule=RULE)
    assert (finding.cause, seconds(finding.since)) == ("APIService/v1.dyes.example.com", 100)


def test_a_csv_without_a_subscription_blocks_resolution():
    message = f"constraints not satisfiable: clusterserviceversion {OLD} exists and is not referenced by a subscription"
    failed = [condition("ResolutionFailed", True, message, "ConstraintsNotSatisfiable")]
    story = Story(csv(f"mill/{OLD}")).at(0).apply(subscription("mill/weaver", conditions=failed))
    assert [each.cause for each in story.findings(until=400)] == [f"ClusterServiceVersion/mill/{OLD}"]


def test_a_failed_plan_names_the_definition_among_its_steps():
    failure = 'error validating existing CRs for "looms.mill.example.com": conversion webhook failed'
    names = ("mill.example.com", "looms.mill.example.com")
    steps = [{"resource": {"kind": "CustomResourceDefinition", "name": name}} for name in names]
    plan = merged(install_plan("mill/plan-2", NEW, failure=failure), {"status": {"plan": steps}})
    [finding] = upgrade().at(60).apply(plan).findings(until=70, rule=RULE)
    assert finding.cause == "CustomResourceDefinition/looms.mill.example.com"


def test_it_survives_disguise():
    assert_survives_disguise(unserved(), 400, {"weaver": "potter", "mill": "kiln"})
    assert_survives_disguise(unmigrated(), 100, {"weaver": "potter", "mill": "kiln"})
