"""A page's script and styles, joined so that one file holds them all."""

import posixpath
import re
from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import NamedTuple

_IMPORT = re.compile(r'^import \{[^}]*\} from "([\w./-]+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)


class Assets(NamedTuple):
    styles: str
    script: str
    policy: str


@cache
def assets(script: str, *styles: str, live: bool = False) -> Assets:
    """By the policy, nothing runs but our own script, and nothing is fetched but a live page's next version."""
    css = "\n".join(_read(f"styles/{name}.css") for name in ("theme", "base", "header", *styles, "narrow", "print"))
    code = _bundle(script)
    sources = f"default-src 'none'; script-src {_digest(code)}; style-src {_digest(css)}; img-src data:"
    return Assets(css, code, f"{sources}; base-uri 'none'; form-action 'none'" + "; connect-src 'self'" * live)


def _bundle(main: str) -> str:
    """An inline module cannot import, so the modules share one scope, each after those that it imports."""
    modules: dict[str, str] = {}

    def add(name: str) -> None:
        source = _read(f"scripts/{name}")
        for relative in _IMPORT.findall(source):
            if (imported := posixpath.normpath(posixpath.join(posixpath.dirname(name), relative))) not in modules:
                add(imported)
        modules[name] = _EXPORT.sub("", _IMPORT.sub("", source))

    add(main)
    return "\n".join(modules.values())


def _digest(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


def _read(name: str) -> str:
    return (files(__package__) / name).read_text(encoding="utf-8")
