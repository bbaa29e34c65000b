"""Where the control plane's programs come from."""

import asyncio
import fcntl
import os
from functools import cache
from pathlib import Path

KUBERNETES = "1.34.3"
ETCD = "3.4.16"


@cache
def binary(name):
    """The path of etcd, kube-apiserver, kube-controller-manager, kube-scheduler or kubectl."""
    assets = os.environ.get("KUBEBUILDER_ASSETS")
    # Kubebuilder's own bundle has no controller manager, so each program is looked for by itself.
    if assets and (Path(assets) / name).exists():
        return Path(assets) / name
    return _installed() / "bin" / name


def _installed():
    cache_home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    prefix = cache_home / "rolltrace" / f"kubernetes-{KUBERNETES}-etcd-{ETCD}"
    prefix.mkdir(parents=True, exist_ok=True)
    with (prefix / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / ".complete").exists():
            asyncio.run(_install(prefix))
            (prefix / ".complete").touch()
    return prefix


async def _install(prefix):
    import rattler

    specs = [f"etcd =={ETCD}", f"kubernetes-server =={KUBERNETES}", f"kubernetes-client =={KUBERNETES}"]
    records = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, show_progress=False)
