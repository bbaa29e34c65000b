"""Read-only commands that confirm a finding. Names come from a cluster, so each word is quoted."""

import shlex
from typing import NamedTuple

from models.refs import Ref


class Commands(NamedTuple):
    program: str  # oc or kubectl

    def run(self, *words: str, namespace: str = "") -> str:
        return shlex.join([self.program, *(["-n", namespace] if namespace else []), *words])

    def get(self, ref: Ref, *flags: str) -> str:
        return self.run("get", f"{ref.kind.lower()}/{ref.name}", *flags, namespace=ref.namespace)

    def describe(self, ref: Ref) -> str:
        return self.run("describe", f"{ref.kind.lower()}/{ref.name}", namespace=ref.namespace)

    def events(self, namespace: str, reason: str) -> str:
        return self.run("get", "events", "--field-selector", f"reason={reason}", namespace=namespace)
