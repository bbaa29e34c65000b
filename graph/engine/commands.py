"""Read-only commands that confirm a finding. Names come from a cluster, so each word is quoted."""

import shlex
from typing import NamedTuple

from models.kinds import KINDS
from models.refs import Ref

_SHARED_NAMES = ("operators.coreos.com",)


class Commands(NamedTuple):
    program: str  # oc or kubectl

    def run(self, *words: str, namespace: str = "") -> str:
        return shlex.join([self.program, *(["-n", namespace] if namespace else []), *words])

    def get(self, ref: Ref, *flags: str) -> str:
        return self.run("get", _spelled(ref), *flags, namespace=ref.namespace)

    def describe(self, ref: Ref) -> str:
        return self.run("describe", _spelled(ref), namespace=ref.namespace)

    def events(self, namespace: str, reason: str) -> str:
        return self.run("get", "events", "--field-selector", f"reason={reason}", namespace=namespace)


def _spelled(ref: Ref) -> str:
    """With the group, where another installed kind may have the same name, such as Subscription."""
    known = KINDS.get(ref.kind)
    kind = f"{ref.kind}.{known.group}" if known and not known.qualified and known.group in _SHARED_NAMES else ref.kind
    return f"{kind.lower()}/{ref.name}"
