"""An index maps each key to its members. It keeps no key without members, so that it does not grow forever."""

from collections.abc import Iterable
from typing import Any, Generic, TypeVar

Key = TypeVar("Key")
Member = TypeVar("Member")


def discard(index: dict[Key, dict[Member, Any]], key: Key, member: Member) -> bool:
    """Remove a member, and return whether the key has none left."""
    members = index.get(key, {})
    members.pop(member, None)
    if not members:
        index.pop(key, None)
    return not members


class Subscriptions(Generic[Key, Member]):
    """An index that also knows each member's keys, so that a member can leave all of them at once."""

    def __init__(self) -> None:
        self.members: dict[Key, dict[Member, None]] = {}
        self._keys: dict[Member, set[Key]] = {}

    def add(self, member: Member, keys: Iterable[Key]) -> None:
        for key in keys:
            self.members.setdefault(key, {})[member] = None
            self._keys.setdefault(member, set()).add(key)

    def remove(self, member: Member) -> None:
        for key in self._keys.pop(member, ()):
            discard(self.members, key, member)
