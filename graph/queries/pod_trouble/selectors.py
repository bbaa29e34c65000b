"""Label selectors, in words."""

from collections.abc import Sequence

from models.objects.meta import Requirement, Selector

_OPERATORS = {"NotIn": "not in", "Gt": ">", "Lt": "<"}


def spell_selector(selector: Selector) -> str:
    pairs = [Requirement(key, "In", (value,)) for key, value in selector.match_labels.items()]
    return spell_requirements([*pairs, *selector.match_expressions])


def spell_requirements(requirements: Sequence[Requirement]) -> str:
    return " and ".join(map(_spell, requirements))


def _spell(each: Requirement) -> str:
    if each.operator in ("Exists", "DoesNotExist"):
        return f"{each.key} {'exists' if each.operator == 'Exists' else 'does not exist'}"
    if each.operator == "In" and len(each.values) == 1:
        return f"{each.key}={each.values[0]}"
    values = ", ".join(each.values)
    return f"{each.key} {_OPERATORS.get(each.operator, 'in')} " + (f"({values})" if "In" in each.operator else values)
