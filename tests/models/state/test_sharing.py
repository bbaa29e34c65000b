from copy import deepcopy

import pytest

from models.objects.meta import Metadata, Other
from models.objects.pods import Pod
from models.refs import Ref
from models.state import sharing, store
from models.state.sharing import SharedParts
from streamer.engine import Engine
from tests.support.bodies import deployment, node, pod, replica_set, thing
from tests.support.story import Story, moment

OWNER = "ReplicaSet/shop/api-5d7f"


@pytest.fixture
def always_shared(monkeypatch):
    monkeypatch.setattr(store, "SHARE_FROM", 0)


def admitted(suffix, **fields):
    """A pod of shop/api, with a token volume of its own."""
    body = pod(f"shop/api-5d7f-{suffix}", OWNER, secret="tls", **fields)
    volume = f"kube-api-access-{suffix}"
    body["spec"]["volumes"].append({"name": volume, "projected": {"sources": [{"serviceAccountToken": {}}]}})
    container = body["spec"]["containers"][0]
    container["volumeMounts"].append({"name": volume, "mountPath": "/var/run/secrets"})
    container["resources"] = {"requests": {"cpu": "100m"}}
    return body


def troubled_cluster():
    story = Story(node("node-a"), node("node-b"), thing("Secret/shop/tls"), thing("ServiceAccount/shop/default"))
    story.given(deployment("shop/api", secret="tls"), replica_set("shop/api"), admitted("a"), admitted("b"))
    story.at(10).delete("Secret/shop/tls")
    story.at(20).apply(deployment("shop/api", ready=0, secret="tls", image="app:2"))
    story.apply(admitted("c", image="app:2", ready=False, waiting=("ImagePullBackOff", "no such image"), node="node-b"))
    return story.at(60).apply(node("node-a", ready=False))


def test_sharing_changes_no_object_no_edge_and_no_finding(monkeypatch):
    story = troubled_cluster()
    plain = story.engine(until=900)
    monkeypatch.setattr(store, "SHARE_FROM", 0)
    shared = story.engine(until=900)
    assert len(plain.report().findings) >= 2
    assert shared.report() == plain.report()
    assert shared.graph() == plain.graph()
    assert shared.store.entries == plain.store.entries


def test_pods_of_one_owner_share_all_but_their_token_volume_and_node(always_shared):
    state = Story(admitted("a"), admitted("b", node="node-b")).engine().store
    one, other = (state.get(Ref("Pod", "shop", f"api-5d7f-{suffix}"), Pod) for suffix in "ab")
    assert one.metadata.owner_references is other.metadata.owner_references
    assert one.spec.containers[0].resources is other.spec.containers[0].resources
    assert one.spec.volumes[0] is other.spec.volumes[0]
    assert one.spec.volumes[1].projected is other.spec.volumes[1].projected
    assert (other.spec.volumes[1].name, other.spec.node_name) == ("kube-api-access-b", "node-b")


@pytest.mark.parametrize("order", [list, reversed])
def test_a_pod_shares_with_its_template_whichever_is_listed_first(always_shared, monkeypatch, order):
    monkeypatch.setattr(sharing, "MOST_CACHED", 0)  # as when thousands of objects come between them
    engine = Engine()
    owner = replica_set("shop/api")
    owner["spec"] = {"template": deployment("shop/api", secret="tls")["spec"]["template"]}
    engine.feed_all(Story(*order([owner, admitted("a")])).facts())
    engine.finish(moment(0))
    template = engine.store.entries[Ref("ReplicaSet", "shop", "api-5d7f")].object.spec.template
    spec = engine.store.get(Ref("Pod", "shop", "api-5d7f-a"), Pod).spec
    assert spec.containers[0].image is template.spec.containers[0].image
    assert spec.volumes[0] is template.spec.volumes[0]


def test_the_cache_is_bounded(monkeypatch):
    monkeypatch.setattr(sharing, "MOST_CACHED", 100)
    parts, sizes = SharedParts(), set()
    for number in range(1000):
        body = Other(metadata=Metadata(name=f"name-{number}", labels={"run": str(number)}))
        before = deepcopy(body)
        parts.share(body, None)
        assert body == before
        sizes.add(len(parts))
    assert 50 < max(sizes) <= 100
