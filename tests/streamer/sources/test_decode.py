import json

import pytest

from streamer.sources.decode import NotAnObject, decode
from tests.support.bodies import deployment, thing
from tests.support.story import merged


def decoded(body, **changes):
    return decode(json.dumps(merged(body, changes)).encode())


@pytest.mark.parametrize("body", [deployment("shop/api"), thing("Secret/shop/tls")], ids=["tagged", "other"])
@pytest.mark.parametrize("respell", [str.lower, str.upper, " {} ".format])
def test_a_known_kind_may_be_typed_another_way(body, respell):
    body = merged(body, {"status": {"observedGeneration": 1}})
    (ref, found), (clean_ref, clean) = decoded(body, kind=respell(body["kind"])), decoded(body)
    assert (ref, type(found), found.status) == (clean_ref, type(clean), clean.status)


def test_a_kind_of_another_group_keeps_its_name():
    assert decoded(thing("Secret/shop/tls"), kind="App", apiVersion="example.com/v1")[0].kind == "App.example.com"


def test_what_cannot_be_a_kind_is_refused():
    with pytest.raises(NotAnObject, match="misspelled"):
        decoded(thing("Secret/shop/tls"), kind="Secret.")


def test_local_times_become_utc():
    _, found = decoded(thing("Pod/shop/api-1"), metadata={"creationTimestamp": "2026-01-01T15:30:00+05:30"})
    assert found.metadata.creation_timestamp.isoformat() == "2026-01-01T10:00:00+00:00"


@pytest.mark.parametrize("never", ["0001-01-01T00:00:00Z", "1970-01-01T00:00:00Z", "9999-12-31T23:59:59-23:00"])
def test_a_time_that_was_never_set_is_none(never):
    status = {"conditions": [{"lastTransitionTime": never}], "history": [{"startedTime": never}]}
    _, found = decoded(thing("ClusterVersion/version"), metadata={"creationTimestamp": never}, status=status)
    [condition], [entry] = found.status.conditions, found.status.history
    assert (found.metadata.creation_timestamp, condition.last_transition_time, entry.started_time) == (None,) * 3
