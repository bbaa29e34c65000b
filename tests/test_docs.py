import re
import shutil

import pytest

from scripts.write_docs import DOCS, pages
from streamer.cli.commands.demo import RECORDING
from tests import surface

PAGES = [DOCS.parent / "README.md", *sorted(DOCS.rglob("*.md"))]


@pytest.mark.parametrize("path", pages(), ids=lambda path: path.name)
def test_generated_pages_are_current(path):
    assert path.read_text(encoding="utf-8") == pages()[path], "run `make docs`"


def test_the_python_example_runs(tmp_path, monkeypatch, capsys):
    [example] = re.findall(r"```python\n(.*?)```", (DOCS / "report.md").read_text(encoding="utf-8"), re.S)
    shutil.copy(RECORDING, tmp_path)
    monkeypatch.chdir(tmp_path)
    exec(example, {})
    assert {line.split()[0] for line in capsys.readouterr().out.splitlines()} == {
        "stale-prerequisite",
        "early-clusteroperator",
    }


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors_of(target)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_every_flag_is_in_the_manual():
    manual = " ".join(page.read_text(encoding="utf-8") for page in PAGES)
    flags = set(re.findall(r"--[a-z-]+", " ".join(surface.command_line())))
    assert flags - set(re.findall(r"--[a-z-]+", manual)) == {"--discover"}  # the default; --no-discover is there
