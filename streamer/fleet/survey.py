"""Analyse many inputs: from the cache where it has them, else on the workers."""

from collections.abc import Callable, Iterator, Sequence

from dask.system import CPU_COUNT

from models.words import counted
from streamer.fleet.cache import Cache
from streamer.fleet.digest import Digest, Failure
from streamer.fleet.locations import Location
from streamer.fleet.workers import analyse_all, connected


def survey(
    inputs: Sequence[Location | Failure],
    config: bytes,
    cache: Cache | None,
    scheduler: str | None,
    workers: int | None,
    notify: Callable[[str], None],
) -> Iterator[Digest | Failure]:
    """One result for each input. A failure is not cached, because it may be temporary."""
    todo, known = [], 0
    for each in inputs:
        if isinstance(each, Failure):
            yield each
        elif cache and (digest := cache.get(each)):
            known += 1
            yield digest
        else:
            todo.append(each)
    if known:
        notify(f"{counted(known, 'input')} analysed before, {len(todo):,} to do")
    if not todo:
        return
    with connected(scheduler, min(workers or CPU_COUNT, len(todo))) as client:
        for location, result in analyse_all(client, todo, config, notify):
            if cache and isinstance(result, Digest):
                cache.put(location, result)
            yield result
