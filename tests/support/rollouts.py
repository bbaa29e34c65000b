"""Whole updates as stories, for the diagrams, for comparisons and for fleets."""

from tests.support.bodies import (
    cluster_operator,
    cluster_version,
    operator_deployment,
    pod,
    replica_set,
    settled_version,
    thing,
)
from tests.support.story import Story

STAGES = [{"etcd": 120}, {"apiserver": 300, "scheduler": 100}, {"ingress": 60, "console": 90}, {"dns": 40}]
NEVER = float("inf")
_PAUSE = 5


def update(stages=STAGES, to="4.2.0", late=None):
    """Each stage gives its operators' seconds. `late` gives the seconds by which an operator's account is late."""
    names = [name for stage in stages for name in stage]
    story = Story(settled_version())
    for name in names:
        story.given(
            cluster_operator(name), operator_deployment(name), thing(f"ServiceAccount/openshift-{name}/default")
        )
    story.at(0).apply(cluster_version(to))
    now = 10
    for stage in stages:
        now = max(_roll(story, name, to, now, took, (late or {}).get(name, 0)) for name, took in stage.items()) + _PAUSE
        if now == NEVER:
            return story.at(1500).apply(thing("ConfigMap/default/heartbeat"))
    return story.at(now).apply(cluster_version(to, completed=now))


def _roll(story, name, to, start, took, delay):
    home, account = f"openshift-{name}", "runner" if delay else "default"
    replicas = f"ReplicaSet/{home}/{name}-operator-5d7f"
    story.at(start).apply(operator_deployment(name, to, account=account, updated=0))
    story.apply(replica_set(f"{home}/{name}-operator"))
    if delay:
        refusal = f'error looking up service account {home}/runner: serviceaccount "runner" not found'
        story.at(start + 0.1).event(replicas, "FailedCreate", f'Error creating: pods "x" is forbidden: {refusal}')
        if delay == NEVER:
            return NEVER
        story.at(start + delay).apply(thing(f"ServiceAccount/{home}/runner"))
    story.at(start + delay + 2).apply(pod(f"{home}/{name}-operator-5d7f-x2x4z", replicas, account=account))
    story.apply(operator_deployment(name, to, account=account), cluster_operator(name, progressing="Updating"))
    story.at(start + delay + took).apply(cluster_operator(name, to))
    return start + delay + took
