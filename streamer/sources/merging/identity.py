"""Which cluster each input is from."""

from collections.abc import Sequence

from models.errors import InputError
from models.objects.meta import Object
from models.objects.openshift import ClusterVersion
from models.refs import Ref

_KUBE_SYSTEM = Ref("Namespace", "", "kube-system")


class Identities:
    """A cluster is known by its clusterID, else by the UID of kube-system."""

    def __init__(self) -> None:
        self._first: dict[str, tuple[str, str, str]] = {}
        self._known: dict[str, set[str]] = {}

    @property
    def are_known(self) -> bool:
        return bool(self._known)

    def note(self, name: str, decoded: Object, ref: Ref, file: str = "") -> None:
        """`name` is the input's, and `file` is where in it the object is."""
        if isinstance(decoded, ClusterVersion):
            self._compare("clusterID", decoded.spec.cluster_id, name, file or name)
        elif ref == _KUBE_SYSTEM:
            self._compare("kube-system UID", decoded.metadata.uid, name, file or name)

    def unconfirmed(self, groups: Sequence[Sequence[str]]) -> list[str]:
        """The inputs that are not shown to be of the others' cluster. The inputs of one group count as one."""
        by_mark = ([each for each in groups if known.intersection(each)] for known in self._known.values())
        confirmed = max(by_mark, key=len, default=groups[:1])
        return [name for each in groups if each not in confirmed for name in each]

    def _compare(self, mark: str, value: str, name: str, file: str) -> None:
        if not value:
            return
        self._known.setdefault(mark, set()).add(name)
        expected, other, other_file = self._first.setdefault(mark, (value, name, file))
        if value != expected and file != other_file:
            one, two = (other, name) if other != name else (other_file, file)
            raise InputError(f"{one} and {two} are from different clusters: their {mark}s differ")
