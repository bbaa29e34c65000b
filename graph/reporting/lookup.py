"""The object that a user means, in our spelling or in kubectl's."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from models.errors import InputError
from models.kinds.catalog import Catalog
from models.refs import Ref
from models.words import listing

_API_VERSION = re.compile(r"^(\w+)\.v\d+(?:(?:alpha|beta)\d+)?(?=\.)")  # as in kafkas.v1beta2.kafka.strimzi.io


def find_object(asked: Ref, names: Iterable[str], catalog: Catalog | None = None) -> str:
    """The namespace can be left out where only one object has the name. A catalog adds custom kinds' spellings."""
    every = set(names)
    if str(asked) in every:
        return str(asked)
    spelled = _API_VERSION.sub(r"\1", asked.kind.lower())
    kinds = {spelled, *(each.lower() for each in (catalog.labels_spelled(spelled) if catalog else ()))}
    alike = sorted(name for name in every if {kind := name.partition("/")[0].lower(), kind.partition(".")[0]} & kinds)
    same = [name for name in alike if name.rpartition("/")[2].lower() == asked.name.lower()]
    # kubectl ignores -n for a kind without namespaces.
    same = [name for name in same if not asked.namespace or name.split("/")[1:-1] in ([], [asked.namespace.lower()])]
    if len(same) == 1:
        return same[0]
    if same:
        raise InputError(f"{asked} could be {listing(same, last='or')}; give the namespace or the whole name")
    close = get_close_matches(str(asked), alike, n=1)
    hint = f"; did you mean {close[0]}?" if close else "" if alike else f", nor any other {asked.kind}"
    raise InputError(f"the evidence has no {asked}{hint}")
