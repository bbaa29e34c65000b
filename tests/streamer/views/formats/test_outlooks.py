"""Every format words a finding's outcome in the same way."""

from dataclasses import replace

import pytest
from msgspec import structs

from models.report import Certainty, Outcome
from streamer.views.formats import html, junit, markdown, text
from tests.streamer.views.page_stories import late_update, result_of

LATE = replace(result_of(late_update()), unfolded=True)
WAITING = structs.replace(LATE.report.findings[0], outcome=Outcome.WAITING, until=None)

pytestmark = pytest.mark.parametrize("format", [text, markdown, junit, html], ids=lambda each: each.__name__)


def rendered(format, *findings):
    return format.render(replace(LATE, report=structs.replace(LATE.report, findings=findings))).lower()


def chain(outcome):
    root = structs.replace(WAITING, outcome=outcome)
    middle = structs.replace(WAITING, id="b", caused_by=(root.id,), rule="stalled-rollout")
    return root, middle, structs.replace(WAITING, id="c", caused_by=("b",), rule="operator-unhealthy")


def test_no_symptom_may_still_heal_under_a_cause_that_will_not(format):
    output = rendered(format, *chain(Outcome.WILL_NOT_HEAL))
    assert output.count("waits on its cause") >= 2
    assert "may still heal" not in output


def test_symptoms_may_heal_with_a_cause_that_may(format):
    output = rendered(format, *chain(Outcome.WAITING))
    assert output.count("may still heal") >= 3
    assert "waits on its cause" not in output


def test_a_predicted_race_will_heal(format):
    output = rendered(format, structs.replace(WAITING, certainty=Certainty.PREDICTED))
    assert "will heal" in output
    assert "may still heal" not in output


def test_a_fault_that_ended_with_its_subject_is_removed_not_healed(format):
    output = rendered(format, structs.replace(LATE.report.findings[0], ended="removed"))
    assert "1 fault, removed" in output or format is junit
    assert "removed" in output
    assert ", healed" not in output
