"""The real Graphviz and the real Mermaid read what we write, and show the names as they are."""

from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from streamer.views.diagrams import cause_chain, overview, to_mermaid, to_png, to_svg
from streamer.views.diagrams.picture import Arrow, Box, Picture, Row, Tone
from tests.support.rollouts import update

SVG = "{http://www.w3.org/2000/svg}"
HOSTILE = [
    '"]; a -> b; x["',
    "<script>alert(1)</script>",
    "<img src=x onerror=f()>",
    "</td></tr></table>>",
    r"\N \G \l \\ back\ ".strip(),
    "&amp; &lt; &#60; &",
    "#quot; #35; ;",
    "%%{init:{theme:dark}}%%",
    "`code` **bold** _it_",
    "[a](http://b.test)",
    "$$x^2$$ fa:fa-user",
    "direction LR",
    "end",
    "- a --> b |c| ---",
    "1. system:node:a",
    "style a fill:#f00;",
    "naïve 名前",
]


def everywhere(text):
    card, box = Box(text, [text], objects=(text,), tooltip=text), Box(text, [text], above=text)
    return Picture(text, [text], [Row(text, [], [card])], [box], [Arrow(box, card, [text], Tone.ERROR)])


def texts(svg):
    return [each.text for each in ElementTree.fromstring(svg).iter(f"{SVG}text")]


@pytest.mark.parametrize("name", HOSTILE)
def test_graphviz_shows_a_name_as_it_is(name, capfd):
    picture = everywhere(name)
    picture.rows[0].title, picture.arrows[0].lines = "stage", ["late"]  # these wrap sooner
    svg = to_svg(picture)
    assert [text.replace("\xa0", " ") for text in texts(svg)].count(name) == 7
    tags = {each.tag.removeprefix(SVG) for each in ElementTree.fromstring(svg).iter()}
    assert tags <= {"svg", "g", "title", "polygon", "path", "polyline", "text"}
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("name", HOSTILE)
def test_mermaid_shows_a_name_as_it_is(name, mermaid):
    drawn = mermaid(to_mermaid(everywhere(name)))
    name = name.replace("$", "$\u200b").replace(":fa-", ":\u200bfa-")
    assert sorted(drawn["boxes"]) == [name, f"{name}\n{name}", f"{name}\n{name}\n{name}"]
    assert drawn["stages"] == [name]
    assert set(drawn["markup"]) <= {"div", "span", "p", "b", "br"}


@settings(max_examples=40)
@given(st.text(st.characters() | st.sampled_from('"<>&\\\n\0\ud800 '), max_size=300))
def test_graphviz_draws_any_text(text):
    boxes = ElementTree.fromstring(to_svg(everywhere(text))).findall(f".//{SVG}g[@class='box']")
    assert len(boxes) == 2


@settings(max_examples=10)
@given(text=st.text(st.characters() | st.sampled_from('"<>&\\\n\0#;%`- '), max_size=300))
def test_mermaid_draws_any_text(text, mermaid):
    assert len(mermaid(to_mermaid(everywhere(text)))["boxes"]) == 3


def test_mermaid_draws_the_racing_edge_in_red_with_its_delay(mermaid):
    engine = update(late={"ingress": 40}).engine()
    report, graph = engine.report(), engine.graph()
    for picture in (overview(report, graph), cause_chain(report, graph, report.findings[0].id)):
        drawn = mermaid(to_mermaid(picture))
        assert drawn["red"] == 1
        assert "40 s late" in drawn["text"]


def test_a_huge_cluster_stays_within_githubs_limits(mermaid):
    stages = [{f"{'long-' * 10}{stage}-{each}": 30 for each in range(12)} for stage in range(30)]
    engine = update(stages, late={name: 20 for stage in stages for name in list(stage)[:2]}).engine()
    source = to_mermaid(overview(engine.report(), engine.graph()))
    assert len(source) < 50_000
    drawn = mermaid(source)
    assert len(drawn["stages"]) <= 23
    assert "Not drawn: 52 more faults" in drawn["text"]


def test_mermaid_stays_within_the_limit_when_every_letter_needs_an_escape():
    rows = [Row("é" * 99, [], [Box("é" * 250, ["é" * 99] * 3) for _ in range(6)]) for _ in range(20)]
    assert len(to_mermaid(Picture("t", rows=rows))) < 50_000


def test_a_script_can_select_what_belongs_to_a_finding():
    engine = update(late={"ingress": 40}).engine()
    [finding] = engine.report().findings
    root = ElementTree.fromstring(to_svg(overview(engine.report(), engine.graph()), prefix="one"))
    marked = root.findall(f".//{SVG}g[@data-findings='{finding.id}']")
    assert {each.get("data-objects") for each in marked if each.get("class") == "box"} == {finding.subject}
    assert "arrow" in {each.get("class") for each in marked}
    card = root.find(f".//{SVG}g[@data-objects='ClusterOperator/dns']")
    assert "dns" in [each.text for each in card.iter(f"{SVG}text")]
    assert all(each.get("id").startswith("one-") for each in root.iterfind(".//*[@id]"))


def test_a_png_needs_no_program_on_the_path(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert to_png(everywhere("etcd")).startswith(b"\x89PNG")
