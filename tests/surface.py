"""All that a user's program may rely on, a line each. `python -m tests.surface` prints it."""

import inspect
import re
from pathlib import Path

import msgspec.inspect as types
import typer

import streamer
from graph import rules
from models.answer import Answer
from models.report import Graph, News, Report
from streamer.cli.app import build_app
from streamer.config import ConfigFile
from streamer.fleet.comparison import Comparison
from streamer.fleet.summary import Fleet
from streamer.views.reference import Page

SERVICE = Path(streamer.__file__).with_name("service")
DOCUMENTS = (Report, Graph, News, Answer, Comparison, Fleet, Page, ConfigFile)


def surface():
    return sorted({*python(), *command_line(), *rule_names(), *service(), *fields(types.multi_type_info(DOCUMENTS))})


def python():
    yield from (f"python streamer.{name}" for name in streamer.__all__)
    yield from (f"python streamer.diagnose({name})" for name in inspect.signature(streamer.diagnose).parameters)


def command_line():
    for name, command in typer.main.get_command(build_app()).commands.items():
        yield f"command {name}"
        for parameter in command.params:
            flags = [each for each in parameter.opts if each.startswith("-")]
            yield from (f"command {name} {each}" for each in flags or [parameter.metavar])
            choices = re.fullmatch(r"<(.*\|.*)>", parameter.display_type(typer.Context(command)))
            yield from (f"command {name} {flags[-1]}={each}" for each in (choices[1].split("|") if choices else ()))


def rule_names():
    for rule in rules.explanations():
        yield f"rule {rule}"
        yield from (f"rule {rule}.{name}" for name in rules.thresholds(rule))


def service():
    source = "".join(path.read_text(encoding="utf-8") for path in SERVICE.glob("*.py"))
    yield from (f"route {path}" for path in re.findall(r'"(/[\w.]*)":', source))
    yield from (f"metric {name}" for name in re.findall(r'"(rolltrace_\w+)"', source))


def fields(infos, place=""):
    """Each field by its name in JSON, and by its name in Python where that differs; and each value of a choice."""
    for info in infos:
        match info:
            case types.StructType():
                for each in info.fields:
                    name = f"{info.cls.__name__}.{each.encode_name}"
                    yield f"field {name}" + (f" ({each.name})" if each.name != each.encode_name else "")
                    yield from fields([each.type], name)
            case types.EnumType():
                yield from (f"value {info.cls.__name__}={each.value}" for each in info.cls)
            case types.LiteralType():
                yield from (f"value {place}={each}" for each in info.values)
            case types.UnionType():
                yield from fields(info.types, place)
            case types.CollectionType():
                yield from fields([info.item_type], place)
            case types.DictType():
                yield from fields([info.value_type], place)


if __name__ == "__main__":
    print(*surface(), sep="\n")
