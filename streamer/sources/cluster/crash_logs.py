"""Fetch the logs of crashed containers. The API server gets each from a kubelet, so we limit how many."""

import asyncio
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple
from urllib.parse import quote

from msgspec.structs import replace

from models.facts import DELETED, Fact, Notice
from models.logs.cause import LOG_LINES
from models.objects.pods import Pod
from models.refs import Ref
from streamer.sources.cluster.access.client import Client
from streamer.sources.cluster.access.failures import Failure
from streamer.sources.decode import NotAnObject, decode
from streamer.sources.files.container_logs import quoted_log
from streamer.sources.observation import Observation

_FEW_LINES = 50  # where the usual number is too many bytes
_MOST_WAITING = 500
_IN_A_SNAPSHOT, _AT_ONCE = 40, 4
_GONE = b"unable to retrieve container logs for "  # the kubelet says this with status 200


class Crash(NamedTuple):
    pod: Ref
    container: str
    owner: str  # its controller's UID, or else its own
    ended: datetime | None
    previous: bool  # it has been restarted since, or is waiting to be


def crashes_in(body: bytes) -> Iterator[Crash]:
    """The containers of a pod that are not ready, and whose last run failed."""
    if b'"terminated"' not in body:
        return
    with suppress(NotAnObject):
        ref, pod = decode(body)
        if isinstance(pod, Pod) and not pod.metadata.deletion_timestamp:
            owner = next((each.uid for each in pod.metadata.owner_references if each.controller), pod.metadata.uid)
            for status in pod.containers:
                run = status.last_run
                if run and run.exit_code and not status.ready:
                    yield Crash(ref, status.name, owner, run.finished_at, previous=not status.state.terminated)


class CrashLogs:
    def __init__(self, client: Client, now: Callable[[], datetime]) -> None:
        self._client = client
        self._limits = client.limits
        self._now = now
        self._waiting: dict[tuple[Ref, str], Crash] = {}
        self._arrived = asyncio.Event()
        self._taken: dict[tuple[str, str], list[Crash]] = {}  # by owner and container, in the present period
        self._period_began = time.monotonic()
        self._failures: set[str] = set()

    def note(self, observation: Observation) -> None:
        if time.monotonic() - self._period_began > self._limits.log_period:
            self._taken, self._period_began = {}, time.monotonic()
        most = self._limits.logs_per_workload
        for crash in crashes_in(observation.body) if observation.how is not DELETED else ():
            key, taken = (crash.pod, crash.container), self._taken.setdefault((crash.owner, crash.container), [])
            if key in self._waiting:
                self._waiting[key] = crash  # the run may have become the previous one
            elif crash not in taken and len(taken) < most and len(self._waiting) < _MOST_WAITING:
                taken.append(crash)
                self._waiting[key] = crash
                self._arrived.set()

    async def follow(self, put: Callable[[Fact], None]) -> None:
        while True:
            await self._arrived.wait()
            crash = self._waiting.pop(next(iter(self._waiting)))
            if not self._waiting:
                self._arrived.clear()
            if fact := await self._fetch(crash):
                put(fact)
            await asyncio.sleep(self._limits.log_pause)

    async def of_snapshot(self, pods: Iterable[bytes], namespace: str) -> list[Fact]:
        """Those of this namespace come first, and one pod of each workload before a second of any."""
        ranks: dict[tuple[str, str], int] = {}
        ranked = []
        for crash in (crash for body in pods for crash in crashes_in(body)):
            rank = ranks[crash.owner, crash.container] = ranks.get((crash.owner, crash.container), 0) + 1
            if rank <= self._limits.logs_per_workload:
                ranked.append(((crash.pod.namespace != namespace, rank), crash))
        turns = asyncio.Semaphore(_AT_ONCE)

        async def fetch(crash: Crash) -> Fact | None:
            async with turns:
                return await self._fetch(crash)

        chosen = sorted(ranked, key=lambda each: each[0])[:_IN_A_SNAPSHOT]
        facts = list(filter(None, await asyncio.gather(*(fetch(crash) for _, crash in chosen))))
        if len(ranked) > len(chosen):
            facts.append(Notice(self._now(), f"Only the logs of {len(chosen)} crashing containers were read."))
        return facts

    async def _fetch(self, crash: Crash) -> Fact | None:
        try:
            log = await self._read(crash, LOG_LINES)
            if len(log) >= self._limits.log_bytes:  # the limit cuts off the end, where the cause is
                log = await self._read(crash, _FEW_LINES)
        except Failure as failure:
            reason = "this user may not get pods/log" if failure.status == 403 else str(failure)
            if failure.status in (400, 404) or reason in self._failures:  # 400 and 404: the run or the pod is gone
                return None
            self._failures.add(reason)
            return Notice(self._now(), f"Some logs could not be read: {reason}.")
        if log.startswith(_GONE):
            return None
        found = quoted_log(crash.pod, crash.container, f"pods/{crash.pod.name}/log", log)
        return replace(found, at=self._now(), tail=())  # only the cause is kept, not the log's lines

    async def _read(self, crash: Crash, lines: int) -> bytes:
        most, wait = self._limits.log_bytes, self._limits.answer
        path = f"/api/v1/namespaces/{quote(crash.pod.namespace, '')}/pods/{quote(crash.pod.name, '')}/log"
        query = {"container": crash.container, "tailLines": str(lines), "limitBytes": str(most)}
        query |= {"previous": "true"} if crash.previous else {}
        log = bytearray()
        async with self._client.open(path, query, "*/*", answer=wait, silence=wait) as body:
            while len(log) < most and (chunk := await body.readany()):
                log += chunk
        return bytes(log)
