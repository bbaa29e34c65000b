"""Which cluster to read, as whom, and how much of it."""

from pathlib import Path

from msgspec import Struct


class Connection(Struct, frozen=True, kw_only=True):
    kubeconfig: Path | None = None
    context: str | None = None
    namespaces: tuple[str, ...] = ()  # empty: all. Cluster-scoped kinds are read either way.
    fallback_namespace: str = ""  # for a snapshot: where to list a kind that the user may not list everywhere
    as_user: str | None = None
    as_groups: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()  # beyond the known ones, in kubectl's spellings
    discover: bool = True  # follow every custom kind that has a status
    logs: bool = False  # fetch the logs of containers that have died


class Limits(Struct, frozen=True, kw_only=True):
    """Times are in seconds."""

    # A watch is renewed after one to one and a half terms: before the 60 s at which load balancers cut idle ones.
    term: int = 30
    answer: float = 15  # how long the server may take to answer, or to end a watch whose term is over
    grace: float = 30  # a 403 or 404 that lasts longer is not just a server that is starting
    late: float = 2.5  # a change that waited longer than this to be read has no reliable time
    longest_pause: float = 10
    custom_kinds: int = 200  # of those that discovery finds
    custom_objects: int = 10_000  # in the first list of such a kind; one with more is left out
    log_pause: float = 0.5  # between two logs of a watch
    log_period: float = 300
    logs_per_workload: int = 3  # in each period, for each of its containers
    log_bytes: int = 2**20
    page: int = 500
    queue_bytes: int = 32 * 2**20
    line_bytes: int = 64 * 2**20
