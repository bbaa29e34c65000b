"""Limits on the size of input. Each is well above what real clusters produce; docs/evidence.md states them."""

from models.errors import InputError

MIB = 1 << 20

OBJECT_BYTES = 16 * MIB  # etcd stores 1.5 MiB at most, and indented text is a few times that
FILE_BYTES = 400 * MIB  # for a file that is read whole: a dump or an interval file, but no stream or log
NESTING = 200
VALUES = 1_000_000  # in one object
ALIAS_BYTES = 4 * MIB  # that YAML aliases may add to a document
ITEMS = 2_000_000  # in one list
MEMBERS = 250_000
ARCHIVE_DEPTH = 3  # of archives inside one another
FREE_MEMBERS = 10_000
MEMBER_BYTES = 16  # the least that a member takes on average, once past FREE_MEMBERS; a UID alone takes as much
HEADER_BYTES = 16 * 1024  # a member's long name or attributes in a tar archive
FREE_EXPANSION_BYTES = 64 * MIB
EXPANSION = 500  # times the compressed size, once past FREE_EXPANSION_BYTES
UNREADABLE = 50_000  # lines or items of one file, after which the rest of it is left out
BLANK_BYTES = MIB  # in a row

CUT_OFF = "it is cut off"
TOO_DEEP = f"it is nested deeper than the limit of {NESTING} levels"
TOO_MANY_VALUES = f"one object has over {VALUES:,} values, which is the limit"
TOO_LONG = f"it has over {ITEMS:,} items, which is the limit"
TOO_DAMAGED = f"over {UNREADABLE:,} of its lines or items cannot be read, which is the limit"


class Damaged(ValueError):
    """A line, object or file that is left out while the rest is read. The message quotes nothing of it."""


class OverLimit(InputError):
    """Input that we refuse to go on with."""


def over(what: str, size: int) -> str:
    return f"{what} is over the limit of {size // MIB} MiB"
