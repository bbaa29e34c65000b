"""How a tool and a revision are written for people."""

import re

TOOL_NAMES = {"helm": "Helm", "argocd": "Argo CD", "flux": "Flux"}

_DIGEST = re.compile(r"(?:sha(?:1|256):)?([0-9a-f]{7})[0-9a-f]{33,57}\b")


def short_revision(revision: str) -> str:
    """A commit or a digest as Git abbreviates it: `main@sha1:3e0e728cced…` becomes `main@3e0e728`."""
    return _DIGEST.sub(r"\1", revision)
