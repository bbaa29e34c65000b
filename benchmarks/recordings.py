"""Turn a watch stream into the recording that `watch` would have made of it."""

import asyncio
from itertools import islice

from streamer.recording.lines import redacted
from streamer.recording.writer import open_recorder
from streamer.sources.inputs import ReadOptions, read_inputs


def record(stream, recording, per_commit=None):
    async def write():
        records = map(redacted, read_inputs([str(stream)], ReadOptions(bodies=True)))
        async with open_recorder(recording, "benchmark") as recorder:
            while batch := list(islice(records, per_commit)):
                for each in batch:
                    recorder.add(each)
                await recorder.flush()
            await recorder.seal()

    asyncio.run(write())
