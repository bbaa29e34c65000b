"""A cluster that cannot be read gets one line that names the cause, and exit status 2."""

import asyncio
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from models.errors import InputError
from streamer.sources.cluster.connection import Connection, Limits
from streamer.sources.cluster.source import connect
from tests.cluster.harness.plugin import Plugin
from tests.cluster.harness.proxy import FaultyProxy

pytestmark = pytest.mark.usefixtures("no_cluster_configured")
SECRET = "canary-0123456789"


@pytest.fixture
def port():
    """Ours, and not listening."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held


def complaint(kubeconfig=None, limits=None, **flags):
    async def read():
        async with connect(Connection(kubeconfig=kubeconfig, **flags), limits) as cluster:
            await cluster.snapshot()

    with pytest.raises(InputError) as raised:
        asyncio.run(read())
    assert "\n" not in str(raised.value)
    assert SECRET not in str(raised.value)
    return str(raised.value)


def complaint_of_watch(*arguments):
    command = [Path(sys.executable).with_name("rolltrace"), "watch", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    return done.stderr


def test_watch_without_a_kubeconfig():
    assert "no kubeconfig at" in complaint_of_watch()


def test_watch_of_an_unreachable_server(plane, port):
    server = f"https://127.0.0.1:{port.getsockname()[1]}"
    assert f"{server}: connection refused" in complaint_of_watch("--kubeconfig", plane.write_kubeconfig(server=server))


def test_watch_by_a_user_who_may_read_nothing(plane):
    assert "may read none" in complaint_of_watch("--kubeconfig", plane.kubeconfig, "--as", "nobody")


def test_a_server_that_never_answers(plane, port):
    port.listen()
    kubeconfig = plane.write_kubeconfig(server=f"https://127.0.0.1:{port.getsockname()[1]}")
    assert "silent" in complaint(kubeconfig, Limits(answer=0.5))


def test_an_unreachable_proxy(plane, port):
    kubeconfig = plane.write_kubeconfig(proxy_url=f"http://me:{SECRET}@127.0.0.1:{port.getsockname()[1]}")
    assert "the proxy cannot be reached" in complaint(kubeconfig)


def test_a_server_that_is_no_api_server(plane):
    with FaultyProxy(plane) as proxy:
        proxy.refuse(200)
        assert "not that of a Kubernetes API server" in complaint(proxy.kubeconfig)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no current context"),
        (f"users: [{{token: {SECRET}".encode(), "not valid YAML"),
        (f"users: {SECRET}".encode(), "$.users"),
        (SECRET.encode(), "not a kubeconfig"),
        (b"\x89PNG\xff\x00", "kubeconfig"),
        (b"current-context: gone", "no context 'gone'"),
        (b"current-context: a\ncontexts: [{name: a, context: {cluster: b}}]", "no server"),
    ],
)
def test_a_bad_file(tmp_path, content, cause):
    (tmp_path / "config").write_bytes(content)
    assert cause in complaint(tmp_path / "config")


def test_a_missing_file_or_a_directory(tmp_path):
    assert "No such file" in complaint(tmp_path / "missing")
    assert "Is a directory" in complaint(tmp_path)


@pytest.mark.parametrize(
    ("user", "cluster", "cause"),
    [
        ({"token": SECRET}, {}, "401 Unauthorized; log in again"),
        ({"token": f"{SECRET}\nX: y"}, {}, "line break"),
        ({"tokenFile": SECRET}, {}, "tokenFile"),
        ({"client-certificate-data": "AAAA", "client-key-data": "AAAA"}, {}, "not valid PEM"),
        ({"auth-provider": {"name": "gcp"}}, {}, "exec plugin"),
        (None, {"certificate_authority_data": None}, "not trusted"),
        (None, {"certificate_authority_data": "A"}, "not base64"),
        (None, {"server": "https://"}, "not an HTTP or HTTPS URL"),
    ],
)
def test_a_bad_entry(plane, user, cluster, cause):
    assert cause in complaint(plane.write_kubeconfig(user, **cluster))


def test_a_bad_plugin(plane, tmp_path):
    plugin = Plugin(tmp_path)
    assert "cannot run" in complaint(plane.write_kubeconfig(plugin.user(command=str(tmp_path / "missing"))))
    assert "exit status 1" in complaint(plane.write_kubeconfig(plugin.user(command="false")))
    assert "did not print" in complaint(plane.write_kubeconfig(plugin.user(command="echo", args=[SECRET])))


def test_bad_flags(plane):
    assert "repeat -n" in complaint(plane.kubeconfig, namespaces=("a,b",))
    assert "no kind 'gizmos'" in complaint(plane.kubeconfig, kinds=("gizmos",))
    assert "may read none" in complaint(plane.kubeconfig, as_user="nobody")
