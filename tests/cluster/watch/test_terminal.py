import fcntl
import os
import pty
import select
import signal
import struct
import subprocess
import termios

import pyte
import pytest

from streamer.cli.commands.demo import RECORDING
from tests.cluster.harness.waiting import wait_for
from tests.cluster.watch.running import PROGRAM, set_operator, set_pool, set_version


class Terminal:
    def __init__(self, columns, rows):
        self.ours, self.theirs = pty.openpty()
        self.received = b""
        self.screen = pyte.Screen(columns, rows)
        self._stream = pyte.ByteStream(self.screen)
        self.resize(columns, rows)

    def resize(self, columns, rows):
        fcntl.ioctl(self.ours, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))
        self.screen.resize(rows, columns)

    def lines(self):
        while select.select([self.ours], [], [], 0.05)[0]:
            self._stream.feed(data := os.read(self.ours, 1 << 16))
            self.received += data
        return self.screen.display

    def shows(self, first, last):
        lines = self.lines()
        return lines[0].startswith(first) and last in lines[-1]


def on(terminal):
    """The arguments that start a process on it."""
    environment = {key: value for key, value in os.environ.items() if key not in ("COLUMNS", "LINES")}
    environment |= {"TERM": "xterm-256color", "PYTHONUTF8": "1"}
    return {"env": environment, **dict.fromkeys(("stdin", "stdout", "stderr"), terminal.theirs)}


@pytest.mark.parametrize("command", [["demo"], ["replay", RECORDING, "--speed", "60"]], ids=lambda each: each[0])
def test_a_recording_plays_on_the_same_screen_and_ctrl_c_skips_to_its_report(command):
    terminal = Terminal(80, 24)
    player = subprocess.Popen([*PROGRAM, *command], **on(terminal))
    try:
        wait_for(lambda: terminal.shows("Update 4.20.8 → 4.21.2  progressing", "replaying at"), "the first screen")
        player.send_signal(signal.SIGINT)
        wait_for(lambda: terminal.lines() and player.poll() is not None, "it to end")
    finally:
        player.kill()
    assert player.wait() == 0
    terminal.lines()
    assert b"stale-prerequisite" in terminal.received.rpartition(b"\x1b[?1049l")[2]


def test_the_screen_holds_35_operators_survives_a_resize_and_is_given_back(watch, admin):
    set_version(admin, "4.2.0", "Partial")
    set_pool(admin, "worker", 1, 3)
    names = [f"operator-{number:02}" for number in range(35)]
    for number, name in enumerate(names):
        set_operator(admin, name, "4.2.0" if number < 20 else "4.1.0", progressing=number == 27)
    terminal = Terminal(80, 24)
    watcher = watch(wait=False, **on(terminal))

    watcher.wait_until(lambda: terminal.shows("Update 4.1.0 → 4.2.0", "connected"), "the first screen")
    lines = terminal.lines()
    assert "20 of 35 operators" in lines[0]
    assert lines[1].startswith("Waiting on operator-27")
    assert "worker 1/3" in lines[2]
    assert any(line.split()[1:4] == ["operator-27", "updating", "healthy"] for line in lines)

    for size in ((40, 10), (120, 50)):
        terminal.resize(*size)
        watcher.wait_until(lambda: terminal.shows("Update", "connected"), f"a screen of {size}")
    rows = [line.split()[1] for line in terminal.lines() if " healthy " in line]
    assert sorted(rows) == names

    watcher.process.send_signal(signal.SIGINT)
    watcher.wait_until(lambda: terminal.lines() and watcher.process.poll() is not None, "it ends")
    assert watcher.wait() == 0
    terminal.lines()
    during, _, after = terminal.received.rpartition(b"\x1b[?1049l")
    assert during.startswith((b"\x1b[?1049h", b"\x1b[?25l"))
    assert b"4.2.0" in after
    assert terminal.received.rfind(b"\x1b[?25h") > terminal.received.rfind(b"\x1b[?25l")
