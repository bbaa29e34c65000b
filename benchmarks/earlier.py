"""Replay beside an earlier commit of rolltrace, on the same stream."""

import subprocess
import sys
import tarfile
from pathlib import Path
from statistics import median

from benchmarks.measure import Row, run
from benchmarks.offline import large_stream

RELEASED = "50d7164"
_MOST = 1.15
_ROUNDS = 9
_ROOT = Path(__file__).parents[1]
# Both keep their bytecode in the scratch folder, as an installed program has it compiled.
_PROGRAM = """
import sys
sys.path.insert(0, sys.argv.pop(1))
sys.pycache_prefix, sys.dont_write_bytecode = sys.argv.pop(1), False
from streamer.cli.app import main
main()
"""


def replay_beside(options):
    trees = _ROOT, _checked_out(options.against, options.scratch)
    stream, work = large_stream(options)

    def replay(tree):
        return run(sys.executable, "-c", _PROGRAM, tree, options.scratch / "bytecode", "replay", stream, "-o", "json")

    # The machine's speed drifts, so each run is set beside the other's next one. The first round compiles.
    rounds = [[replay(tree).seconds for tree in trees] for _ in range(1 + _ROUNDS)][1:]
    ratios = sorted(ours / theirs for ours, theirs in rounds)
    ours, theirs = map(median, zip(*rounds, strict=True))
    figures = f"{ours:.2f} s; {options.against} {theirs:.2f} s; rounds from {ratios[0]:.2f}× to {ratios[-1]:.2f}×"
    yield Row(work, figures, f"{median(ratios):.2f}× the time", f"at most {_MOST}×", median(ratios) <= _MOST)


def _checked_out(commit, scratch):
    archive, tree = scratch / "earlier.tar", scratch / "earlier"
    if subprocess.run(["git", "archive", f"--output={archive}", "--end-of-options", commit], cwd=_ROOT).returncode:
        raise SystemExit(f"this benchmark needs a git clone that has the commit {commit}")
    with tarfile.open(archive) as files:
        files.extractall(tree, filter="data")
    return tree
