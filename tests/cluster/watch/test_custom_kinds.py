import json

from tests.cluster.harness import crds
from tests.cluster.harness.kubelet import condition
from tests.cluster.harness.objects import named
from tests.cluster.harness.waiting import wait_for
from tests.cluster.watch.running import recorded
from tests.support.canaries import CANARY


def test_a_kind_installed_in_mid_watch_fails_and_is_then_removed(
    watch, rolltrace, cluster, admin, namespace, recording
):
    subject = f"Ledger.books.example/{namespace}/sales"
    watcher = watch("-o", "jsonl", "--record", recording, "--fail-on", "warning")
    crds.install(admin, crds.definition("Ledger", "books.example", "ledgers"))
    admin.create(named("Ledger", "sales", namespace, spec={"password": CANARY}))
    watcher.wait_until(lambda: recorded(recording, "sales"), "the new kind is followed")
    stalled = condition("Stalled", "True", "LoginFailed", f"cannot open postgres://books:{CANARY}@db/sales")
    admin.status("Ledger", "sales", {"conditions": [stalled, condition("Ready", "False")]}, namespace)

    watcher.wait_for_output('"resource-failed"')
    assert watcher.stop() == 1
    report = watcher.steps[-1]["report"]
    (finding,) = report["findings"]
    assert (finding["rule"], finding["subject"]) == ("resource-failed", subject)
    assert "cannot open postgres://db/sales" in finding["summary"]
    assert [(each["object"], each["status"]) for each in report["resources"]] == [(subject, "failed")]
    assert json.loads(rolltrace("replay", recording, "-o", "json").out) == report
    assert CANARY not in watcher.out + rolltrace("export", recording).out
    why = rolltrace("why", "ledgers/sales", "-n", namespace, "--live", "--kubeconfig", cluster.kubeconfig)
    assert "cannot open postgres://db/sales" in " ".join(why.out.split())

    admin.delete("CustomResourceDefinition", "ledgers.books.example")
    wait_for(lambda: "books.example" not in json.dumps(admin.request("GET", "/apis")), "the kind to go")
    later = watch("-o", "jsonl", "--record", recording)
    assert later.stop() == 0
    assert later.steps[-1]["report"]["resources"] == []
