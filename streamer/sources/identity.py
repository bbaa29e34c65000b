"""Which cluster each input is from."""

from models.errors import InputError
from models.objects.meta import Object
from models.objects.openshift import ClusterVersion
from models.refs import Ref

_KUBE_SYSTEM = Ref("Namespace", "", "kube-system")


class Identities:
    """A cluster is known by its clusterID, else by the UID of kube-system."""

    def __init__(self) -> None:
        self._first: dict[str, tuple[str, str]] = {}
        self._known: dict[str, set[str]] = {}

    def note(self, name: str, decoded: Object, ref: Ref) -> None:
        if isinstance(decoded, ClusterVersion):
            self._compare(name, "clusterID", decoded.spec.cluster_id)
        elif ref == _KUBE_SYSTEM:
            self._compare(name, "kube-system UID", decoded.metadata.uid)

    def _compare(self, name: str, mark: str, value: str) -> None:
        if not value:
            return
        self._known.setdefault(mark, set()).add(name)
        other, expected = self._first.setdefault(mark, (name, value))
        if value != expected and name != other:
            raise InputError(f"{other} and {name} are from different clusters: their {mark}s differ")
