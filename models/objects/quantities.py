"""Amounts of a resource, such as `250m` of cpu or `2Gi` of memory."""

import re
from decimal import Decimal
from functools import lru_cache
from math import ceil

Quantity = str | int | float  # YAML written by hand leaves the quotes off
Amounts = dict[str, Quantity]  # by resource

_BINARY = {f"{letter}i": 1024**power for power, letter in enumerate("KMGTPE", 1)}
_DECIMAL = {letter: Decimal(1000) ** power for power, letter in enumerate(["n", "u", "m", "", *"kMGTPE"], -3)}
_SIZES = _BINARY | {suffix: int(unit) for suffix, unit in _DECIMAL.items() if unit >= 1}
_QUANTITY = re.compile(r"(\d{1,30}(?:\.\d{0,30})?|\.\d{1,30})([eE][-+]?\d{1,2}|[KMGTPE]i|[numkMGTPE]?)")


@lru_cache(maxsize=4096)
def amount(quantity: Quantity) -> Decimal:
    """In cores, bytes or pieces. What is not a quantity is 0."""
    if (found := _QUANTITY.fullmatch(str(quantity).strip())) is None:
        return Decimal()
    number, suffix = found.groups()
    unit = _BINARY.get(suffix) or _DECIMAL.get(suffix)
    return Decimal(number) * unit if unit else Decimal(number + suffix)


def canonical_size(size: str) -> str:
    """One spelling for equal sizes, such as 1Gi for 1024Mi. What is not a size stays as it is."""
    if not (in_bytes := ceil(amount(size))):
        return size
    suffix = max((suffix for suffix, unit in _SIZES.items() if in_bytes % unit == 0), key=_SIZES.__getitem__)
    return f"{in_bytes // _SIZES[suffix]}{suffix}"


def spell_amount(resource: str, value: Decimal) -> str:
    """As a manifest would write it, to one decimal place."""
    if any(word in resource for word in ("memory", "storage", "hugepages")):
        for suffix, unit in reversed(_BINARY.items()):
            if value >= unit:
                return f"{value / unit:.1f}".removesuffix(".0") + suffix
    return f"{value:.0f}" if value == value.to_integral_value() else f"{value * 1000:.0f}m"
