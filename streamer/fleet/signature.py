"""What makes a finding on one cluster the same fault as a finding on another."""

import re

from msgspec import Struct

from models.report import Finding

# Kubernetes draws generated names from this alphabet, which has no vowels.
_RANDOM = "[bcdfghjklmnpqrstvwxz2456789]"
_VARYING = {
    "Node": r".+",
    "Pod": rf"(?<=-)(?:(?:{_RANDOM}{{6,10}}-|\d{{8,}}-)?{_RANDOM}{{5}}|\d+)$",
    "ReplicaSet": rf"(?<=-){_RANDOM}{{6,10}}$",
    "Job": rf"(?<=-)(?:\d+|{_RANDOM}{{5}})$",
    "InstallPlan": rf"(?<=-){_RANDOM}{{5}}$",
    "Secret": rf"(?:(?<=-token-)|(?<=-dockercfg-)){_RANDOM}{{5}}$",
    "ClusterServiceVersion": r"(?<=\.)v?\d.*",
}


class Signature(Struct, frozen=True, order=True):
    rule: str
    subject: str
    cause: str  # empty where the finding names none


def signature(finding: Finding) -> Signature:
    return Signature(finding.rule, _general(finding.subject), _general(finding.cause or ""))


def _general(name: str) -> str:
    """The object's name, with a star for the part that differs from cluster to cluster."""
    where, slash, last = name.rpartition("/")
    pattern = _VARYING.get(where.partition("/")[0])
    return where + slash + (re.sub(pattern, "*", last, count=1) if pattern else last)
