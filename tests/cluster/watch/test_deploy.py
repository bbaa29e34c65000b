import re
from pathlib import Path

import yaml

from models.kinds import KINDS
from models.report import Report
from streamer.service.metrics import metrics_text
from streamer.sources.cluster.watches import Health
from tests.cluster.harness import crds
from tests.cluster.watch.running import set_version

DEPLOY = Path(__file__).parents[3] / "deploy"


def documents(name):
    return list(yaml.safe_load_all((DEPLOY / name).read_text()))


def test_the_service_account_sees_neither_secrets_nor_other_kinds_until_overlays_add_them(
    watch, cluster, admin, tmp_path
):
    set_version(admin, "4.2.0", "Completed")
    crds.install(admin, crds.definition("Kafka", "kafka.strimzi.io", "kafkas"))
    (container,) = documents("base/watcher.yaml")[0]["spec"]["template"]["spec"]["containers"]
    _, *flags = (each.replace("/data", str(tmp_path)).replace("0.0.0.0:8080", "0") for each in container["args"])

    def forbidden():
        watcher = watch(*flags, kubeconfig=cluster.kubeconfig_of("rolltrace", "rolltrace"), scope=())
        assert watcher.stop() == 0
        unwatched = watcher.steps[-1]["report"]["coverage"]["unwatched"]
        return {kind for kind in unwatched if kind in KINDS or kind.startswith("Kafka")}

    # A warning here would say that the pod breaks the namespace's `restricted` standard.
    cluster.kubectl("apply", "--warnings-as-errors", "--kustomize", DEPLOY / "base")
    assert forbidden() == {"Secret", "Kafka.kafka.strimzi.io"}
    for overlay in ("with-secrets", "with-custom-kinds", "with-logs"):
        cluster.kubectl("apply", "--kustomize", DEPLOY / overlay)
    assert forbidden() == set()
    deployed = admin.get("Deployment", "rolltrace", "rolltrace")
    assert deployed["spec"]["template"]["spec"]["containers"][0]["args"] == [*container["args"], "--logs"]


def test_the_roles_grant_only_reading_and_only_of_what_is_watched():
    roles = documents("base/rbac.yaml") + documents("with-secrets/rbac.yaml")
    rules = [rule for each in roles for rule in each.get("rules", ())]
    for rule in rules:
        assert rule["verbs"] == (["get"] if "resourceNames" in rule else ["list", "watch"])
    granted = {(group, plural) for rule in rules for group in rule["apiGroups"] for plural in rule["resources"]}
    assert granted == {(kind.group, kind.plural) for kind in KINDS.values()}


def test_the_alerts_use_metrics_that_exist():
    alerts = documents("monitoring/alerts.yaml")[0]["spec"]["groups"][0]["rules"]
    used = {name for alert in alerts for name in re.findall(r"rolltrace_\w+", alert["expr"])}
    served = metrics_text(Report(), Health(connected=True, synced=True, lag=0, reconnects=0)).decode()
    assert used
    assert used <= set(re.findall(r"# TYPE (\w+)", served))
