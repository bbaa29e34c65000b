"""Which objects belong to which release."""

from collections.abc import Iterable

from models.refs import Ref
from models.state.indexes import discard


class Membership:
    """A relation between objects, which can be asked either way."""

    def __init__(self) -> None:
        self._keys: dict[Ref, tuple[Ref, ...]] = {}
        self._members: dict[Ref, dict[Ref, None]] = {}

    def keys_of(self, ref: Ref) -> tuple[Ref, ...]:
        return self._keys.get(ref, ())

    def members_of(self, key: Ref) -> Iterable[Ref]:
        return self._members.get(key, ())

    def set_keys(self, ref: Ref, keys: tuple[Ref, ...]) -> None:
        old = self._keys.get(ref, ())
        if keys == old:
            return
        for key in old:
            discard(self._members, key, ref)
        self._keys.pop(ref, None)
        if keys:
            self._keys[ref] = keys
        for key in keys:
            self._members.setdefault(key, {})[ref] = None
