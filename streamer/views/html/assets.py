"""The page's script and styles, joined so that one file holds them all."""

import re
from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files

_STYLES = ("theme.css", "page.css", "timeline.css")
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./([\w.]+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)


@cache
def styles() -> str:
    return "\n".join(_read(f"styles/{name}") for name in _STYLES)


@cache
def script() -> str:
    """An inline module cannot import, so the modules share one scope, each after those that it imports."""
    modules: dict[str, str] = {}

    def add(name: str) -> None:
        source = _read(f"scripts/{name}")
        for imported in _IMPORT.findall(source):
            if imported not in modules:
                add(imported)
        modules[name] = _EXPORT.sub("", _IMPORT.sub("", source))

    add("main.js")
    return "\n".join(modules.values())


def policy(*, live: bool) -> str:
    """Nothing runs but our own script, and nothing is fetched but a live page's next version."""
    sources = f"default-src 'none'; script-src {_digest(script())}; style-src {_digest(styles())}; img-src data:"
    return f"{sources}; base-uri 'none'; form-action 'none'" + "; connect-src 'self'" * live


def _digest(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


def _read(name: str) -> str:
    return (files(__package__) / name).read_text(encoding="utf-8")
