"""What is particular to one kind, as data."""

from collections.abc import Callable
from enum import Enum, auto
from functools import partial
from typing import Any, NamedTuple

from models.objects.meta import Object
from models.relations import Relation
from models.status import ObjectHealth


class Keep(Enum):
    """How much of an object may be written to a recording, an export or a page."""

    WHOLE = auto()
    FIELDS = auto()  # only what we read, because the rest of its spec can hold secrets
    METADATA = auto()


class Field(NamedTuple):
    """A field that names another object, with a string or with a `name` and perhaps a `namespace` and `kind`."""

    path: str  # as in the JSON, such as "spec.dependsOn"; a list on the way stands for each of its items
    kind: str  # empty: the kind that the value states, or else the object's own
    relation: Relation
    comes_after: bool = False  # the named object follows this one, as a Secret follows its Certificate


class Kind(NamedTuple):
    name: str
    group: str
    plural: str
    namespaced: bool
    struct: type[Object] | None = None  # None: it is read by convention
    short: tuple[str, ...] = ()
    keep: Keep = Keep.FIELDS
    references: tuple[Field, ...] = ()
    health: Callable[[Any], ObjectHealth] | None = None  # only where convention fails
    qualified: bool = False  # other groups use the same name, or it is to be read as a custom resource

    @property
    def label(self) -> str:
        """The kind as a Ref writes it."""
        return f"{self.name}.{self.group}" if self.qualified else self.name


# For a kind whose spec is known to hold no secret, but for what the redaction removes from every kind.
whole = partial(Kind, keep=Keep.WHOLE)
