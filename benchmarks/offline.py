"""The benchmarks that need no API server."""

import gzip
import shutil
import sys
from collections import defaultdict
from itertools import islice
from operator import attrgetter

import msgspec
import yaml

from benchmarks.measure import ROLLTRACE, Row, fastest, replay, run, used_so_far
from benchmarks.recordings import record
from benchmarks.repeats import repeated
from benchmarks.workload import Cluster
from models.kinds import KINDS

MIB = 2**20
_LOAD_YAML = """
import contextlib, pathlib, sys, yaml
for path in pathlib.Path(sys.argv[1]).rglob("*.yaml"):
    with contextlib.suppress(yaml.YAMLError):
        list(yaml.load_all(path.read_bytes(), yaml.CSafeLoader))
"""


def large_stream(options):
    """The file, and how to describe its replay."""
    stream = _written(options, repeated(_given(options)) if options.stream else _generated(options), 500e6)
    return stream, f"replay of {stream.stat().st_size / 1e6:.0f} MB, {_origin(options.stream)}"


def replay_speed(options):
    if not shutil.which("jq"):
        raise SystemExit("the replay benchmark needs jq on the PATH")
    stream, work = large_stream(options)
    picking = "jq", "-c", "[.object.kind, .object.metadata.name]", stream
    rounds = [(replay(stream)[0], run(*picking, keep_output=False)) for _ in range(3)]
    for name, measure in (("time", attrgetter("seconds")), ("CPU", attrgetter("cpu_seconds"))):
        ours, theirs = (min(map(measure, costs)) for costs in zip(*rounds, strict=True))
        figures = f"{ours:.2f} s; jq {theirs:.2f} s"
        yield Row(f"{work}: {name}", figures, f"{theirs / ours:.2f}× as fast", "2×", theirs >= 2 * ours)


def must_gather_speed(options):
    tree = options.must_gather or _must_gather(options)
    ours, theirs = fastest(2, lambda: replay(tree)[0], lambda: run(sys.executable, "-c", _LOAD_YAML, tree))
    size = sum(path.stat().st_size for path in tree.rglob("*.yaml"))
    work = f"must-gather of {size / 1e6:.0f} MB, {_origin(options.must_gather)}"
    yield Row(work, f"{ours:.2f} s; PyYAML {theirs:.2f} s", f"{theirs / ours:.2f}× as fast", "2×", theirs >= 2 * ours)


def recording_size(options):
    # A given stream is not repeated here, as its copies would compress too well.
    stream = _written(options, [_given(options)] if options.stream else _generated(options), 100e6)
    recording = options.scratch / "size.rolltrace"
    record(stream, recording, per_commit=25)  # half a second of a busy upgrade
    ours, theirs = recording.stat().st_size, stream.stat().st_size
    figures = f"{ours / 1e6:.1f} MB; JSON Lines {theirs / 1e6:.0f} MB"
    yield Row(f"recording, {_origin(options.stream)}", figures, f"1/{theirs / ours:.0f}", "1/8", theirs >= 8 * ours)


def growth(options):
    changes = round(60_000 * options.size)
    usual, tenfold = (_replay_all(Cluster(seed=options.seed), each) for each in (changes, 10 * changes))
    work = f"{10 * changes:,} changes beside {changes:,}"
    time, memory = tenfold.cpu_seconds / usual.cpu_seconds, tenfold.peak_bytes / usual.peak_bytes
    figures = f"{tenfold.cpu_seconds:.1f} s; {usual.cpu_seconds:.1f} s"
    yield Row(f"{work}: CPU", figures, f"{time:.1f}×", "at most 11×", time <= 11)
    figures = f"{tenfold.peak_bytes / MIB:.0f} MiB; {usual.peak_bytes / MIB:.0f} MiB"
    yield Row(f"{work}: memory", figures, f"{memory:.2f}×", "at most 1.5×", memory <= 1.5)


def large_cluster(options):
    """The largest cluster that Kubernetes supports: its lists, then minutes in which hundreds of Deployments roll."""
    nodes, pods, rate, rolling = (max(1, round(each * options.size)) for each in (5_000, 150_000, 2_000, 500))
    cluster, changes = Cluster(nodes, pods, rate, options.seed, rolling=rolling), round(rate * 60 * options.minutes)
    # The lists are through the pipe and the engine once the first seconds of changes are.
    warm_up, marks = min(10 * rate, changes // 2), []

    def lines():
        every = cluster.lines(changes)
        for part in (islice(every, len(cluster.objects) + warm_up), every):
            yield from part
            marks.append(used_so_far())

    cost = _replay_all(cluster, changes, lines())
    (listing, listed_bytes), (ending, _) = marks
    work = f"{nodes:,} nodes, {pods:,} pods, {len(cluster.objects):,} objects"
    peak, speed = cost.peak_bytes / MIB, (changes - warm_up) / (ending - listing)
    figures = f"{listed_bytes / MIB:,.0f} MiB once listed; then {options.minutes:g} min at {rate:,} changes a second"
    yield Row(f"{work}: memory", figures, f"{peak:,.0f} MiB", "under 2,048 MiB", peak < 2048)
    figures = f"lists {listing:.0f} s; {changes - warm_up:,} changes {ending - listing:.0f} s"
    yield Row(f"{work}: CPU", figures, f"{speed:,.0f} changes a second", "2,000", speed >= 2000)


def start_up(options):
    ours, theirs = fastest(7, lambda: run(ROLLTRACE, "--help"), lambda: run(sys.executable, "-c", "import networkx"))
    figures = f"{ours * 1000:.0f} ms; import networkx {theirs * 1000:.0f} ms"
    yield Row("rolltrace --help", figures, f"{theirs / ours:.2f}× as fast", "over 1×", ours < theirs)


def _replay_all(cluster, changes, lines=None):
    cost, coverage = replay("-", lines or cluster.lines(changes))
    if coverage["observations"] != len(cluster.objects) + changes:
        raise SystemExit(f"only {coverage['observations']:,} records were read")
    return cost


def _origin(path):
    return "given" if path else "generated"


def _given(options):
    data = options.stream.read_bytes()
    return gzip.decompress(data) if options.stream.suffix == ".gz" else data


def _generated(options):
    return Cluster(seed=options.seed).lines()


def _written(options, pieces, size):
    """A file of as many pieces as it takes to reach the size."""
    path = options.scratch / "stream.jsonl"
    with path.open("wb") as file:
        for piece in pieces:
            file.write(piece)
            if file.tell() >= size * options.size:
                break
    return path


def _must_gather(options):
    lists, root = defaultdict(list), options.scratch / "must-gather"
    for document in Cluster(pods=round(1500 * options.size), seed=options.seed).objects:
        kind, namespace = KINDS[document["kind"]], document["metadata"].get("namespace")
        folder = f"namespaces/{namespace}" if namespace else "cluster-scoped-resources"
        lists[root / folder / (kind.group or "core") / f"{kind.plural}.yaml"].append(document)
    for path, items in lists.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        unshared = msgspec.json.decode(msgspec.json.encode({"apiVersion": "v1", "kind": "List", "items": items}))
        path.write_text(yaml.dump(unshared, Dumper=yaml.CSafeDumper))
    return root
