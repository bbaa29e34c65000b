import msgspec
import pytest

from models.facts import ChangeType, Seen
from models.state.store import ObjectStore
from streamer.sources.decode import decode
from tests.support.story import merged, moment, stamp

READY = {"type": "Ready", "status": "True"}
NODE = {"apiVersion": "v1", "kind": "Node", "metadata": {"name": "big-1"}, "status": {"conditions": [READY]}}
SECRET = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "tls", "namespace": "shop"}}


def changes_from(body, edit):
    store = ObjectStore()
    for revision, (how, each) in enumerate([(ChangeType.LISTED, body), (ChangeType.CHANGED, merged(body, edit))], 1):
        ref, decoded = decode(msgspec.json.encode(merged(each, {"metadata": {"resourceVersion": str(revision)}})))
        changes = store.see(Seen(moment(revision), ref, decoded, how))
    assert store.entries[ref].object.metadata.resource_version == "2"
    return changes


def test_a_heartbeat_is_no_change():
    assert not changes_from(NODE, {"status": {"conditions": [READY | {"lastHeartbeatTime": stamp(2)}]}})


@pytest.mark.parametrize(
    "edit",
    [
        {"status": {"conditions": [READY | {"message": "kubelet is posting ready status"}]}},
        {"spec": {"unschedulable": True}},
        {"metadata": {"deletionTimestamp": stamp(2)}},
        {"metadata": {"annotations": {"machineconfiguration.openshift.io/state": "Working"}}},
    ],
)
def test_any_field_that_is_read_makes_a_change(edit):
    assert changes_from(NODE, edit)


def test_a_write_to_withheld_data_is_a_change():
    assert changes_from(SECRET, {"data": {"tls.crt": "bmV3"}})
