import re
from dataclasses import replace

from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from msgspec import structs

from streamer.views.formats import markdown
from tests.streamer.views.page_stories import ACCOUNT, HOSTILE, OPERATOR, hostile_story, late_update, result_of

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
LATE = result_of(late_update())
SYNTAX = [*"`*_~[]()<>!#|\\&$@:.-+= \n\t", "1", "a", "www.", "http://", "<b>", "```", "&lt;"]


def with_findings(*findings):
    return replace(LATE, report=structs.replace(LATE.report, findings=findings))


def test_the_verdict_and_the_cause_come_first():
    lines = [line for line in markdown.render(LATE).splitlines() if line]
    assert lines[:4] == [
        "## The update from 4.1.0 to 4.2.0 completed in 2 min",
        "**1 fault, healed.** 2 of 2 operators current.",
        "### Warning: late-prerequisite",
        f"`{OPERATOR}` rolled 40 s before `{ACCOUNT}` existed; its pods were refused until then.",
    ]


def test_the_commands_and_the_diagram_are_fenced():
    fences = {each.info: each.content for each in PARSER.parse(markdown.render(LATE)) if each.type == "fence"}
    assert fences["sh"].splitlines() == list(LATE.report.findings[0].check)
    assert "runner" in fences["mermaid"]


def test_symptoms_are_nested_under_their_cause():
    [root] = LATE.report.findings
    middle = structs.replace(root, id="b", caused_by=(root.id,), rule="stalled-rollout", summary="Second.")
    last = structs.replace(root, id="c", caused_by=("b",), rule="operator-unhealthy", summary="Third.")
    text = markdown.render(with_findings(root, middle, last))
    assert "1 root cause and 2 symptoms, all healed" in text
    assert "\n- warning, stalled-rollout (healed): Second.\n  - warning, operator-unhealthy (healed): Third.\n" in text


@settings(max_examples=150)
@example(" ".join(HOSTILE))
@example("1. a")
@given(st.lists(st.sampled_from(SYNTAX), max_size=12).map("".join))
def test_any_sentence_is_one_paragraph_of_text_and_code(words):
    summary = f"{words} end"
    finding = structs.replace(LATE.report.findings[0], summary=summary, race=None)
    opening, inline = PARSER.parse(markdown.render(with_findings(finding)))[9:11]
    assert (opening.type, opening.level) == ("paragraph_open", 0)
    assert {each.type for each in inline.children} <= {"text", "code_inline"}
    printable = "".join(each if each.isprintable() else " " for each in summary)
    assert "".join(each.content for each in inline.children).split() == printable.split()
    prose = " ".join(each.content for each in inline.children if each.type == "text")
    assert not re.search(r"[@#$]|://|www\.\w|GH-\d|:[a-z]+:", prose)


def test_hostile_names_add_no_element_and_no_cell():
    page = PARSER.render(markdown.render(result_of(hostile_story(), until=600)))
    ours = "h2 h3 p strong code pre ul li details summary table thead tbody tr th td"
    assert set(re.findall(r"<(\w+)", page)) <= set(ours.split())
    assert re.search(r"<td>.*hacked.*\|.*</td>\n<td>4.1.0</td>", page)


def test_a_thousand_findings_fit_in_one_issue():
    text = markdown.render(with_findings(*(structs.replace(LATE.report.findings[0], id=str(n)) for n in range(1000))))
    assert len(text) < 65_536
    assert f"{1000 - text.count('### Warning')} more not shown." in text
