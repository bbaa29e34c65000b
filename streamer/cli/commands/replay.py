from dataclasses import replace
from typing import Annotated

from typer import Option

from streamer.cli import options
from streamer.cli.output import emit, exit_on
from streamer.cli.progress import reading_progress

Speed = Annotated[
    float | None,
    Option("--speed", min=0.001, metavar="FACTOR", help="First play it in the live view, this many times as fast."),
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
    """Diagnose an upgrade after the fact.

    Each input is recognised by its content, and several are merged by time. A TIME is a date and time, a time of
    day, or an offset from the start such as +20m.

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
