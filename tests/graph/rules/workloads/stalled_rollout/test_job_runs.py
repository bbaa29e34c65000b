from tests.support.bodies import condition, deployment, pod, thing
from tests.support.story import LONG_AGO, Story, assert_survives_disguise, merged, seconds
from tests.support.stuck_pods import ended, only_finding

CRON = "CronJob/shop/report"


def job(name, outcome="", owner=CRON):
    conditions = [condition(outcome, True, "reached the backoff limit", "BackoffLimitExceeded")] if outcome else []
    return merged(deployment(f"shop/{name}", kind="Job", ready=0, owner=owner), {"status": {"conditions": conditions}})


def hourly(*outcomes):
    """It keeps only its last run."""
    story = Story(thing(CRON))
    for hour, outcome in enumerate(outcomes):
        at, name = 3600 * hour, f"report-{hour}"
        state = ended((at, at + 5), message="the ledger is locked")
        status = {"phase": "Failed", "containerStatuses": [{"name": "app", "state": state}]}
        story.at(at).apply(job(name)).at(at + 5)
        if outcome == "Failed":
            story.apply(merged(pod(f"shop/{name}-x", f"Job/shop/{name}", ready=False), {"status": status}))
        story.apply(job(name, outcome))
        if hour:
            story.delete(f"Job/shop/report-{hour - 1}")
    return story


def test_a_cronjob_is_one_fault_until_a_run_succeeds():
    story = hourly("Failed", "Failed", "Failed", "Complete")
    finding = only_finding(story, 9000)
    assert (finding.subject, finding.outcome, seconds(finding.since)) == (CRON, "waiting", 5)
    assert "its last 3 runs" in finding.summary
    assert finding.summary.endswith("the ledger is locked.")
    assert only_finding(story, 12000).outcome == "healed"
    assert_survives_disguise(story, 9000, {"shop": "depot", "report": "digest"})


def test_the_stuck_pods_of_its_runs_are_one_fault_even_if_they_are_listed_first():
    waiting = ("ErrImagePull", "manifest unknown")
    pods = [pod(f"shop/report-{run}-x", f"Job/shop/report-{run}", waiting=waiting) for run in range(3)]
    story = Story(*pods, *(job(f"report-{run}") for run in range(3)))
    assert only_finding(story).summary.startswith(f"3 pods of {CRON}")


def test_a_job_that_failed_long_ago_is_only_context():
    assert only_finding(Story().given(job("once", "Failed", None), created=-600)).outcome == "will-not-heal"
    old = Story().given(job("once", "Failed", None), created=100 * LONG_AGO)
    assert [each.severity for each in old.report(until=5).findings] == ["info"]
