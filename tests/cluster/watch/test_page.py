"""The live page in a browser, as the API server and rolltrace itself go away and come back."""

import re

import pytest
from playwright.sync_api import expect

from scripts.browsers import chromium
from tests.cluster.harness.control_plane import free_port
from tests.cluster.harness.objects import deployment, named
from tests.cluster.watch.running import recorded

PATIENCE = 90_000  # milliseconds


@pytest.fixture
def browser():
    with chromium() as started:
        yield started


def test_the_page_says_when_it_is_stale_and_then_what_it_missed(watch, cluster, admin, namespace, recording, browser):
    admin.apply(deployment("api", namespace))
    about = {"apiVersion": "apps/v1", "kind": "Deployment", "namespace": namespace, "name": "api"}
    admin.create(named("Event", "api.1", namespace, involvedObject=about, reason="Noted", message="once", count=1))
    port = free_port()
    watcher = watch("--listen", port, "--record", recording)
    tab = browser.new_page()
    tab.goto(f"http://127.0.0.1:{port}/#lane=Deployment/{namespace}/api")
    alarm, noted = tab.locator(".alarm:visible"), tab.locator("#inspector .entry", has_text="Noted: once")
    expect(noted).to_have_count(1, timeout=PATIENCE)
    expect(tab.locator("#liveness")).to_contain_text("Live")

    cluster.stop_api_server()
    try:
        expect(alarm).to_contain_text("no changes are arriving from the cluster", timeout=PATIENCE)
        expect(tab).to_have_title(re.compile(r"^Stale since \d{4}"))
    finally:
        cluster.start_api_server()
    expect(alarm).to_have_count(0, timeout=PATIENCE)

    assert watcher.stop() == 0
    assert recorded(recording, "api")
    expect(alarm).to_contain_text("rolltrace does not answer", timeout=PATIENCE)
    admin.delete("Deployment", "api", namespace)
    watch("--listen", port, "--record", recording)
    expect(tab.locator("#inspector .entry").last).to_contain_text("deleted by this time", timeout=PATIENCE)
    expect(noted).to_have_count(1)
    expect(alarm).to_have_count(0, timeout=PATIENCE)
