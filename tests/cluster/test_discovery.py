"""Custom kinds are followed without being named."""

import asyncio
import time

import pytest
from msgspec.structs import replace

from models.facts import Listed, Notice, Unwatched
from streamer.sources.cluster.connection import Connection, Limits
from streamer.sources.cluster.source import snapshot
from streamer.sources.decode import fact_of
from streamer.sources.observation import Observation
from tests.cluster.harness import crds
from tests.cluster.harness.control_plane import ControlPlane
from tests.cluster.harness.objects import named
from tests.cluster.harness.proxy import FaultyProxy
from tests.cluster.harness.tail import Tail

LIMITS = Limits(late=20)
QUEUE, BACKUP = "Queue.broker.example", "Backup.storage.example"
CLOUD = {f"{kind}.{kind.lower()}.cloud.example" for kind in ("Bucket", "Disk", "Subnet")}


def without_subresource(kind, group, plural, *fields):
    definition = crds.definition(kind, group, plural)
    (version,) = definition["spec"]["versions"]
    del version["subresources"]
    version["schema"]["openAPIV3Schema"]["properties"] = {each: {"type": "object"} for each in fields}
    return definition


@pytest.fixture(scope="module")
def plane():
    with ControlPlane() as plane:
        crds.install(
            plane.admin,
            crds.definition("Queue", "broker.example", "queues"),
            without_subresource("Backup", "storage.example", "backups", "spec", "status"),
            without_subresource("Setting", "storage.example", "settings", "spec"),
            crds.definition("CiliumEndpoint", "cilium.io", "ciliumendpoints"),
            *(crds.definition(*each.split(".", 1), f"{each.split('.')[1]}s") for each in CLOUD),
        )
        for name in ("orders", "mails", "bills"):
            plane.admin.create(named("Queue", name, "default"))
        yield plane


def records_of(kubeconfig, limits=LIMITS, **connection):
    with Tail(Connection(kubeconfig=kubeconfig, **connection), limits) as tail:
        tail.wait(lambda: tail.health.synced and tail.health.lag == 0, "the lists to be taken")
    return tail.records


def custom(records, type=Listed):
    return {each.kind for each in records if isinstance(each, type) and "." in each.kind}


def notices(records):
    return [each.text for each in records if isinstance(each, Notice)]


def test_the_kinds_with_a_status_are_followed_but_not_those_made_per_pod(plane):
    assert custom(records_of(plane.kubeconfig)) == {QUEUE, BACKUP, *CLOUD}
    assert custom(asyncio.run(snapshot(Connection(kubeconfig=plane.kubeconfig)))) == {QUEUE, BACKUP, *CLOUD}


def test_without_discovery_only_the_named_kinds_are_followed(plane):
    records = records_of(plane.kubeconfig, discover=False, kinds=("ciliumendpoints",))
    assert custom(records) == {"CiliumEndpoint.cilium.io"}


def test_past_the_cap_the_largest_vendor_gives_way_and_the_coverage_says_so(plane):
    records = records_of(plane.kubeconfig, replace(LIMITS, custom_kinds=2))
    assert len(custom(records)) == 2
    assert QUEUE in custom(records)
    assert any("cloud.example are not watched, as the limit is 2" in each for each in notices(records))


def test_a_kind_with_too_many_objects_is_left_out_unless_it_is_named(plane):
    limits = replace(LIMITS, custom_objects=2, page=1)
    (left_out,) = (each for each in records_of(plane.kubeconfig, limits) if isinstance(each, Unwatched))
    assert (left_out.kind, left_out.reason) == (
        QUEUE,
        "it has more than 2 objects; --kind queues.broker.example adds it",
    )
    assert QUEUE in custom(records_of(plane.kubeconfig, limits, kinds=("queues.broker.example",)))


def test_a_forbidden_or_broken_kind_is_one_line_and_the_rest_go_on(plane):
    answers = {"/apis/broker.example/v1/queues": 403, "/apis/disk.cloud.example/v1/disks": 500}
    with FaultyProxy(plane) as proxy:
        proxy.answer = lambda request: (answers | {"/apis/subnet.cloud.example/v1": 503}).get(request.path)
        records = records_of(proxy.kubeconfig)

    assert sorted(each.kind for each in records if isinstance(each, Unwatched)) == ["Disk.disk.cloud.example", QUEUE]
    assert custom(records) == {BACKUP, "Bucket.bucket.cloud.example"}
    assert any("subnet.cloud.example/v1 could not be discovered" in each for each in notices(records))


def test_a_new_definition_is_followed_and_only_its_group_is_asked_about(plane):
    def names():
        return {fact_of(each).ref.name for each in list(tail.records) if isinstance(each, Observation)}

    with FaultyProxy(plane) as proxy, Tail(Connection(kubeconfig=proxy.kubeconfig), LIMITS) as tail:
        began = time.monotonic()
        crds.install(plane.admin, crds.definition("Topic", "broker.example", "topics"))
        plane.admin.create(named("Topic", "clicks", "default"))
        tail.wait(lambda: "clicks" in names(), "the new kind")
        plane.admin.delete("CustomResourceDefinition", "topics.broker.example")

    asked = {each.path for each in proxy.requests if each.at > began and not each.query}
    assert asked == {"/apis", "/apis/broker.example/v1"}
