"""kubectl and rolltrace get the same configuration, and the server's audit log says whom each came as."""

import asyncio
import json
import os
import secrets
import subprocess
from base64 import b64encode
from pathlib import Path

import pytest
import yaml
from kubernetes_asyncio.config import incluster_config

from models.errors import InputError
from streamer.sources.cluster.access.client import Client
from streamer.sources.cluster.access.failures import Failure
from streamer.sources.cluster.connection import Connection, Limits
from tests.cluster.harness.binaries import binary
from tests.cluster.harness.certificates import SERVER_NAME
from tests.cluster.harness.control_plane import ControlPlane
from tests.cluster.harness.objects import named
from tests.cluster.harness.plugin import Plugin
from tests.cluster.harness.proxy import Tunnel
from tests.cluster.harness.waiting import wait_for

ALICE, BOB = (f"system:serviceaccount:people:{name}" for name in ("alice", "bob"))
POLICY = {
    "apiVersion": "audit.k8s.io/v1",
    "kind": "Policy",
    "rules": [{"level": "Metadata", "nonResourceURLs": ["/apis"], "omitStages": ["RequestReceived"]}],
}

pytestmark = pytest.mark.usefixtures("no_cluster_configured")


@pytest.fixture(scope="module")
def plane(tmp_path_factory):
    directory = tmp_path_factory.mktemp("audit")
    (directory / "policy").write_text(json.dumps(POLICY))
    with ControlPlane(f"--audit-policy-file={directory}/policy", f"--audit-log-path={directory}/log") as plane:
        plane.audit_log = directory / "log"
        plane.admin.namespace("people")
        for name in ("alice", "bob"):
            plane.admin.apply(named("ServiceAccount", name, "people"))
        plane.alice, plane.bob = (plane.admin.token(name, "people") for name in ("alice", "bob"))
        yield plane


def as_kubectl(query, connection):
    flags = {"kubeconfig": connection.kubeconfig, "context": connection.context, "as": connection.as_user}
    command = [binary("kubectl"), "get", "--raw", f"/apis?mark={query}"]
    command += [f"--{flag}={value}" for flag, value in flags.items() if value]
    command += [f"--as-group={group}" for group in connection.as_groups]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).returncode == 0


def as_rolltrace(query, connection):
    async def ask():
        client = Client(connection, Limits())
        try:
            await client.log_in()
            return await client.get("/apis", dict, {"mark": query})
        finally:
            await client.close()

    try:
        return bool(asyncio.run(ask()))
    except (InputError, Failure):
        return False


def caller(plane, ask, connection):
    mark = secrets.token_hex(8)
    if not ask(mark, connection):
        return None
    lines = wait_for(lambda: [each for each in plane.audit_log.read_text().splitlines() if mark in each], "the entry")
    entry = json.loads(lines[0])
    return entry.get("impersonatedUser") or entry["user"]


def both(plane, kubeconfig=None, **flags):
    """The user that both come as, or None if both fail."""
    connection = Connection(kubeconfig=kubeconfig, **flags)
    user = caller(plane, as_kubectl, connection)
    assert caller(plane, as_rolltrace, connection) == user
    return user and user["username"]


def rewritten(path, to=None, **fields):
    to = to or path
    to.parent.mkdir(exist_ok=True)
    to.write_text(json.dumps(json.loads(path.read_text()) | {k.replace("_", "-"): v for k, v in fields.items()}))
    return to


def test_the_flag_beats_the_variable_which_beats_the_home_directory(plane, monkeypatch):
    rewritten(plane.kubeconfig, Path.home() / ".kube" / "config")
    assert both(plane) == "admin"
    monkeypatch.setenv("KUBECONFIG", str(plane.write_kubeconfig({"token": plane.alice})))
    assert both(plane) == ALICE
    assert both(plane, plane.write_kubeconfig({"token": plane.bob})) == BOB


def test_of_several_files_the_first_wins_and_missing_ones_are_ignored(plane, monkeypatch, tmp_path):
    first, second = (plane.write_kubeconfig({"token": token}) for token in (plane.alice, plane.bob))
    monkeypatch.setenv("KUBECONFIG", os.pathsep.join([str(tmp_path / "missing"), "", str(first), str(second)]))
    assert both(plane) == ALICE


def test_a_context_joins_entries_of_several_files(plane, monkeypatch):
    contexts = [{"name": "other", "context": {"cluster": "test", "user": "bob"}}]
    users = [{"name": "bob", "user": {"token": plane.bob}}]
    second = rewritten(plane.write_kubeconfig(), contexts=contexts, users=users, clusters=None, current_context="other")
    monkeypatch.setenv("KUBECONFIG", f"{plane.kubeconfig}{os.pathsep}{second}")
    assert both(plane) == "admin"
    assert both(plane, context="other") == BOB


