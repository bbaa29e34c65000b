from tests.support.bodies import pod
from tests.support.story import Story, merged


def run(name, phase):
    return merged(pod(f"shop/migrate-{name}", "Job/shop/migrate", ready=False), {"status": {"phase": phase}})


def not_ready(story, until):
    return [(each.object, each.status) for each in story.without("Job").report(until).not_ready]


def test_a_failed_run_gets_no_all_clear_though_its_job_is_not_in_the_evidence():
    assert not_ready(Story().at(0).apply(run("a", "Failed")), 5) == [("Job/shop/migrate", "failed")]


def test_a_failed_run_that_is_old_or_was_retried_with_success_is_history():
    assert not_ready(Story().at(0).apply(run("a", "Failed")), 4000) == []
    assert not_ready(Story().at(0).apply(run("a", "Failed"), run("b", "Succeeded")), 5) == []
