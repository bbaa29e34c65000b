import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from models.errors import InputError
from streamer.cli.commands.demo import RECORDING
from streamer.cli.streams import QueuedStream, queued_streams


def test_a_slow_reader_gets_whole_lines_in_order_and_the_newest_of_them():
    ours, theirs = os.pipe()
    lines = [f"{number:0999}\n" for number in range(1000)]
    with os.fdopen(ours) as reader, ThreadPoolExecutor() as pool:
        with os.fdopen(theirs, "w") as pipe:
            stream = QueuedStream(pipe, most_bytes=50_000)
            stream.text.writelines(lines)
            reading = pool.submit(reader.readlines)
            assert stream.drain()
        read = reading.result()

    assert read == sorted(set(read) & set(lines))
    assert read[-1] == lines[-1]
    assert stream.dropped_lines == len(lines) - len(read) > 0


def test_a_full_disk_is_an_error_at_the_end(monkeypatch):
    with Path("/dev/full").open("w") as full:
        monkeypatch.setattr(sys, "stdout", full)
        with pytest.raises(InputError, match="cannot write the output: No space left"), queued_streams():
            print("a line")


def test_a_reader_that_leaves_does_not_change_the_exit_status():
    ours, theirs = os.pipe()
    os.close(ours)
    program = [sys.executable, "-c", "from streamer.cli.app import main; main()", "replay", RECORDING]
    run = subprocess.run(program, stdout=theirs, stderr=subprocess.PIPE, check=False)
    os.close(theirs)
    assert (run.returncode, run.stderr) == (0, b"")
