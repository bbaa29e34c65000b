import sys
from typing import NamedTuple

import pytest
from hypothesis import settings

from streamer.cli.app import main

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    for item in items:
        if not {"browser", "mermaid"}.isdisjoint(item.fixturenames):
            item.add_marker("browser")


class Run(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def _usual_width(monkeypatch):
    monkeypatch.delenv("COLUMNS", raising=False)


@pytest.fixture
def rolltrace(monkeypatch, capfd):
    """Run the program in this process: `rolltrace("replay", path).out`."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["rolltrace", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return Run(ended.value.code, *capfd.readouterr())

    return run
