"""Rollouts that the real scheduler, controllers and admission plugins hold up, diagnosed live."""

from datetime import timedelta

from models.settings import Settings
from streamer.sources.cluster.connection import Connection
from tests.cluster.harness.control_plane import ControlPlane
from tests.cluster.harness.doctor import Doctor
from tests.cluster.harness.kubelet import condition
from tests.cluster.harness.objects import deployment, named
from tests.cluster.harness.tail import Tail
from tests.cluster.harness.waiting import wait_for

IMPATIENT = Settings(thresholds={"stalled-rollout": {"proven_after": timedelta(seconds=2)}})


def add_node(admin, name, taints):
    room = {"cpu": "4", "memory": "8Gi", "pods": "110"}
    admin.apply(named("Node", name, metadata={"labels": {"pool": name}}))
    admin.status("Node", name, {"conditions": [condition("Ready", "True")], "capacity": room, "allocatable": room})
    admin.patch("Node", name, {"spec": {"taints": taints}})


def roll_out(admin, name, container=None, **spec):
    """In a namespace of the same name."""
    body = deployment("app", admin.namespace(name))
    body["spec"]["template"]["spec"] |= spec
    body["spec"]["template"]["spec"]["containers"][0] |= container or {}
    admin.apply(body)


def test_a_taint_a_selector_a_quota_and_an_unbound_claim():
    with ControlPlane() as plane:
        admin = plane.admin
        plane.start_controllers()
        plane.start_scheduler()
        add_node(admin, "general", None)
        add_node(admin, "gpu", [{"key": "team", "value": "ml", "effect": "NoSchedule"}])
        modes = {"accessModes": ["ReadWriteOnce"]}
        admin.apply(
            named(
                "PersistentVolume", "small", spec=modes | {"capacity": {"storage": "1Gi"}, "hostPath": {"path": "/x"}}
            )
        )
        claim = modes | {"storageClassName": "", "resources": {"requests": {"storage": "5Gi"}}}
        admin.apply(named("PersistentVolumeClaim", "data", admin.namespace("claim"), spec=claim))
        admin.apply(named("ResourceQuota", "team", admin.namespace("quota"), spec={"hard": {"requests.cpu": "1"}}))
        wait_for(lambda: admin.get("ResourceQuota", "team", "quota")["status"].get("used"), "the quota's status")
        with Tail(Connection(kubeconfig=plane.kubeconfig)) as tail:
            roll_out(admin, "taint", nodeSelector={"pool": "gpu"})
            roll_out(admin, "selector", nodeSelector={"pool": "arm"})
            roll_out(admin, "quota", {"resources": {"requests": {"cpu": "2"}}})
            roll_out(admin, "claim", volumes=[{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}])
            doctor = Doctor(tail, IMPATIENT)
            for name, said in {
                "taint": "the taint team=ml:NoSchedule on 1 node",
                "selector": "the nodeSelector pool=arm (the nodes have pool=general and pool=gpu)",
                "quota": "requests.cpu is limited to 1, 0 is used, and a pod needs 2 more",
                "claim": "PersistentVolume/small has a capacity of only 1Gi, and the claim asks for 5Gi",
            }.items():
                assert (
                    said in doctor.finds("stalled-rollout", f"Deployment/{name}/app", outcome="will-not-heal").summary
                )
            admin.patch("Node", "gpu", {"spec": {"taints": None}})
            doctor.finds("stalled-rollout", "Deployment/taint/app", outcome="healed")
