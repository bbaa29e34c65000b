"""Where the control plane's programs come from."""

import asyncio
import fcntl
import os
from functools import cache
from pathlib import Path

KUBERNETES = "1.34.3"
ETCD = "3.4.16"
HELM = "4.2.0"


@cache
def binary(name):
    """The path of etcd, kube-apiserver, kube-controller-manager, kube-scheduler or kubectl."""
    assets = os.environ.get("KUBEBUILDER_ASSETS")
    # Kubebuilder's own bundle has no controller manager, so each program is looked for by itself.
    if assets and (Path(assets) / name).exists():
        return Path(assets) / name
    specs = [f"etcd =={ETCD}", f"kubernetes-server =={KUBERNETES}", f"kubernetes-client =={KUBERNETES}"]
    return _installed(f"kubernetes-{KUBERNETES}-etcd-{ETCD}", specs) / "bin" / name


@cache
def helm():
    return _installed(f"helm-{HELM}", [f"kubernetes-helm =={HELM}"]) / "bin" / "helm"


def _installed(name, specs):
    cache_home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    prefix = cache_home / "rolltrace" / name
    prefix.mkdir(parents=True, exist_ok=True)
    with (prefix / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / ".complete").exists():
            asyncio.run(_install(prefix, specs))
            (prefix / ".complete").touch()
    return prefix


async def _install(prefix, specs):
    import rattler

    records = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, show_progress=False)
