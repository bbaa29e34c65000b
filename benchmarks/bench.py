"""Measure rolltrace beside the tools that it replaces, and print a Markdown table."""

import argparse
import os
import platform
import tempfile
from pathlib import Path

from benchmarks import discovery, drains, earlier, live, offline, outages

BENCHMARKS = {
    "live": live.live,
    "replay": offline.replay_speed,
    "earlier": earlier.replay_beside,
    "must-gather": offline.must_gather_speed,
    "recording": offline.recording_size,
    "growth": offline.growth,
    "large": offline.large_cluster,
    "discovery": discovery.added_load,
    "drains": drains.drains,
    "outages": outages.outages,
    "start": offline.start_up,
}


def existing(text):
    if not (path := Path(text).expanduser()).exists():
        raise argparse.ArgumentTypeError(f"{text} does not exist")
    return path


def factor(text):
    if not 0.01 <= float(text) <= 100:
        raise argparse.ArgumentTypeError("it must be from 0.01 to 100")
    return float(text)


def main():
    parser = argparse.ArgumentParser(prog="make bench ARGS=", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=BENCHMARKS, default=BENCHMARKS)
    parser.add_argument("--size", type=factor, default=1, help="scales each generated workload; 0.1 is a quick run")
    parser.add_argument("--minutes", type=factor, default=5, help="of changes in `large`, by the cluster's clock")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--stream", type=existing, help="your own watch stream, plain or gzipped; replay repeats it")
    parser.add_argument("--against", default=earlier.RELEASED, metavar="COMMIT", help="what `earlier` compares with")
    parser.add_argument("--must-gather", type=existing, help="an unpacked must-gather of your own")
    options = parser.parse_args()

    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    print("| Work | Figures | Result | Target | Met |\n|---|---|---|---|---|", flush=True)
    for name in options.only:
        with tempfile.TemporaryDirectory(prefix="rolltrace-bench-") as scratch:
            options.scratch = Path(scratch)
            for *cells, met in BENCHMARKS[name](options):
                print(f"| {' | '.join(cells)} | {'yes' if met else 'no'} |", flush=True)


if __name__ == "__main__":
    main()
