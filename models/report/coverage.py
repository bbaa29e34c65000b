"""What the evidence covers."""

from datetime import datetime

from msgspec import Struct, field


class Span(Struct, frozen=True):
    since: datetime | None = field(default=None, name="from")
    until: datetime | None = field(default=None, name="to")


class Gap(Struct, frozen=True):
    kinds: tuple[str, ...]  # empty: every kind
    since: datetime = field(name="from")
    until: datetime | None = field(name="to")
    reason: str


class Skip(Struct, frozen=True):
    where: str
    reason: str


class RuleNotRun(Struct, frozen=True):
    rule: str
    reason: str


class Source(Struct, frozen=True):
    name: str
    format: str


class Coverage(Struct, frozen=True, kw_only=True):
    observations: int = 0
    kinds: dict[str, int] = {}
    gaps: tuple[Gap, ...] = ()
    skipped: tuple[Skip, ...] = ()
    rules_not_run: tuple[RuleNotRun, ...] = ()
    sources: tuple[Source, ...] = ()
    unwatched: dict[str, str] = {}
    notices: tuple[str, ...] = ()
