"""The error of the time left: replay complete updates to a quarter, a half and three quarters of their length.

Usage: python -m benchmarks.time_left [--baseline RECORDING] RECORDING...
"""

from argparse import ArgumentParser
from statistics import median

from streamer.replay import Replay

SHARES = (0.25, 0.5, 0.75)


def measure(recording: str, baseline: str | None) -> dict[float, tuple[float, bool]]:
    """At each share: the error of the range's middle as a share of the true time left, and whether the range held."""
    whole = Replay([recording]).run().report
    started, completed = whole.cluster.started, whole.cluster.completed
    if not (whole.cluster.mode == "update" and started and completed):
        print(f"{recording}: not a complete update")
        return {}
    end = max([completed, *(each.until for each in whole.node_updates if each.until)])
    errors = {}
    for share in SHARES:
        at = started + (end - started) * share
        cluster = Replay([recording], until=at.isoformat(), baseline=baseline).run().report.cluster
        truth, estimate = (end - at).total_seconds(), cluster.remaining
        if estimate is None:
            print(f"{recording} at {share:.0%}: no estimate, as it is {cluster.state}")
            continue
        print(f"{recording} at {share:.0%}: {truth:.0f} s were left; estimated {estimate.least} to {estimate.most} s")
        errors[share] = abs((estimate.least + estimate.most) / 2 / truth - 1), estimate.least <= truth <= estimate.most
    return errors


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("recordings", nargs="+")
    parser.add_argument("--baseline")
    arguments = parser.parse_args()
    runs = [measure(each, arguments.baseline) for each in arguments.recordings]
    print("\n| replayed to | estimates | median error | worst error | truth within the range |\n|---|---|---|---|---|")
    for share in SHARES:
        if found := [run[share] for run in runs if share in run]:
            errors, held = [error for error, _ in found], sum(within for _, within in found)
            print(f"| {share:.0%} | {len(found)} | {median(errors):.0%} | {max(errors):.0%} | {held} |")


if __name__ == "__main__":
    main()
