"""The rollouts that `--wait-for` names."""

import re
from typing import NamedTuple

from models.errors import InputError
from models.kinds import kind_spelled
from models.report import Rollout

_TARGET = re.compile(r"((?:[\w.-]+/){0,2})([\w.-]+)(?:@(\S+))?", re.ASCII)
_SHORTEST_COMMIT = 7


class Target(NamedTuple):
    text: str
    qualifiers: tuple[str, ...]  # a kind or a tool, a namespace, or both
    name: str
    revision: str

    def names(self, rollout: Rollout) -> bool:
        """Whether the rollout belongs to this release, at any revision."""
        return self.name == rollout.name and all(_describes(each, rollout) for each in self.qualifiers)

    def is_at(self, rollout: Rollout) -> bool:
        """A commit may be abbreviated, and may stand after a branch, as in Flux's `main@sha1:3e0e728…`."""
        parts = [rollout.revision, *re.split(r"[,@:/]", rollout.revision)]
        is_commit = len(self.revision) >= _SHORTEST_COMMIT and re.fullmatch(r"[0-9a-f]+", self.revision)
        return any(each.startswith(self.revision) if is_commit else each == self.revision for each in parts)


def parse_target(text: str) -> Target:
    if (found := _TARGET.fullmatch(text.strip())) is None:
        raise InputError(f"--wait-for {text!r} names no release; write it like shop, helm/shop@5 or app/argocd/shop")
    qualifiers, name, revision = found.groups("")
    return Target(text.strip(), tuple(qualifiers.lower().split("/")[:-1]), name.lower(), revision)


def _describes(qualifier: str, rollout: Rollout) -> bool:
    kind = kind_spelled(qualifier)
    return qualifier in (rollout.namespace, rollout.tool) or bool(kind and rollout.object.startswith(f"{kind.label}/"))
