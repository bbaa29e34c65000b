"""What a user can set."""

from datetime import timedelta
from fnmatch import fnmatchcase

from msgspec import Struct


class Threshold(Struct, frozen=True):
    name: str
    default: timedelta
    meaning: str
    follows: "Threshold | None" = None  # if the user sets only that one, its value replaces this default


class Silence(Struct, frozen=True, forbid_unknown_fields=True):
    """A known finding, turned into `info`. `object` is a shell-style pattern for any of its objects."""

    rule: str
    reason: str
    object: str = "*"

    def covers(self, rule: str, objects: tuple[str, ...]) -> bool:
        return rule == self.rule and any(fnmatchcase(name, self.object) for name in objects)


class Settings(Struct, frozen=True):
    thresholds: dict[str, dict[str, timedelta]] = {}  # by rule, then by name
    silences: tuple[Silence, ...] = ()
    # An install has no fixed order, so a fault that begins during one is `info` until it has lasted this long.
    install_patience: timedelta = timedelta(minutes=30)

    def limit(self, rule: str, threshold: Threshold) -> timedelta:
        chosen = self.thresholds.get(rule, {})
        default = chosen.get(threshold.follows.name, threshold.default) if threshold.follows else threshold.default
        return chosen.get(threshold.name, default)
