"""How an object is named."""

from functools import lru_cache
from typing import NamedTuple

from models.errors import InputError
from models.kinds import KINDS, kind_label, kind_spelled
from models.objects.cluster import ACCOUNT_USER_PREFIX


class Ref(NamedTuple):
    """An object's identity. Outside the well-known kinds, `kind` is `Kind.group`."""

    kind: str
    namespace: str
    name: str

    def __str__(self) -> str:
        return "/".join(filter(None, self))

    @property
    def bare_kind(self) -> str:
        """The kind without its group."""
        return self.kind.partition(".")[0]


CLUSTER_VERSION = Ref("ClusterVersion", "", "version")
NODE_OPERATOR = Ref("ClusterOperator", "", "machine-config")


def parse_ref(text: str, namespace: str = "") -> Ref:
    """Read our spelling or kubectl's. The namespace stays empty when neither argument gives one."""
    spelled, *rest = text.strip().split("/")
    known = kind_spelled(spelled)
    kind = known.label if known else spelled
    if not rest and kind == CLUSTER_VERSION.kind:
        return CLUSTER_VERSION
    if len(rest) not in (1, 2) or not all([spelled, *rest]):
        raise InputError(f"{text!r} does not name an object; write it like co/dns or Deployment/shop/api")
    if len(rest) == 2:
        return Ref(kind, *rest)
    return Ref(kind, "" if known and not known.namespaced else namespace, rest[0])


def ref_named(name: str) -> Ref:
    """The reverse of `str`, for a name in a report."""
    kind, _, rest = name.partition("/")
    namespace, _, last = rest.rpartition("/")
    return Ref(kind, namespace, last)


def owner_namespace(kind: str, namespace: str) -> str:
    """An owner reference has no namespace: it is the owned object's, unless the owner's kind has none."""
    known = KINDS.get(kind)
    return namespace if known is None or known.namespaced else ""


@lru_cache(maxsize=4096)
def related_ref(api_version: str, kind: str, namespace: str, name: str) -> Ref:
    """What an owner reference or an Event points to, from an object in that namespace."""
    label = kind_label(api_version, kind)
    return Ref(label, owner_namespace(label, namespace), name)


def account_user(account: Ref) -> str:
    """The user name under which a ServiceAccount makes requests."""
    return f"{ACCOUNT_USER_PREFIX}{account.namespace}:{account.name}"
