from dataclasses import replace
from typing import Annotated

from typer import Option

from streamer.cli import options
from streamer.cli.output import emit, exit_on
from streamer.cli.progress import reading_progress

Speed = Annotated[
    float | None,
    Option("--speed", min=0.001, metavar="FACTOR", help="First play the input in the live view, at this speed: 60."),
]


def command(
    inputs: options.Inputs,
    output: options.Output = None,
    out: options.Out = None,
    unfolded: options.Everything = False,
    fail_on: options.FailOn = None,
    release: options.Release = None,
    baseline: options.Baseline = None,
    config: options.Config = None,
    since: options.Since = None,
    until: options.Until = None,
    now: options.Now = None,
    namespaces: options.Namespaces = None,
    year: options.Year = None,
    logs: options.Logs = False,
    speed: Speed = None,
) -> None:
    """Diagnose an upgrade or rollout from saved files.

    The format of each INPUT is detected from its content. Several inputs are merged by time. Write a TIME as
    2026-03-25T14:30:00Z, as 14:30, or as +20m from the start.

    Example: rolltrace replay must-gather.tar.gz --out report.html
    """
    from streamer.replay import Replay

    replay = Replay(inputs, None, config, release, since, until, now, namespaces or (), year, logs, baseline=baseline)
    if speed:
        from streamer.live.playback import play

        result = replay.run(lambda engine, facts: play(engine, facts, speed))
    else:
        with reading_progress() as progress:
            result = replace(replay, progress=progress).run()
    emit(replace(result, unfolded=unfolded), output, out)
    exit_on(result.report, fail_on)
