import json

import pytest

from graph.reporting.namespaces import in_namespaces
from models.facts import Alerted
from models.refs import Ref
from streamer.views.formats import json as as_json
from streamer.views.formats import markdown, text
from streamer.views.result import Result
from tests.support.bodies import cluster_operator, cluster_version, settled_version
from tests.support.story import Story, moment


def alert(name, since, pod="", severity="warning"):
    ref, message = Ref("Pod", "shop", pod) if pod else None, f"Words of {name}."
    return Alerted(moment(600), name, severity, message, moment(since), ref, "shop", "https://runbooks.example/a")


def engine_with(version):
    firing = [
        alert("ReceiversNotConfigured", -9000),
        alert("PodDisruptionBudgetAtLimit", -9000),
        alert("OldCrash", -9000, "old"),
        alert("DiskFull", -9000, severity="critical"),
        *(alert("PodNotReady", 240, pod) for pod in ("a", "b", "c", "c")),
    ]
    return Story(version, cluster_operator("dns")).add_facts(*firing).engine(600)


def shown(view, **options):
    engine = engine_with(cluster_version())
    return " ".join(view.render(Result(engine.report(), engine.graph, **options)).split())


def test_which_alerts_bear_on_an_update():
    assert [(each.name, each.relevance) for each in engine_with(cluster_version()).report().alerts] == [
        ("DiskFull", "critical"),
        *[("PodNotReady", "began-in-update")] * 3,
        ("PodDisruptionBudgetAtLimit", "can-block-update"),
        ("OldCrash", None),
        ("ReceiversNotConfigured", None),
    ]


def test_outside_an_update_they_are_critical_or_name_an_object():
    report = engine_with(settled_version()).report()
    assert {each.name for each in report.alerts if each.relevance} == {"DiskFull", "PodNotReady", "OldCrash"}
    assert in_namespaces(report, ["other"]).alerts == ()


@pytest.mark.parametrize("view", [text, markdown])
def test_a_view_describes_each_name_once_and_only_names_the_rest(view):
    said = shown(view).replace("`", "")
    assert said.count("Words of PodNotReady.") == 1
    assert "3 firing for 6 min; began during the update" in said
    assert "Pod/shop/a, Pod/shop/b and 1 more" in said
    assert "https://runbooks.example/a" in said
    assert "Also firing: OldCrash and ReceiversNotConfigured." in said
    assert "Words of OldCrash" not in said


def test_all_and_json_hold_every_one():
    assert "Words of OldCrash" in shown(text, unfolded=True)
    assert json.loads(shown(as_json))["alerts"][1]["object"] == "Pod/shop/a"
