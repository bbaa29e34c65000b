"""Every node draining at once, each held by four budgets. The CPU must grow no faster than the cluster."""

import json
from datetime import UTC, datetime, timedelta

from benchmarks.measure import ROLLTRACE, Row, run
from benchmarks.shapes import draining_node, guarded_pod

_START = datetime(2026, 3, 2, 9, tzinfo=UTC)
_BUDGETS = 4


def drains(options):
    nodes = max(2, round(500 * options.size))
    for name, write in (("stream", _stream), ("snapshot", _snapshot)):
        small, large = (_cpu(write(options.scratch, each), each) for each in (nodes, 4 * nodes))
        work = f"{4 * nodes:,} draining nodes beside {nodes:,}, {_BUDGETS} budgets each, as a {name}: CPU"
        yield Row(work, f"{large:.1f} s; {small:.1f} s", f"{large / small:.1f}×", "at most 5×", large <= 5 * small)


def _cpu(path, nodes):
    now = _stamp(nodes + 3600)
    cost = run(ROLLTRACE, "replay", path, "--now", now, "-o", "json")
    blocked = sum(each["rule"] == "blocked-drain" for each in json.loads(cost.output)["findings"])
    if blocked != _BUDGETS * nodes:
        raise SystemExit(f"{blocked:,} blocked drains were found, not {_BUDGETS * nodes:,}")
    return cost.cpu_seconds


def _guarded(number, healthy=1):
    """All in one namespace, where a search of the budgets costs most."""
    return [body for n in range(_BUDGETS) for body in guarded_pod(f"app-{number}-{n}", f"node-{number}", healthy)]


def _stream(scratch, nodes):
    """A node starts to drain each second, and its budgets go on changing."""
    changes = [(0, "ADDED", body) for n in range(nodes) for body in (draining_node(f"node-{n}", None), *_guarded(n))]
    for n in range(nodes):
        changes.append((10 + n, "MODIFIED", draining_node(f"node-{n}", _stamp(10 + n))))
        for delay, healthy in ((100, 0), (200, 1)):
            changes += [(delay + n, "MODIFIED", body) for body in _guarded(n, healthy)]
    changes.sort(key=lambda change: change[0])
    path = scratch / f"drains-{nodes}.jsonl"
    path.write_text(
        "".join(json.dumps({"observedAt": _stamp(at), "type": how, "object": body}) + "\n" for at, how, body in changes)
    )
    return path


def _snapshot(scratch, nodes):
    items = [body for n in range(nodes) for body in (draining_node(f"node-{n}", _stamp(n)), *_guarded(n))]
    path = scratch / f"drains-{nodes}.json"
    path.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": items}))
    return path


def _stamp(seconds):
    return f"{_START + timedelta(seconds=seconds):%Y-%m-%dT%H:%M:%SZ}"
