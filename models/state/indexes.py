"""An index maps each key to its members. It keeps no key without members, so that it does not grow forever."""

from typing import Any, TypeVar

Key = TypeVar("Key")
Member = TypeVar("Member")


def discard(index: dict[Key, dict[Member, Any]], key: Key, member: Member) -> bool:
    """Remove a member, and return whether the key has none left."""
    members = index.get(key, {})
    members.pop(member, None)
    if not members:
        index.pop(key, None)
    return not members
