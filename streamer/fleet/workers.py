"""Spread inputs over dask workers."""

import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager

import dask
from distributed import Client, KilledWorker, LocalCluster, as_completed

from models.errors import InputError
from models.words import excerpt
from streamer.fleet.cache import program_id
from streamer.fleet.digest import Digest, Failure
from streamer.fleet.locations import Location
from streamer.fleet.task import analyse

_CONNECT_SECONDS = 10
DASK_SETTINGS = {
    "distributed.admin.system-monitor.gil.enabled": False,
    # By default a local worker that takes over 15 s to restart is given up, and with none left the run never ends.
    "distributed.deploy.lost-worker-timeout": "1 day",
}


@contextmanager
def connected(scheduler: str | None, workers: int) -> Iterator[Client]:
    """A client of the scheduler at that address or, without one, of a cluster on loopback that ends with it."""
    with ExitStack() as stack:
        stack.enter_context(dask.config.set(DASK_SETTINGS))
        # What goes wrong is reported once, in our own words.
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        if scheduler is None:
            # The engine is pure Python, so only processes run side by side.
            cluster = LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address="127.0.0.1:0",
                scheduler_kwargs={"dashboard": False},
                silence_logs=logging.CRITICAL,
            )
            client = Client(stack.enter_context(cluster), set_as_default=False)
        else:
            try:
                client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
            except (OSError, ValueError, TypeError, RuntimeError) as error:
                raise InputError(f"cannot reach a dask scheduler at {scheduler}: {excerpt(str(error))}") from None
        yield stack.enter_context(client)


def analyse_all(
    client: Client, locations: Sequence[Location], config: bytes, notify: Callable[[str], None]
) -> Iterator[tuple[Location, Digest | Failure]]:
    """Yield the results as they finish. dask gives a dead worker's inputs to the other workers."""
    if not client.nthreads():
        notify("the scheduler has no workers yet; waiting for one")
    suspects = []
    for location, result in _attempt(client, locations, config):
        if result is None:
            suspects.append(location)
        else:
            yield location, result
    # dask also blames the inputs that were queued behind the one that kills workers, so each is retried alone.
    for suspect in suspects:
        for location, result in _attempt(client, [suspect], config):
            yield location, result or Failure(location.name, "each worker that read it died, perhaps out of memory")


def _attempt(
    client: Client, locations: Sequence[Location], config: bytes
) -> Iterator[tuple[Location, Digest | Failure | None]]:
    futures = client.map(analyse, locations, config=config, program=program_id(), pure=False)
    waiting = dict(zip(futures, locations, strict=True))
    for future in as_completed(futures, loop=client.loop):
        try:
            result = future.result()
        except KilledWorker:
            result = None
        except (CancelledError, OSError):
            raise InputError("lost the scheduler; run the same command again to go on from here") from None
        except ImportError as error:
            raise InputError(f"a worker lacks {error.name}; install rolltrace[fleet] on every worker") from None
        # Otherwise dask would compute it again if its worker died.
        future.release()
        yield waiting[future], result
