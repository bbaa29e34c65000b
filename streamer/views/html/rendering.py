"""Fill a page's template. Whatever a cluster said stays text: it is escaped, and control characters are spelled out."""

import re
from datetime import UTC, datetime
from functools import cache

import msgspec
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from models import words
from streamer.views.fleet.layout import spell_length, spell_seconds
from streamer.views.html.assets import Assets
from streamer.views.shared.coverage import covered
from streamer.views.shared.findings import period, trigger
from streamer.views.shared.progress import time_left
from streamer.views.shared.spelling import percent
from streamer.views.terminal import plain, spelled_in_json

_OBJECT = re.compile(r"(?<![\w/.:-])([A-Z][\w.]*/[\w.:/-]*\w)")
_LONGEST_UNFOLDED = 280  # as in scripts/common/long-text.js


def render(template: str, assets: Assets, **values: object) -> str:
    html = (
        _environment()
        .get_template(template)
        .render(values, policy=assets.policy, styles=Markup(assets.styles), script=Markup(assets.script))
    )
    return "\n".join(map(plain, html.split("\n")))


def embedded_json(value: object) -> Markup:
    """JSON for a script element. `<` is escaped, so that a string cannot end the element."""
    return Markup(spelled_in_json(msgspec.json.encode(value).decode(), plain).replace("<", r"\u003c"))


def _with_names(sentence: str) -> Markup:
    """Highlight the object names in a sentence."""
    parts = enumerate(_OBJECT.split(sentence))
    return Markup().join(_name(part) if at % 2 else escape(part) for at, part in parts)


def _name(name: str) -> Markup:
    kind, _, rest = name.partition("/")
    namespace, _, last = rest.rpartition("/")
    return Markup('<span class="object">{}<span class="quiet">/{}</span><b>{}</b></span>').format(
        kind, namespace and f"{namespace}/", last
    )


def _start_and_rest(text: str) -> tuple[str, str]:
    if len(text) <= _LONGEST_UNFOLDED * 1.25:
        return text, ""
    cut = max(text.rfind(" ", 0, _LONGEST_UNFOLDED), _LONGEST_UNFOLDED // 2)
    return text[:cut], text[cut:]


def _clock(at: datetime, end: datetime | None) -> str:
    """The time of day, and the date too unless the evidence ends on it."""
    at = at.astimezone(UTC)
    return f"{at:%H:%M:%S}" if end and end.astimezone(UTC).date() == at.date() else f"{at:%Y-%m-%d %H:%M:%S}"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(words=words, spell_seconds=spell_seconds, spell_length=spell_length)
    environment.globals.update(covered=covered, percent=percent, period=period, time_left=time_left)
    environment.globals.update(trigger_words=trigger)
    environment.filters.update(with_names=_with_names, start_and_rest=_start_and_rest, clock=_clock)
    return environment
