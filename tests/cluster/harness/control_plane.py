"""etcd and the API server, and on request the controller manager and the scheduler."""

import http.client
import json
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from base64 import b64encode
from pathlib import Path

from tests.cluster.harness import crds
from tests.cluster.harness.admin import Admin, ApiError
from tests.cluster.harness.binaries import binary
from tests.cluster.harness.certificates import Authority
from tests.cluster.harness.waiting import wait_for


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class ControlPlane:
    """`with ControlPlane() as plane:` gives a plain Kubernetes API with RBAC on. `flags` go to the API server."""

    def __init__(self, *flags):
        self._flags = flags
        self._programs = {}
        self.directory = Path(tempfile.mkdtemp(prefix="rolltrace-control-plane-"))
        self.port, self._etcd_port = free_port(), free_port()
        self.url = f"https://127.0.0.1:{self.port}"
        self.authority = Authority(self.directory)
        self.serving = self.authority.server()
        self.token = secrets.token_hex(16)
        self.admin = Admin(self.port, self.authority.own.certificate, self.token)
        self.kubeconfig = self.write_kubeconfig()

    def __enter__(self):
        try:
            self._start_etcd()
            self.start_api_server()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for name in reversed(list(self._programs)):
            self._stop(name)
        shutil.rmtree(self.directory)

    def install_custom_kinds(self):
        """Serve the OpenShift, OLM and add-on kinds."""
        crds.install(self.admin, *map(crds.definition_of, crds.CUSTOM_KINDS))

    def start_api_server(self):
        tokens = self.directory / "tokens.csv"
        tokens.write_text(f"{self.token},admin,admin,system:masters\n")
        self._start(
            "kube-apiserver",
            f"--etcd-servers=http://127.0.0.1:{self._etcd_port}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            f"--secure-port={self.port}",
            f"--tls-cert-file={self.serving.certificate}",
            f"--tls-private-key-file={self.serving.key}",
            f"--client-ca-file={self.authority.own.certificate}",
            f"--token-auth-file={tokens}",
            "--authorization-mode=RBAC",
            "--service-account-issuer=https://kubernetes.default.svc",
            f"--service-account-key-file={self.serving.key}",
            f"--service-account-signing-key-file={self.serving.key}",
            "--service-cluster-ip-range=10.0.0.0/20",
            *self._flags,
        )
        self._wait("kube-apiserver", lambda: self.admin.request("GET", "/readyz") == "ok")

    def stop_api_server(self):
        self._stop("kube-apiserver")

    def restart_api_server(self):
        self.stop_api_server()
        self.start_api_server()

    def start_controllers(self):
        # No kubelet sends heartbeats, so the node controller would mark every node and pod as not ready.
        self._start_client("kube-controller-manager", "--controllers=*,-node-lifecycle-controller")
        self._wait("kube-controller-manager", lambda: self.admin.get("ServiceAccount", "default", "kube-public"))

    def start_scheduler(self):
        self._start_client("kube-scheduler")

    def pid_of(self, program):
        return self._programs[program][0].pid

    def compact(self):
        """Make etcd forget its history."""
        key = b64encode(b"revision").decode()
        self._etcd("compaction", revision=self._etcd("put", key=key)["header"]["revision"], physical=True)

    def store(self, values):
        """Write JSON to etcd's keys in one transaction, or delete those given None. Watchers see it as any change."""
        requests = []
        for key, value in values.items():
            entry = {"key": b64encode(key.encode()).decode()}
            put = value and {"requestPut": entry | {"value": b64encode(value).decode()}}
            requests.append(put or {"requestDeleteRange": entry})
        self._etcd("txn", success=requests)

    def write_kubeconfig(self, user=None, **cluster):
        """A new kubeconfig: the administrator's, unless `user` is given. Keywords replace the cluster's fields."""
        authority = b64encode(self.authority.own.certificate.read_bytes()).decode()
        fields = {"server": self.url, "certificate-authority-data": authority}
        fields |= {key.replace("_", "-"): value for key, value in cluster.items()}
        document = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "test",
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "clusters": [{"name": "test", "cluster": {key: value for key, value in fields.items() if value}}],
            "users": [{"name": "test", "user": {"token": self.token} if user is None else user}],
        }
        path = self.directory / f"kubeconfig-{secrets.token_hex(4)}"
        path.write_text(json.dumps(document, indent=2))
        return path

    def kubeconfig_of(self, account, namespace):
        """A kubeconfig with the token of a ServiceAccount, which must exist."""
        return self.write_kubeconfig({"token": self.admin.token(account, namespace)})

    def kubectl(self, *arguments, input=None):
        command = [binary("kubectl"), "--kubeconfig", self.kubeconfig, "--cache-dir", self.directory, *arguments]
        return subprocess.run(command, input=input, stdout=subprocess.PIPE, text=True, check=True).stdout

    def _start_etcd(self):
        clients, peers = f"http://127.0.0.1:{self._etcd_port}", f"http://127.0.0.1:{free_port()}"
        self._start(
            "etcd",
            f"--data-dir={self.directory / 'etcd'}",
            f"--listen-client-urls={clients}",
            f"--advertise-client-urls={clients}",
            f"--listen-peer-urls={peers}",
            f"--initial-advertise-peer-urls={peers}",
            f"--initial-cluster=default={peers}",
            # Without these notices, the API server cannot tell that its cache of a quiet kind is fresh.
            ETCD_EXPERIMENTAL_WATCH_PROGRESS_NOTIFY_INTERVAL="1s",
        )
        self._wait("etcd", lambda: self._etcd("range", key="AA=="))

    def _etcd(self, call, **body):
        connection = http.client.HTTPConnection("127.0.0.1", self._etcd_port, timeout=60)
        try:
            connection.request("POST", f"/v3/kv/{call}", json.dumps(body))
            response = connection.getresponse()
            if response.status != 200:
                raise ApiError(response.status, response.read().decode())
            return json.load(response)
        finally:
            connection.close()

    def _start_client(self, name, *flags):
        self._start(name, f"--kubeconfig={self.kubeconfig}", "--leader-elect=false", "--secure-port=0", *flags)

    def _start(self, name, *flags, **environment):
        with (self.directory / f"{name}.log").open("ab") as log:
            program = subprocess.Popen(
                [binary(name), *flags], stdout=log, stderr=log, env=os.environ | environment, start_new_session=True
            )
        # The guard's input closes when this process ends, however it ends, so no server outlives it.
        guard = ["sh", "-c", f"read _; kill -9 {program.pid}"]
        self._programs[name] = program, subprocess.Popen(guard, stdin=subprocess.PIPE, start_new_session=True)

    def _stop(self, name):
        program, guard = self._programs.pop(name)
        for process in (guard, program):
            process.kill()
            process.communicate()

    def _wait(self, name, ready):
        def answers():
            if self._programs[name][0].poll() is not None:
                raise RuntimeError(f"{name} stopped:\n{(self.directory / f'{name}.log').read_text()[-3000:]}")
            try:
                return ready()
            except (OSError, http.client.HTTPException, ApiError):
                return False

        wait_for(answers, f"{name} to start", 180)
