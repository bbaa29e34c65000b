from dataclasses import replace
from pathlib import Path

from streamer.cli import options
from streamer.cli.output import emit, format_for

RECORDING = Path(__file__).parents[2] / "demo" / "upgrade.jsonl.gz"
_SPEED = 150


def command(output: options.Output = None, out: options.Out = None, unfolded: options.Everything = False) -> None:
    """Show an example diagnosis. Needs no cluster.

    Replays a built-in recording of a staged upgrade with invented operators and ordering faults. On a terminal, the
    recording first plays in the live view.

    Example: rolltrace demo --out demo.html
    """
    from contextlib import chdir

    from streamer.live.playback import play
    from streamer.replay import Replay
    from streamer.views.live.choice import has_screen

    out = out and out.absolute()
    # The report names its source, which should not be a path inside the installed package.
    with chdir(RECORDING.parent):
        replay = Replay([RECORDING.name])
        watched = has_screen() and out is None and format_for(output, out) is options.Format.TEXT
        result = replay.run(lambda engine, facts: play(engine, facts, _SPEED)) if watched else replay.run()
        emit(replace(result, unfolded=unfolded), output, out)
