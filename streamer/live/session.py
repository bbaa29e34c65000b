"""One run of `watch`, from the first request to the last flush."""

import asyncio
import signal
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass

from models.errors import InputError
from streamer.engine import Engine
from streamer.live.completion import Completion
from streamer.live.follower import Follower
from streamer.live.intake import Intake
from streamer.live.plan import WatchPlan
from streamer.recording.writer import open_recorder
from streamer.sources.cluster.source import connect
from streamer.views.live.display import Display

# A terminal that closes sends SIGHUP, which Windows lacks.
_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


@dataclass
class Ending:
    began: bool = False  # it got as far as watching, so there is a report
    interrupted: bool = False
    completed: bool = False
    completion: Completion | None = None  # what --until-complete waited for, and how that went
    error: InputError | None = None  # the error that ended it early


def watch(engine: Engine, plan: WatchPlan, displays: Sequence[Display], abandoned: Callable[[], bool] = bool) -> Ending:
    """Leaves the engine finished. Raises InputError if the watch cannot begin. It ends early once `abandoned()`."""
    ending = Ending()
    before = {each: signal.getsignal(each) for each in _SIGNALS}
    try:
        with suppress(asyncio.CancelledError):
            asyncio.run(_watch(engine, plan, displays, abandoned, ending))
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)
    return ending


async def _watch(
    engine: Engine, plan: WatchPlan, displays: Sequence[Display], abandoned: Callable[[], bool], ending: Ending
) -> None:
    task = asyncio.current_task()
    assert task is not None
    _on_signal(ending, task.cancel)
    async with AsyncExitStack() as stack:
        cluster = await stack.enter_async_context(connect(plan.connection))
        recorder = None
        if plan.record:
            identity = cluster.identity or cluster.server
            recorder = await stack.enter_async_context(open_recorder(plan.record, identity, plan.connection.namespaces))
        page = None
        if plan.listen:  # the server's libraries are slow to import, so they are imported only here
            from streamer.service.live_page import LivePage
            from streamer.service.server import application, serving

            page = LivePage(engine)
        follower = Follower(cluster, Intake(engine, page), recorder, plan)
        await follower.resume()
        if plan.listen and page:
            await stack.enter_async_context(serving(application(follower, page), plan.listen))
        _on_signal(ending, follower.stop)
        try:
            await follower.run([stack.enter_context(each) for each in displays], abandoned)
        except InputError as error:
            if not engine.store.coverage.observations:
                raise
            ending.error = error
        follower.finish()
        ending.error = ending.error or cluster.namespace_error()
        ending.began, ending.completed = True, follower.completed
        ending.completion = follower.completion if plan.until_complete else None


def _on_signal(ending: Ending, action: Callable[[], object]) -> None:
    """The first signal asks for a clean end. A second one ends the process, in case that hangs."""
    loop = asyncio.get_running_loop()
    heeded = [each for each in _SIGNALS if each.name != "SIGHUP" or signal.getsignal(each) != signal.SIG_IGN]  # nohup

    def handle(number: int, _frame: object) -> None:
        ending.interrupted = True
        # A closing terminal and its shell each send SIGHUP.
        signal.signal(number, signal.SIG_IGN if signal.Signals(number).name == "SIGHUP" else signal.SIG_DFL)
        if not loop.is_closed():
            loop.call_soon_threadsafe(action)

    for each in heeded:
        signal.signal(each, handle)
