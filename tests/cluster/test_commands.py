"""The commands that findings print, run by the real kubectl."""

import base64
import shlex
import subprocess

from graph.engine.commands import Commands
from models.refs import Ref
from tests.cluster.harness.binaries import binary
from tests.support.manifests import document

KUBECTL = Commands("kubectl")
CANARY = "canary-7f3a9c"


def test_no_command_about_a_secret_prints_its_value(plane, admin, namespace, tmp_path):
    def output(command):
        words = [
            binary("kubectl"),
            "--kubeconfig",
            plane.kubeconfig,
            "--cache-dir",
            tmp_path,
            *shlex.split(command)[1:],
        ]
        return subprocess.run(words, capture_output=True, text=True, check=True, timeout=60).stdout

    ref, encoded = Ref("Secret", namespace, "token"), base64.b64encode(CANARY.encode()).decode()
    annotations = {"kubernetes.io/service-account.name": "default", "openshift.io/token-secret.value": CANARY}
    admin.apply(
        document(
            str(ref), annotations, {"team": "shop"}, type="kubernetes.io/service-account-token", data={"token": encoded}
        )
    )
    assert CANARY in output(f"kubectl -n {namespace} describe secret/token")
    for command in (KUBECTL.describe(ref), KUBECTL.get(ref, "-o", "yaml"), KUBECTL.fields(ref, "data")):
        shown = output(command)
        assert "team=shop" in shown and CANARY not in shown and encoded not in shown
    assert output(KUBECTL.fields(ref, "type")) == "kubernetes.io/service-account-token"
