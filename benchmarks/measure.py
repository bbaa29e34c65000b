"""Run a program to its end, and say what it cost."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

ROLLTRACE = Path(sys.executable).with_name("rolltrace")


class Row(NamedTuple):
    work: str
    figures: str
    result: str
    target: str
    met: bool


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    output: bytes


def run(*command, feed=(), keep_output=True):
    """`feed` goes to its standard input."""
    with tempfile.TemporaryFile() as output:
        began = time.perf_counter()
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=output if keep_output else subprocess.DEVNULL, bufsize=2**20
        )
        sizes, ended = [0], threading.Event()
        sampler = threading.Thread(target=_sample, args=(psutil.Process(process.pid), sizes, ended), daemon=True)
        sampler.start()
        with suppress(BrokenPipeError), process.stdin:
            process.stdin.writelines(feed)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        ended.set()
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise SystemExit(f"{Path(command[0]).name} failed with exit status {process.returncode}")
        output.seek(0)
        return Cost(seconds, usage.ru_utime + usage.ru_stime, max(sizes), output.read())


def replay(source, feed=()):
    """The cost, and the report's account of what was read."""
    cost = run(ROLLTRACE, "replay", source, "-o", "json", feed=feed)
    return cost, json.loads(cost.output)["coverage"]


def used_so_far():
    """For a `feed` to call: the CPU seconds and the resident bytes of the program that it feeds."""
    programs = psutil.Process().children(recursive=True)
    return sum(sum(each.cpu_times()[:2]) for each in programs), sum(each.memory_info().rss for each in programs)


def fastest(rounds, *contenders):
    """Each one's least time. They take turns, so that a busy spell slows all."""
    return map(min, zip(*([each().seconds for each in contenders] for _ in range(rounds)), strict=True))


def _sample(process, sizes, ended):
    # The kernel's own peak starts from that of the parent, which holds the generator.
    with suppress(psutil.Error):
        while not ended.wait(0.05):
            sizes.append(process.memory_info().rss)
