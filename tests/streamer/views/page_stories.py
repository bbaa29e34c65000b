"""Stories for the tests of the page, Markdown and JUnit."""

import json
import re

from streamer.sources.observation import Observation
from streamer.views.result import Result
from tests.support.bodies import (
    cluster_operator,
    cluster_version,
    deployment,
    operator_deployment,
    pod,
    replica_set,
    settled_version,
    thing,
)
from tests.support.story import Story, moment

DNS = "ClusterOperator/dns"
OPERATOR = "Deployment/openshift-dns/dns-operator"
ACCOUNT = "ServiceAccount/openshift-dns/runner"
SET = "ReplicaSet/openshift-dns/dns-operator-5d7f"
POD = "Pod/openshift-dns/dns-operator-5d7f-x2x4q"

HOSTILE = [
    '<img src=x onerror="window.hacked=1">',
    "</script><script>window.hacked=1</script><!--",
    '"><svg/onload=window.hacked=1>',
    "[click](javascript:alert(1)) ![x](https://tracker.example/x) `` ` | **b** _i_ ~s~ $x$ &amp; \\",
    "@everyone #12 GH-7 :tada: https://tracker.example www.tracker.example me@tracker.example",
    "{{ 7 * 7 }} ]]> \x00 \x1b[2J \ufffe \u2028 \x9b \u202e",
]
CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e]")


def refusal(namespace, account):
    return f'error looking up service account {namespace}/{account}: serviceaccount "{account}" not found'


def late_update(after=40):
    """etcd updates. At 60 s the dns operator rolls, `after` seconds before its new ServiceAccount exists."""
    story = Story(
        settled_version(), *map(cluster_operator, ("etcd", "dns")), *map(operator_deployment, ("etcd", "dns"))
    )
    story.given(thing("ServiceAccount/openshift-etcd/default"), thing("ServiceAccount/openshift-dns/default"))
    story.at(0).apply(cluster_version())
    story.at(5).apply(operator_deployment("etcd", "4.2.0", updated=0))
    story.at(15).apply(operator_deployment("etcd", "4.2.0"))
    story.event("Deployment/openshift-etcd/etcd-operator", "LeaderElection", "it became the leader", "Normal")
    story.at(50).apply(cluster_operator("etcd", "4.2.0"))
    story.at(60).apply(operator_deployment("dns", "4.2.0", account="runner", updated=0))
    story.apply(replica_set("openshift-dns/dns-operator"))
    story.at(60.1).event(SET, "FailedCreate", refusal("openshift-dns", "runner"))
    if after:
        story.at(60 + after).apply(thing(ACCOUNT))
        story.at(62 + after).apply(pod(POD.removeprefix("Pod/"), SET, account="runner"))
        story.at(65 + after).apply(operator_deployment("dns", "4.2.0", account="runner"))
        story.at(80 + after).apply(cluster_operator("dns", "4.2.0"), cluster_version(completed=80 + after))
    return story


def hostile_story():
    """No API server would take these names, but a file can hold them."""
    name, words = "<img src=x onerror=window.hacked=1>`*|", " ".join(HOSTILE)
    story = Story(cluster_version(HOSTILE[1], failing=words), cluster_operator(name, degraded=words))
    story.given(deployment(f"shop/{name}"), thing("ServiceAccount/shop/default"))
    story.at(0).apply(deployment(f"shop/{name}", account="runner", image=words, updated=0), replica_set(f"shop/{name}"))
    for text in HOSTILE:
        story.at(1).event(f"ReplicaSet/shop/{name}-5d7f", "FailedCreate", f"{text} {refusal('shop', 'runner')}")
    return story


def result_of(story, until=None):
    engine = story.engine(until)
    steps = sorted((step for step in story.steps if until is None or step.at <= until), key=lambda step: step.at)
    records = [Observation(moment(step.at), step.how, json.dumps(step.body).encode()) for step in steps]
    return Result(engine.report(), engine.graph, lambda: sorted([*records, *story.extra], key=lambda each: each.at))
