from xml.etree.ElementTree import fromstring

from streamer.views.formats import junit
from tests.streamer.views.page_stories import ACCOUNT, hostile_story, late_update, result_of


def cases_of(story, until=None):
    [suite] = fromstring(junit.render(result_of(story, until)).encode())
    return suite, {case.get("name"): case for case in suite.iter("testcase")}


def test_a_fault_fails_its_rule_and_no_other():
    suite, cases = cases_of(late_update())
    assert [name for name, case in cases.items() if case.find("failure") is not None] == ["late-prerequisite"]
    failure = cases["late-prerequisite"].find("failure")
    assert failure.get("type") == "warning"
    assert f"rolled 40 s before {ACCOUNT}" in failure.get("message")
    assert f"2025-03-04 10:01:40 UTC {ACCOUNT}: created" in failure.text
    assert (suite.get("tests"), suite.get("failures")) == (str(len(cases)), "1")


def test_a_healthy_run_has_the_same_cases_and_no_failure():
    suite, cases = cases_of(late_update(after=1))
    assert cases.keys() == cases_of(late_update())[1].keys()
    assert (suite.get("failures"), suite.find(".//failure")) == ("0", None)


def test_a_rule_that_lacked_its_evidence_is_skipped_not_passed():
    suite, cases = cases_of(late_update().without("ClusterOperator", "ClusterVersion"))
    assert "the evidence has no" in cases["early-clusteroperator"].find("skipped").get("message")
    assert int(suite.get("skipped")) == len(suite.findall(".//skipped"))


def test_hostile_text_stays_text():
    suite, cases = cases_of(hostile_story(), until=600)
    assert {each.tag for each in suite.iter()} <= {"testsuite", "testcase", "failure", "skipped", "system-out"}
    assert "<img src=x" in cases["late-prerequisite"].find("failure").get("message")


def test_the_suffix_of_out_picks_the_format(rolltrace, tmp_path):
    run = rolltrace("replay", late_update().write(tmp_path / "watch.jsonl"), "--out", tmp_path / "junit.xml")
    assert (run.status, fromstring((tmp_path / "junit.xml").read_bytes()).get("failures")) == (0, "1")
