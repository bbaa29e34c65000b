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


_INPUTS = "Recordings, must-gathers, kubectl dumps, watch streams or logs: files, folders or archives. - is stdin."
Inputs = Annotated[list[str], Argument(metavar="INPUT", help=_INPUTS, show_default=False)]
OptionalInputs = Annotated[list[str] | None, Argument(metavar="INPUT", help=_INPUTS, show_default=False)]

Output = Annotated[
    Format | None,
    Option("-o", "--output", case_sensitive=False, help="The format. Default: from --out's extension, else text."),
]
TextOrJson = Annotated[Plain, Option("-o", "--output", case_sensitive=False, help="The format.")]
Out = Annotated[Path | None, Option("--out", metavar="FILE", help="Write to this file instead of standard output.")]
FailOn = Annotated[
    Level | None,
    Option(
        "--fail-on",
        case_sensitive=False,
        help="Exit with 1 if a finding has this severity or higher. A failed custom resource counts as an error, "
        "and a progressing one as a warning.",
    ),
]
Everything = Annotated[
    bool, Option("--all", help="In text output, show every finding, all evidence and every operator.")
]
Config = Annotated[
    Path | None, Option("--config", metavar="FILE", help="A TOML file that sets thresholds and silences findings.")
]
Release = Annotated[
    Path | None,
    Option("--release", metavar="DIR|ARCHIVE", help="The target OpenShift release, from `oc adm release extract`."),
]
Baseline = Annotated[
    str | None,
    Option("--baseline", metavar="INPUT", help="A recording of an earlier update, to estimate the time left."),
]

Since = Annotated[str | None, Option("--since", metavar="TIME", help="Leave out what ended before this time.")]
Until = Annotated[
    str | None,
    Option("--until", "--at", metavar="TIME", help="Stop reading at this time (UTC), and show the state then."),
]
Now = Annotated[
    str | None,
    Option("--now", metavar="TIME", help="Use this as the current time. Default: the end of the evidence."),
]
Namespaces = Annotated[
    list[str] | None,
    Option("-n", "--namespace", metavar="NAME", help="Only this namespace and cluster-scoped objects. Repeatable."),
]
Year = Annotated[
    int | None, Option("--year", min=2000, max=2200, metavar="YEAR", help="The year, for logs that do not state it.")
]
Logs = Annotated[
    bool, Option("--logs", help="Quote the log line that says why a container crashed. Logs may hold secrets.")
]

Live = Annotated[bool, Option("--live", help="Read the current state from the cluster, not from files.")]
Kubeconfig = Annotated[Path | None, Option("--kubeconfig", metavar="FILE", help="The kubeconfig file, as in kubectl.")]
Context = Annotated[str | None, Option("--context", metavar="NAME", help="The kubeconfig context, as in kubectl.")]
AsUser = Annotated[str | None, Option("--as", metavar="USER", help="The user to impersonate.")]
AsGroups = Annotated[
    list[str] | None, Option("--as-group", metavar="GROUP", help="A group to impersonate. Repeatable.")
]


def cluster_if(
    live: bool, kubeconfig: Path | None, context: str | None, user: str | None, groups: list[str] | None
) -> "Connection | None":
    """The connection for --live, or None without that flag."""
    from streamer.sources.cluster.connection import Connection

    if live:
        return Connection(kubeconfig=kubeconfig, context=context, as_user=user, as_groups=tuple(groups or ()))
    if kubeconfig or context or user or groups:
        raise InputError("--kubeconfig, --context and --as need --live")
    return None
