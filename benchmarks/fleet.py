"""Run `fleet` over seeded recordings with one worker, then with two, and check that it finds what was planted.

Usage: python -m benchmarks.fleet [RECORDINGS]
"""

import json
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks.measure import ROLLTRACE, run
from benchmarks.recordings import record
from tests.support.rollouts import update

# Seconds that each operator usually takes, stage by stage.
STAGES = [
    {"etcd": 320, "kube-apiserver": 600},
    {"kube-controller-manager": 280, "kube-scheduler": 290},
    {"machine-api": 60},
    {"authentication": 90, "console": 70, "image-registry": 40, "ingress": 80, "monitoring": 220, "storage": 50},
    {"dns": 170, "network": 430},
    {"machine-config": 1200},
]
VERSIONS = 5
FIRST_FAULTY, FAULT_RATE = 3, 0.25  # from this patch version on, ingress's account is late that often
OUTLIER_RATE = 0.01


def write_recording(folder, seed):
    """Whether the fault was planted in it."""
    chance, patch = Random(seed), seed % VERSIONS
    stages = [{name: round(took * chance.lognormvariate(0, 0.15)) for name, took in each.items()} for each in STAGES]
    if chance.random() < OUTLIER_RATE:
        stages[0]["etcd"] *= 4
    faulty = patch >= FIRST_FAULTY and chance.random() < FAULT_RATE
    stream = folder / f"{seed}.jsonl"
    update(stages, f"4.2.{patch}", {"ingress": chance.randint(20, 90) * faulty}).write(stream)
    record(stream, folder / f"{seed:04}.rolltrace")
    stream.unlink()
    return faulty


def main(recordings):
    with TemporaryDirectory() as folder:
        with ProcessPoolExecutor() as pool:
            planted = sum(pool.map(partial(write_recording, Path(folder)), range(recordings), chunksize=10))
        command = (ROLLTRACE, "fleet", f"{folder}/*.rolltrace", "--no-cache", "-o", "json", "--workers")
        one, two = run(*command, "1"), run(*command, "2")
    fleet = json.loads(one.output)
    found = sum(each["runs"] for each in fleet["findings"])
    print(f"{len(fleet['runs']):,} recordings; a race planted in {planted}, {found} found")
    print(f"1 worker: {one.seconds:.1f} s; 2 workers: {two.seconds:.1f} s; speed-up {one.seconds / two.seconds:.2f}×")
    if (len(fleet["runs"]), found) != (recordings, planted) or one.output != two.output:
        sys.exit("fleet's result is not what was planted, or depends on the number of workers")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
