import pytest

from tests.cluster.harness.control_plane import ControlPlane
from tests.cluster.watch.running import Watcher


@pytest.fixture(scope="session")
def cluster():
    """A control plane apart from the shared one: these tests judge the whole cluster, and restart it."""
    with ControlPlane() as plane:
        plane.install_custom_kinds()
        yield plane


@pytest.fixture
def admin(cluster):
    yield cluster.admin
    for kind in ("ClusterVersion", "ClusterOperator", "MachineConfigPool"):
        for each in cluster.admin.list(kind):
            cluster.admin.delete(kind, each["metadata"]["name"])


@pytest.fixture
def watch(cluster, namespace, tmp_path):
    """Start `rolltrace watch` on the test's namespace, and wait until it has listed."""
    started = []

    def start(*arguments, wait=True, kubeconfig=cluster.kubeconfig, scope=("-n", namespace), **popen):
        folder = tmp_path / f"watch-{len(started)}"
        started.append(Watcher(folder, ["--kubeconfig", kubeconfig, *scope, *arguments], **popen))
        if wait:
            started[-1].wait_for_log("watching")
        return started[-1]

    yield start
    for each in started:
        each.process.kill()
        each.process.wait()


@pytest.fixture
def recording(tmp_path):
    return tmp_path / "upgrade.rolltrace"
