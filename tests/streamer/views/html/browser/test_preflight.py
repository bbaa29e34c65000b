"""The page of `preflight`, which has no timeline."""

from msgspec import structs
from playwright.sync_api import expect

from models.report import Certainty, Cluster, Evidence, Report, Severity
from streamer.views.result import Result
from tests.streamer.views.page_stories import ACCOUNT, late_update, result_of


def test_a_forecast_has_whole_notes_and_nothing_of_a_timeline(visit, saved):
    result = result_of(late_update(after=None), until=90)
    fault = structs.replace(result.report.findings[0], certainty=Certainty.PREDICTED, since=None)
    said = {"evidence": (Evidence(None, ACCOUNT, "is in 0000_50_dns.yaml"),), "check": ("oc get sa runner",)}
    note = structs.replace(fault, id="note", severity=Severity.INFO, remedy="Delete its manifest.", **said)
    forecast = Report(cluster=Cluster(from_version="2.0", to_version="2.0"), findings=(fault, note))
    page = visit(saved(Result(forecast, result.graph)) + "#finding=note")
    for key in "n.+]?":
        page.keyboard.press(key)
    expect(page.locator("h1")).to_have_text("1 fault predicted for the update to 2.0")
    for words in ("0000_50_dns.yaml", "Delete its manifest.", "oc get sa runner"):
        expect(page.locator("#card-note").get_by_text(words)).to_be_in_viewport()
    diagram = page.locator(".card svg").text_content()
    assert "runner" in diagram
    assert "ongoing" not in diagram
    expect(page.locator("#timeline")).to_be_hidden()
    expect(page.locator("#keys, #show-keys")).to_have_count(0)
