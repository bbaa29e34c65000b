"""What each node and pool is doing, in the words and cells that the text, Markdown and live views share."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta

from graph.queries.nodes.pool_reports import in_short
from models.report import NodeUpdate, Report
from models.words import counted, listing, spell_duration

# The most notable first. Each state has its own glyph, so colour is not needed.
CELLS = {
    "failed": ("x", "bold red"),
    "rebooting": ("█", "cyan"),
    "updating": ("▒", "cyan"),
    "draining": ("░", "cyan"),
    "done": ("─", "green"),
    "pending": ("·", "dim"),
}
_WORK = ("draining", "updating", "rebooting", "failed")


def name(update: NodeUpdate) -> str:
    return update.node.partition("/")[2]


def step(update: NodeUpdate) -> str:
    return update.steps[-1].step if update.steps else "done" if update.until else "updating"


def busy(report: Report) -> list[NodeUpdate]:
    """The nodes that are being updated: the failed ones first, then those that have taken longest."""
    going = [each for each in report.node_updates if each.until is None]
    return sorted(going, key=lambda each: (step(each) != "failed", each.since, each.node))


def by_importance(report: Report) -> list[NodeUpdate]:
    """The busy nodes, and then the finished nodes, the slowest first."""
    done = [each for each in report.node_updates if each.until]
    return [*busy(report), *sorted(done, key=lambda each: each.since - (each.until or each.since))]


def state_words(update: NodeUpdate, now: datetime | None) -> str:
    """Such as `draining for 4 min`. A snapshot may tell only when the whole update began."""
    if update.until:
        took = update.until - update.since
        return ("replaced" if update.replaced else "done") + (f" in {spell_duration(took)}" if took else "")
    entered = update.steps[-1].at if update.steps else None
    if now and entered:
        return f"{step(update)} for {spell_duration(now - entered)}"
    if now and any(each.at for each in update.steps):
        return f"{step(update)}, {spell_duration(now - update.since)} into its update"
    return step(update)


def detail(update: NodeUpdate, length: int = 220) -> str:
    """Why it failed, and what its drain waits for."""
    parts = [in_short(update.reason.replace(f": {name(update)} ", " "), length)] if step(update) == "failed" else []
    if update.pods_left:
        pods = [each.partition("/")[2] for each in update.pods[:2]]
        rest = update.pods_left - len(pods)
        parts.append(f"{counted(update.pods_left, 'pod')} left: {', '.join(pods)}{', …' if rest else ''}")
    return "; ".join(filter(None, parts))


def time_in_steps(update: NodeUpdate, now: datetime | None) -> dict[str, timedelta]:
    """Only the steps whose start and end are both known."""
    spent: dict[str, timedelta] = {}
    ends = [*(each.at for each in update.steps[1:]), now]
    for each, until in zip(update.steps, ends, strict=False):
        if each.step in _WORK and each.at and until:
            spent[each.step] = spent.get(each.step, timedelta()) + (until - each.at)
    return spent


def chief_step(update: NodeUpdate, now: datetime | None) -> str:
    """Such as `mostly draining`."""
    spent = time_in_steps(update, now)
    longest = max(spent, key=spent.__getitem__, default=None)
    return f"mostly {longest}" if longest and spent[longest] else ""


def pool_tallies(report: Report) -> Iterator[tuple[str, str]]:
    """Each pool that has a node in an update or waiting for one, and how many of its nodes are in each state."""
    pools, states = {each.name: each for each in report.pools}, dict[str, Counter[str]]()
    states |= {each.name: Counter() for each in report.pools if each.pending}
    for each in report.node_updates:
        states.setdefault(each.pool or "", Counter())[step(each)] += 1
    for title, counts in sorted(states.items()):
        pace = ""
        if pool := pools.get(title):
            counts["done"] = pool.updated
            counts["pending"] = max(0, pool.nodes - counts.total())
            pace = "; paused" if pool.paused else f"; {pool.max_unavailable} at a time" * bool(counts["pending"])
        yield title, ", ".join(f"{counts[each]:,} {each}" for each in CELLS if counts[each]) + pace


def idle(report: Report, most: int) -> Iterator[str]:
    """The nodes that nothing is working on, by name."""
    for pool in report.pools:
        for state, names in (("counted as done, but cordoned", pool.cordoned), ("pending", pool.pending)):
            if names:
                yield f"{pool.name}, {state}: {listing((each.partition('/')[2] for each in names), most)}"


def paused(report: Report) -> str:
    """A sentence about the pools that an update leaves behind, from its start."""
    cluster = report.cluster
    going = cluster.mode == "update" and cluster.completed is None
    pools = [each for each in report.pools if each.paused and each.nodes and going]
    if not pools:
        return ""
    left = sum(each.nodes - each.updated or each.nodes for each in pools)
    names = listing(each.name for each in pools)
    subject, them = (f"Pool {names} is", "it is") if len(pools) == 1 else (f"Pools {names} are", "they are")
    return f"{subject} paused: {counted(left, 'node')} will not be updated until {them} unpaused"


def lane(update: NodeUpdate, start: datetime, end: datetime, width: int) -> Iterator[tuple[str, str]]:
    """Each cell shows the step that fills most of it; a failure is never lost."""
    timed = [(start, "pending"), *((each.at, each.step) for each in update.steps if each.at)]
    ends = [*(at for at, _ in timed[1:]), end]
    for cell in range(width):
        left, right = (start + (end - start) * each / width for each in (cell, cell + 1))
        overlaps = [(min(until, right) - max(at, left), state) for (at, state), until in zip(timed, ends, strict=True)]
        ranked = ((state == "failed", state in _WORK, size, state) for size, state in overlaps if size > timedelta())
        yield CELLS[max(ranked, default=("pending",))[-1]]
