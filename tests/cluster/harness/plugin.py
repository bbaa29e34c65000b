"""A kubeconfig's exec credential plugin."""

import json

_API = "client.authentication.k8s.io/v1"


class Plugin:
    """It prints whatever was last given to `issue`."""

    def __init__(self, directory):
        self._issued, self._runs = directory / "issued.json", directory / "runs"
        self.script = directory / "log-in"
        self.script.write_text(f'#!/bin/sh\necho "$KUBERNETES_EXEC_INFO" >> "{self._runs}"\ncat "{self._issued}"\n')
        self.script.chmod(0o755)

    def user(self, **fields):
        return {"exec": {"apiVersion": _API, "command": str(self.script), "interactiveMode": "Never"} | fields}

    def issue(self, **status):
        draft = self._issued.with_suffix(".new")
        draft.write_text(json.dumps({"apiVersion": _API, "kind": "ExecCredential", "status": status}))
        draft.replace(self._issued)

    @property
    def requests(self):
        return [json.loads(line) for line in self._runs.read_text().splitlines() if line]