def test_relative_paths_start_at_the_file(plane):
    pair = plane.authority.client("carol", "system:masters")
    user = {"client-certificate": pair.certificate.name, "client-key": pair.key.name}
    kubeconfig = plane.write_kubeconfig(user, certificate_authority_data=None, certificate_authority="ca.crt")
    assert both(plane, kubeconfig) == "carol"


def test_an_embedded_certificate(plane):
    certificate, key = (b64encode(each.read_bytes()).decode() for each in plane.authority.client("dave"))
    assert (
        both(plane, plane.write_kubeconfig({"client-certificate-data": certificate, "client-key-data": key})) == "dave"
    )


def test_a_token_file_beats_a_token(plane, tmp_path):
    (tmp_path / "token").write_text(f"{plane.alice}\n")
    assert both(plane, plane.write_kubeconfig({"token": plane.bob, "tokenFile": str(tmp_path / "token")})) == ALICE


def test_a_token_stands_in_for_a_missing_token_file(plane, tmp_path):
    assert both(plane, plane.write_kubeconfig({"token": plane.bob, "tokenFile": str(tmp_path / "missing")})) == BOB


def test_impersonation(plane):
    user = {"token": plane.token, "as": "erin", "as-uid": "7", "as-groups": ["a", "b"], "as-user-extra": {"x/y": ["z"]}}
    assert both(plane, plane.write_kubeconfig(user)) == "erin"
    assert both(plane, plane.write_kubeconfig(user), as_user="frank") == "frank"
    assert both(plane, plane.kubeconfig, as_user="frank", as_groups=("c", "d")) == "frank"
    assert both(plane, plane.kubeconfig, as_groups=("c",)) is None


def test_a_plugin_gives_a_token_or_a_certificate(plane, tmp_path):
    plugin = Plugin(tmp_path)
    plugin.issue(token=plane.alice)
    assert both(plane, plane.write_kubeconfig(plugin.user(provideClusterInfo=True))) == ALICE
    kubectls, ours = plugin.requests
    assert ours == kubectls
    pair = plane.authority.client("grace")
    plugin.issue(clientCertificateData=pair.certificate.read_text(), clientKeyData=pair.key.read_text())
    assert both(plane, plane.write_kubeconfig(plugin.user())) == "grace"
    assert both(plane, plane.write_kubeconfig(plugin.user() | {"token": plane.bob})) == BOB


def test_a_plugins_relative_path_starts_at_the_file(plane, tmp_path):
    plugin = Plugin(tmp_path)
    plugin.issue(token=plane.alice)
    assert both(plane, rewritten(plane.write_kubeconfig(plugin.user(command="./log-in")), tmp_path / "config")) == ALICE


@pytest.mark.parametrize(
    ("cluster", "user"),
    [
        ({"certificate_authority_data": None}, None),
        ({"certificate_authority_data": None, "insecure_skip_tls_verify": True}, "admin"),
        ({"insecure_skip_tls_verify": True}, None),
        ({"tls_server_name": SERVER_NAME}, "admin"),
        ({"tls_server_name": "other.invalid"}, None),
    ],
)
def test_trust_in_the_server(plane, cluster, user):
    assert both(plane, plane.write_kubeconfig(**cluster)) == user


def test_a_slash_after_the_server(plane):
    assert both(plane, plane.write_kubeconfig(server=f"{plane.url}/")) == "admin"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows(plane, tmp_path, encoding):
    text = yaml.safe_dump(json.loads(plane.kubeconfig.read_text()))
    (tmp_path / "config").write_text(f"\n{text}\n", encoding, newline="\r\n")
    assert both(plane, tmp_path / "config") == "admin"


def test_a_proxy_in_the_kubeconfig(plane):
    with Tunnel(plane) as tunnel:
        assert both(plane, plane.write_kubeconfig(proxy_url=tunnel.url)) == "admin"
    assert tunnel.asked == [f"127.0.0.1:{plane.port}"] * 2


def test_a_proxy_in_the_environment_is_for_all_but_loopback(plane, monkeypatch):
    with Tunnel(plane) as tunnel:
        monkeypatch.setenv("HTTPS_PROXY", tunnel.url)
        assert both(plane, plane.kubeconfig) == "admin"
        assert both(plane, plane.write_kubeconfig(server=f"https://{SERVER_NAME}:6443")) == "admin"
    assert tunnel.asked == [f"{SERVER_NAME}:6443"] * 2


def test_in_a_pod(plane, monkeypatch, tmp_path):
    """kubectl looks for these files in one place only, so it is left out."""
    (tmp_path / "token").write_text(plane.alice)
    monkeypatch.setattr(incluster_config, "SERVICE_TOKEN_FILENAME", str(tmp_path / "token"))
    monkeypatch.setattr(incluster_config, "SERVICE_CERT_FILENAME", str(plane.authority.own.certificate))
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
    monkeypatch.setenv("KUBERNETES_SERVICE_PORT", str(plane.port))
    assert caller(plane, as_rolltrace, Connection())["username"] == ALICE
    assert caller(plane, as_rolltrace, Connection(kubeconfig=plane.kubeconfig))["username"] == "admin"
