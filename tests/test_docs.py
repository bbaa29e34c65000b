import re
import shutil
import subprocess
import sys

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


def test_the_ways_to_extend_it_work(tmp_path):
    page = (DOCS / "contributing.md").read_text(encoding="utf-8")
    widget, profile, rule, view, _ = re.findall(r"```\w+\n(.*?)```", page, re.S)
    for package in ("models", "graph", "streamer"):
        shutil.copytree(DOCS.parent / package, tmp_path / package)
    (tmp_path / "widget.yaml").write_text(widget)
    (tmp_path / "paused.yaml").write_text(widget.replace("spec: {", "spec: {paused: true, ").replace("False", "True"))

    def rolltrace(*arguments):
        command = [sys.executable, "-c", "from streamer.cli.app import main; main()", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout

    def add_line(file, after, line):
        text = (tmp_path / file).read_text(encoding="utf-8")
        (tmp_path / file).write_text(text.replace(after, f"{after}\n    {line}", 1), encoding="utf-8")

    assert "resource-failed" in rolltrace("replay", "widget.yaml", "--now", "09:15")

    add_line("models/kinds/addons.py", "_CUSTOM_KINDS = (", profile)
    (tmp_path / "graph/rules/resources/long_pause.py").write_text(rule)
    (tmp_path / "streamer/views/formats/ids.py").write_text(view)
    add_line("streamer/cli/options.py", 'JUNIT = "junit"', 'IDS = "ids"')
    assert "Secret/shop/widget-keys" in rolltrace("graph", "widget.yaml", "-o", "json")
    assert "Widget.example.com/shop/blue has been failing" in rolltrace("replay", "widget.yaml", "--now", "09:15")
    assert rolltrace("replay", "paused.yaml", "--now", "+48h", "-o", "ids").split()[1:] == ["long-pause"]
