"""Fixtures for tests against a real control plane. One that cannot start fails the tests that need it."""

import secrets

import pytest

from tests.cluster.harness.binaries import binary
from tests.cluster.harness.control_plane import ControlPlane
from tests.cluster.harness.kubelet import Kubelet


@pytest.fixture(scope="session")
def plane():
    """etcd and an API server that serves the custom kinds too. No controller runs, so only tests change it."""
    with ControlPlane() as plane:
        plane.install_custom_kinds()
        yield plane


@pytest.fixture(scope="session")
def admin(plane):
    return plane.admin


@pytest.fixture
def namespace(admin):
    """A new namespace in `plane`."""
    return admin.namespace(f"test-{secrets.token_hex(4)}")


@pytest.fixture(scope="module")
def managed_plane():
    """A module's own control plane, where controllers run and pods become ready. It has a `.kubelet`."""
    with ControlPlane() as plane:
        plane.install_custom_kinds()
        plane.start_controllers()
        with Kubelet(plane.admin) as plane.kubelet:
            yield plane


@pytest.fixture
def no_cluster_configured(monkeypatch, tmp_path):
    """Keeps the developer's own kubeconfig, pod and proxies out of a test."""
    binary("kubectl")  # it is found under the real home directory
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("KUBECONFIG", "KUBERNETES_SERVICE_HOST", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.lower(), raising=False)
