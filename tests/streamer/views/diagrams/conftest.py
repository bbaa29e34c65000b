import os
import subprocess
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from scripts.browsers import chromium

MERMAID = "11.17.2"
_DRAW = """async source => {
  // GitHub's settings, which are Mermaid's defaults: 50,000 characters, 500 edges, strict security.
  document.body.innerHTML = (await mermaid.render("drawing", source)).svg;
  const all = selector => [...document.querySelectorAll(selector)];
  return {
    boxes: all(".node").map(node => node.querySelector(".nodeLabel").innerText),
    stages: all(".cluster-label .nodeLabel").map(label => label.innerText),
    text: all("foreignObject > div").map(label => label.innerText).join("\\n"),
    markup: [...new Set(all("foreignObject *").map(element => element.localName))],
    red: all("path.flowchart-link").filter(link => getComputedStyle(link).stroke == "rgb(207, 34, 46)").length,
  };
}"""


def _mermaid_script():
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "rolltrace"
    script = cache / f"mermaid-{MERMAID}.min.js"
    if not script.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=cache) as scratch:
            subprocess.run(["npm", "pack", "--silent", f"mermaid@{MERMAID}"], cwd=scratch, check=True)
            with tarfile.open(Path(scratch, f"mermaid-{MERMAID}.tgz")) as package:
                Path(scratch, "script").write_bytes(package.extractfile("package/dist/mermaid.min.js").read())
            Path(scratch, "script").replace(script)
    return script


@pytest.fixture(scope="module")
def mermaid():
    """Have the real Mermaid draw a source in Chromium, and say what is on the page."""
    with chromium() as browser:
        page = browser.new_page()
        page.add_script_tag(path=_mermaid_script())
        yield lambda source: page.evaluate(_DRAW, source)
