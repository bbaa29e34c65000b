import os
import sys
import time
from datetime import timedelta
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from models.errors import InputError
from models.words import parse_duration
from streamer.cli import options
from streamer.cli.output import complain, emit, exit_on

WatchFormat = StrEnum("WatchFormat", ["text", "jsonl", *(each.value for each in options.Format if each != "text")])  # type: ignore[misc]


class LogFormat(StrEnum):
    TEXT = "text"
    JSON = "json"


_SHORTEST_RETENTION = timedelta(seconds=10)
_PATIENCE_AFTER_SIGNAL = 2.0  # seconds to wait for a reader that has stopped reading

_OUTPUT = "The format. text shows a live view, and jsonl prints a line per change. All formats end with the report."
Output = Annotated[WatchFormat | None, Option("-o", "--output", case_sensitive=False, help=_OUTPUT)]
Record = Annotated[Path | None, Option("--record", metavar="FILE", help="Record to this file, or append to it.")]
Duration = Annotated[str | None, Option("--duration", metavar="DURATION", help="Stop after this long: 90s, 3h.")]
UntilComplete = Annotated[
    bool,
    Option(
        "--until-complete",
        help="Stop when the Helm, Argo CD or Flux rollout, or the cluster's update, has finished. Exit with 1 if the "
        "rollout fails, or if --duration runs out first.",
    ),
]
WaitFor = Annotated[
    list[str] | None,
    Option(
        "--wait-for",
        metavar="NAME[@REVISION]",
        help="Like --until-complete, but only for this Helm release, Application, HelmRelease or Kustomization. "
        "Repeatable.",
    ),
]
Kinds = Annotated[
    list[str] | None,
    Option("--kind", metavar="KIND", help="Also watch this kind, even if --discover skips it. Repeatable."),
]
Discover = Annotated[
    bool, Option("--discover/--no-discover", help="Watch the resources of each CRD with a status, up to 200 CRDs.")
]
Listen = Annotated[
    str | None,
    Option("--listen", metavar="[HOST:]PORT", help="Serve the report, probes and metrics. Default host: localhost."),
]
Retain = Annotated[
    str | None,
    Option("--retain", metavar="DURATION", help="Keep only this much history, in memory and in the recording: 7d."),
]
LogStyle = Annotated[LogFormat, Option("--log-format", case_sensitive=False, help="The format of the log on stderr.")]


def command(
    record: Record = None,
    duration: Duration = None,
    until_complete: UntilComplete = False,
    wait_for: WaitFor = None,
    output: Output = None,
    out: options.Out = None,
    unfolded: options.Everything = False,
    fail_on: options.FailOn = None,
    release: options.Release = None,
    baseline: options.Baseline = None,
    config: options.Config = None,
    logs: options.Logs = False,
    kinds: Kinds = None,
    discover: Discover = True,
    listen: Listen = None,
    retain: Retain = None,
    log_format: LogStyle = LogFormat.TEXT,
    kubeconfig: options.Kubeconfig = None,
    context: options.Context = None,
    namespaces: options.Namespaces = None,
    as_user: options.AsUser = None,
    as_groups: options.AsGroups = None,
) -> None:
    """Watch a live cluster, and report faults as they happen.

    Reconnects by itself when the API server restarts. Press Ctrl-C to stop and print the report.

    Example: rolltrace watch --record upgrade.rolltrace
    """
    started = time.monotonic()
    until_complete = until_complete or bool(wait_for)

    from streamer.cli.streams import queued_streams
    from streamer.live.plan import WatchPlan
    from streamer.live.session import watch
    from streamer.live.targets import parse_target
    from streamer.logs import configure_logs
    from streamer.recording import read_recording
    from streamer.replay import new_engine
    from streamer.service.address import parse_address
    from streamer.sources.cluster.connection import Connection
    from streamer.views.live.choice import display_for_people, has_screen
    from streamer.views.live.lines import JsonLines
    from streamer.views.result import Result

    plan = WatchPlan(
        connection=Connection(
            kubeconfig=kubeconfig,
            context=context,
            namespaces=tuple(namespaces or ()),
            as_user=as_user,
            as_groups=tuple(as_groups or ()),
            kinds=tuple(kinds or ()),
            discover=discover,
            logs=logs,
        ),
        record=record,
        duration=None if duration is None else parse_duration(duration),
        until_complete=until_complete,
        wait_for=tuple(map(parse_target, wait_for or ())),
        started=started,
        retain=None if retain is None else _retention(retain),
        listen=None if listen is None else parse_address(listen),
    )
    if out:
        _check_writable(out, record)
    engine = new_engine(config, release, baseline)

    streaming = output == "jsonl" or (output is None and out is not None and out.suffix.lower() == ".jsonl")
    for_people = out is not None or output in (None, "text")
    # `watch | head` ends when head does, unless something else is waiting for the result.
    only_prints = not (record or out or listen or until_complete or (fail_on and duration))
    with queued_streams() as stdout:
        displays = [*([JsonLines(out)] if streaming else []), *([display_for_people()] if for_people else [])]
        # The screen has a line for the connection, and a log would write over it.
        configure_logs(log_format.value, silent=for_people and has_screen() and sys.stderr.isatty())
        ending = watch(engine, plan, displays, lambda: only_prints and stdout.error is not None)
        stdout.patience = _PATIENCE_AFTER_SIGNAL if ending.interrupted else None
        if not ending.began:
            raise Exit(130)

        report = engine.report()
        if not streaming:
            result = Result(report, engine.graph, (lambda: read_recording(record)) if record else tuple, unfolded)
            emit(result, options.Format(output) if output else None, out)
    if ending.error:
        raise ending.error
    completion = ending.completion
    if completion and (completion.failure or not (ending.completed or ending.interrupted)):
        complain(completion.failure or f"not complete after {duration}: {completion.awaited}")
        raise Exit(1)
    counted = completion.counted(report) if completion else None
    for success in completion.successes() if completion and ending.completed else ():
        complain(success)
    exit_on(report, fail_on, counted)


def _retention(text: str) -> timedelta:
    if (length := parse_duration(text)) < _SHORTEST_RETENTION:
        raise InputError(f"--retain {text} would keep next to nothing; write it like 12h or 7d")
    return length


def _check_writable(out: Path, record: Path | None) -> None:
    """Fail at the start, not hours later when the report is written."""
    if record and out.resolve() == record.resolve():
        raise InputError(f"the report would overwrite the recording {record}; give --out another file")
    if out.is_dir() or not os.access(out if out.exists() else out.parent, os.W_OK):
        raise InputError(f"cannot write {out}: it is a folder, its folder is missing, or permission is denied")
