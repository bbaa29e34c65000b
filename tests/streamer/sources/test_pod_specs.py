import json

import msgspec
import pytest

from models.objects.pods import Pod
from models.objects.workloads import DaemonSet, Deployment, Job, ReplicaSet, StatefulSet
from streamer.sources.decode import decode
from tests.support.bodies import thing

HOLDERS = [Pod, ReplicaSet, Deployment, DaemonSet, StatefulSet, Job]


def body(struct, pod_spec, **fields):
    spec = pod_spec if struct is Pod else {"replicas": 2, "template": {"spec": pod_spec}}
    return json.dumps(thing(f"{struct.__name__}/shop/api") | {"spec": spec} | fields).encode()


def pod_spec_of(text):
    found = decode(text)[1]
    return found.spec if isinstance(found, Pod) else found.spec.template.spec


def containers(image, variables=1):
    env = [{"name": f"V{number}", "value": "hunter2"} for number in range(variables)]
    return {"containers": [{"name": "app", "image": image, "env": env}]}


@pytest.mark.parametrize("struct", HOLDERS)
@pytest.mark.parametrize("variables", [1, 2000], ids=["cached", "too long to cache"])
def test_it_gives_what_one_plain_pass_gives(struct, variables):
    text = body(struct, containers("api:1", variables))
    assert decode(text)[1] == msgspec.json.decode(text, type=struct)
    assert "hunter2" not in repr(decode(text))


@pytest.mark.parametrize("struct", HOLDERS)
def test_a_change_of_status_keeps_the_pod_spec_and_a_new_image_does_not(struct):
    first = pod_spec_of(body(struct, containers("api:1")))
    assert pod_spec_of(body(struct, containers("api:1"), status={"observedGeneration": 2})) is first
    assert pod_spec_of(body(struct, containers("api:2"))).containers[0].image == "api:2"


@pytest.mark.parametrize("struct", HOLDERS)
def test_an_object_may_lack_its_spec(struct):
    text = json.dumps({key: each for key, each in json.loads(body(struct, {})).items() if key != "spec"}).encode()
    assert decode(text)[1].spec == struct().spec


@pytest.mark.parametrize("struct", [Pod, Deployment])
def test_a_malformed_field_of_the_pod_spec_is_left_out(struct):
    found = pod_spec_of(body(struct, containers("api:1") | {"volumes": "none"}))
    assert (found.containers[0].image, found.volumes) == ("api:1", ())
