"""The live source, run in a thread beside a synchronous test."""

import asyncio
import threading
from contextlib import aclosing

from streamer.sources.cluster.source import connect
from tests.cluster.harness.waiting import wait_for


class Tail:
    """Entering it waits until every kind is listed. While `reading` is clear, no record is taken."""

    def __init__(self, connection, limits=None):
        self.records = []
        self.cluster = None
        self.reading = threading.Event()
        self.reading.set()
        self._arguments = connection, limits
        self._stopped = False
        self._error = None
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._health = None

    def __enter__(self):
        self._thread.start()
        try:
            self.wait(lambda: self._health and self._health.synced and self._health.lag < 0.5, "the first lists")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self._stopped = True
        self.reading.set()
        self._thread.join()

    @property
    def health(self):
        return self._health

    def wait(self, condition, what):
        """As `wait_for`, but an error in the source ends the wait."""

        def checked():
            if self._error:
                raise self._error
            return condition()

        return wait_for(checked, what)

    def _run(self):
        try:
            asyncio.run(self._follow())
        except Exception as error:
            self._error = error

    async def _follow(self):
        async with connect(*self._arguments) as self.cluster, aclosing(self.cluster.batches()) as batches:
            async for batch in batches:
                self.records += batch
                self._health = self.cluster.health
                while not self.reading.is_set():
                    await asyncio.sleep(0.05)
                if self._stopped:
                    return
