import json

import pytest

from models.facts import CHANGED, LISTED, Counted
from streamer.live.repeats import Repeats
from streamer.recording.lines import redacted
from streamer.sources.observation import Observation
from tests.streamer.recording.samples import at


def version(number, how=CHANGED, kind="Queue", api_version="broker.example/v1", generation=1, **status):
    managers = [{"manager": "operator", "time": at(number).isoformat()}]
    metadata = {"name": "a", "uid": "1", "resourceVersion": str(number), "generation": generation}
    document = {"apiVersion": api_version, "kind": kind, "metadata": metadata | {"managedFields": managers}}
    document["status"] = {"phase": "Ready", "lastReconcileTime": at(number).isoformat()} | status
    return redacted(Observation(at(number), how, json.dumps(document).encode()))


SECRET = {"kind": "Secret", "api_version": "v1"}


@pytest.mark.parametrize(
    ("first", "second", "repeats"),
    [
        (version(1, LISTED), version(2), True),
        (version(1), version(2, phase="Failed"), False),
        (version(1), version(2, generation=2), False),
        (version(1), version(2, LISTED), False),  # what a list lacks is taken as deleted
        (version(1, **SECRET), version(2, **SECRET), False),
    ],
)
def test_only_a_change_to_nothing_that_is_kept_is_a_repeat(first, second, repeats):
    assert list(Repeats().left_out_of([first, second])) == [first, Counted(second.at, 1) if repeats else second]
