import re
import shutil
from pathlib import Path

import pytest

from scripts.write_docs import DOCS, pages
from streamer.cli.commands.demo import RECORDING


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


@pytest.mark.parametrize("page", [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))], ids=lambda path: path.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [each for each in targets if not Path(page.parent, each).exists()] == []
