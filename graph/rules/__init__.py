"""The rules. Each Rule class in a module of this package is found and run."""

import pkgutil
from functools import cache
from importlib import import_module
from typing import Any

from graph.engine.rule import Explanation, Rule
from models.settings import Threshold


@cache
def rule_classes() -> tuple[type[Rule[Any]], ...]:
    return tuple(
        member
        for module in _modules()
        for member in vars(module).values()
        if isinstance(member, type) and issubclass(member, Rule) and member.__module__ == module.__name__
    )


@cache
def explanations() -> dict[str, Explanation]:
    """By name. A module may also explain a rule that only preflight applies."""
    found = (member for module in _modules() for member in vars(module).values() if isinstance(member, Explanation))
    return dict(sorted({about.name: about for about in found}.items()))


def variants(name: str) -> list[str]:
    return [rule.variant for rule in rule_classes() if rule.about.name == name and rule.variant]


def thresholds(name: str) -> dict[str, Threshold]:
    return {each.name: each for rule in rule_classes() if rule.about.name == name for each in rule.thresholds}


def _modules() -> list[Any]:
    return [import_module(module.name) for module in pkgutil.walk_packages(__path__, f"{__name__}.")]
