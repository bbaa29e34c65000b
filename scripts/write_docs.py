"""Write the parts of the docs that come from the code: `make docs`."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from graph.rules import explanations
from models.delivery.machines import MACHINES, RolloutState
from models.delivery.names import TOOL_NAMES
from models.machines import HEALTHS, NODE_STATES, PHASES, Health, NodeState, Phase
from models.report import Report
from streamer.views import reference

DOCS = Path(__file__).parents[1] / "docs"
_NOTE = "<!-- `make docs` writes this page from the code. -->"


def rules_page() -> str:
    intro = (
        "`rolltrace rules RULE` prints the same text. [Configuration](configuration.md) says how to set a threshold."
    )
    pages = [reference.page(name) for name in explanations()]
    return "\n\n".join(["# Rules", _NOTE, intro, *reference.as_markdown(pages)]) + "\n"


def machines_page() -> str:
    intro = """Each operator has two machines, each one table in `models/machines.py`. Real operators skip states and
go back, so most steps are open; each is kept with its reason, and none is an error. An arrow's label is the sign that
the evidence gives."""
    phase, health = _diagram(PHASES, list(Phase)), _diagram(HEALTHS, list(Health))
    nodes = """On OpenShift, a node's signs come from its machine-config annotations and its MachineConfigNode.
Elsewhere they come from its cordon, its pods, its Ready condition, its boot ID and its kubelet's version."""
    parts = [intro, "## Phase", phase, "## Health", health]
    parts += ["## A node's update", nodes, _diagram(NODE_STATES, list(NodeState))]
    for tool, table in MACHINES.items():
        parts += [f"## A rollout by {TOOL_NAMES[tool]}", _diagram(table, list(RolloutState))]
    return "\n\n".join(["# The state machines", _NOTE, *parts]) + "\n"


def _diagram(table: Mapping[Any, Mapping[Any, Any]], states: list[Any]) -> str:
    """A sign that leads to one state from every other is drawn once, from `any state`."""
    sources: dict[tuple[str, str], list[Any]] = {}
    for before, row in table.items():
        for sign, after in row.items():
            sources.setdefault((after, sign), []).append(before)
    lines = ["any([any state])"]
    for (after, sign), befores in sources.items():
        everywhere = set(states) - {after} <= set(befores)
        for before in ["any"] if everywhere else befores:
            lines.append(f'{before or "new([first seen])"} -- "{sign}" --> {after}')
    return "```mermaid\nflowchart LR\n" + "".join(f"    {line}\n" for line in lines) + "```"


def pages() -> dict[Path, str]:
    return {
        DOCS / "rules.md": rules_page(),
        DOCS / "machines.md": machines_page(),
        DOCS / "report.schema.json": json.dumps(msgspec.json.schema(Report), indent=1) + "\n",
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
