import json
import sys

import pygraphviz
import pytest

from tests.support.manifests import workload, write_release
from tests.support.rollouts import update

ACCOUNT = "ServiceAccount/openshift-ingress/runner"
DEPLOYMENT = "Deployment/openshift-ingress/ingress-operator"


@pytest.fixture
def stream(tmp_path):
    return update(late={"ingress": 40}).write(tmp_path / "watch.jsonl")


def ends(run):
    return {(edge["from"], edge["to"]): edge["findings"] for edge in json.loads(run.out)["edges"]}


def test_the_default_is_dot_with_the_racing_edge_in_red(rolltrace, stream):
    run = rolltrace("graph", stream)
    parsed = pygraphviz.AGraph(string=run.out)  # its edges lose their attributes once it is freed
    [red] = [edge for edge in parsed.edges() if edge.attr["color"] == "#cf222e"]
    assert "40 s late" in red.attr["label"]
    assert (run.status, run.err) == (0, "")


@pytest.mark.parametrize(
    ("name", "start"),
    [("a.svg", b"<svg"), ("a.PNG", b"\x89PNG"), ("a.mmd", b"---\ntitle"), ("a.gv", b"digraph"), ("a.json", b"{")],
)
def test_the_files_name_implies_the_format(rolltrace, stream, tmp_path, name, start):
    assert rolltrace("graph", stream, "--out", tmp_path / name) == (0, "", "")
    assert (tmp_path / name).read_bytes().startswith(start)


def test_json_is_the_whole_graph_or_the_part_asked_for(rolltrace, stream):
    whole = ends(rolltrace("graph", stream, "-o", "json"))
    [(racing, [finding])] = [each for each in whole.items() if each[1]]
    assert racing == (ACCOUNT, DEPLOYMENT)
    assert list(ends(rolltrace("graph", stream, "-o", "json", "--finding", finding[:5]))) == [racing]
    near = ends(rolltrace("graph", stream, "-o", "json", "--focus", "deploy/ingress-operator"))
    assert {racing} < near.keys() < whole.keys()


def test_a_release_alone_is_drawn_in_its_order(rolltrace, tmp_path):
    files = {
        "0000_03_config_crd.yaml": ["ConfigMap/a/one"],
        "0000_05_config_more.yaml": ["ConfigMap/a/two"],
        "0000_20_etcd_operator.yaml": [workload("Deployment/etcd/operator"), "ClusterOperator/etcd"],
        "0000_30_migrate_job.yaml": [workload("Job/a/migrate")],
        "0000_70_dns_operator.yaml": ["ClusterOperator/dns"],
    }
    out = rolltrace("graph", "--release", write_release(tmp_path / "release", files), "-o", "mermaid").out
    words = ["2 ClusterOperators, 6 manifests", "level 03 to 05", "level 20", "etcd", "migrate", "applied alone", "dns"]
    assert sorted(words, key=out.index) == words


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--focus", "co/ingres"], "did you mean ClusterOperator/ingress?"),
        (["--focus", "sa/default"], "give the namespace"),
        (["--focus", "etcd"], "does not name an object"),
        (["--finding", "zzz"], "(late-prerequisite)"),
        (["--finding", "a", "--focus", "co/dns"], "either"),
        (["-n", "shop"], "--focus"),
        (["--out", "a.pdf"], "implies no format"),
    ],
)
def test_a_mistake_gets_one_line(rolltrace, stream, arguments, said):
    run = rolltrace("graph", stream, *arguments)
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)
    assert said in run.err


def test_without_graphvizs_libraries_only_the_pictures_are_lost(rolltrace, stream, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    picture, page = rolltrace("graph", stream, "-o", "svg"), rolltrace("replay", stream, "-o", "html")
    assert (picture.status, picture.err.count("\n"), "apt-get install" in picture.err) == (2, 1, True)
    assert (page.status, "No diagrams: Graphviz cannot load" in page.out) == (0, True)
    assert "40 s late" in rolltrace("graph", stream, "-o", "mermaid").out


def test_nothing_to_draw_is_an_error(rolltrace):
    assert rolltrace("graph").status == 2
