"""The arguments and flags that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from models.errors import InputError

if TYPE_CHECKING:
    from streamer.sources.cluster.connection import Connection


class Format(StrEnum):
    """Each has a module of its name in streamer.views.formats."""

    TEXT = "text"
    JSON = "json"
    HTML = "html"
    MARKDOWN = "markdown"
    JUNIT = "junit"


class Plain(StrEnum):
    TEXT = "text"
    JSON = "json"


class Level(StrEnum):
    INFO = "info"
    WARNING = "warning"
    ERROR = "error"


_INPUTS = "Recordings, watch streams, must-gathers, dumps or logs: files, folders or archives. - is standard input."
Inputs = Annotated[list[str], Argument(metavar="INPUT", help=_INPUTS, show_default=False)]
OptionalInputs = Annotated[list[str] | None, Argument(metavar="INPUT", help=_INPUTS, show_default=False)]

Output = Annotated[
    Format | None,
    Option("-o", "--output", case_sensitive=False, help="The format. By default text, or what --out's name implies."),
]
TextOrJson = Annotated[Plain, Option("-o", "--output", case_sensitive=False, help="The format.")]
Out = Annotated[Path | None, Option("--out", metavar="FILE", help="Write to this file instead of standard output.")]
FailOn = Annotated[
    Level | None, Option("--fail-on", case_sensitive=False, help="Exit with 1 if a finding is this severe, or worse.")
]
Everything = Annotated[
    bool, Option("--all", help="In text, fold nothing away: every finding, its whole evidence, every operator.")
]
Config = Annotated[Path | None, Option("--config", metavar="FILE", help="Thresholds and silences, in TOML.")]
Release = Annotated[
    Path | None,
    Option("--release", metavar="DIR|ARCHIVE", help="The target release, from `oc adm release extract`."),
]
Baseline = Annotated[
    str | None,
    Option("--baseline", metavar="INPUT", help="Estimate the time left from this earlier, complete update."),
]

Since = Annotated[str | None, Option("--since", metavar="TIME", help="Leave out what was over by then.")]
Until = Annotated[
    str | None,
    Option("--until", "--at", metavar="TIME", help="Stop there, and show the state at that moment. Times are UTC."),
]
Now = Annotated[
    str | None,
    Option("--now", metavar="TIME", help="Measure running durations up to then, not to the end of the evidence."),
]
Namespaces = Annotated[
    list[str] | None,
    Option("-n", "--namespace", metavar="NAME", help="Only this namespace, and what is cluster-scoped. Repeatable."),
]
Year = Annotated[
    int | None, Option("--year", min=2000, max=2200, metavar="YEAR", help="The year of logs whose lines have none.")
]
Logs = Annotated[
    bool, Option("--logs", help="Quote why a crashing container died, from its log. Logs may hold secrets.")
]

Live = Annotated[bool, Option("--live", help="Ask the cluster instead of reading files.")]
Kubeconfig = Annotated[Path | None, Option("--kubeconfig", metavar="FILE", help="As in kubectl.")]
Context = Annotated[str | None, Option("--context", metavar="NAME", help="As in kubectl.")]
AsUser = Annotated[str | None, Option("--as", metavar="USER", help="The user to impersonate.")]
AsGroups = Annotated[
    list[str] | None, Option("--as-group", metavar="GROUP", help="A group to impersonate. Repeatable.")
]


def cluster_if(
    live: bool, kubeconfig: Path | None, context: str | None, user: str | None, groups: list[str] | None
) -> "Connection | None":
    """The cluster that --live asks."""
    from streamer.sources.cluster.connection import Connection

    if live:
        return Connection(kubeconfig=kubeconfig, context=context, as_user=user, as_groups=tuple(groups or ()))
    if kubeconfig or context or user or groups:
        raise InputError("--kubeconfig, --context and --as need --live")
    return None
