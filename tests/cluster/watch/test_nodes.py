from tests.cluster.harness.kubelet import condition
from tests.cluster.harness.objects import named
from tests.cluster.harness.openshift import Pool
from tests.cluster.watch.running import set_version

NODES = ("pool-node-a", "pool-node-b")


def test_a_staged_update_shows_each_step_of_each_node_as_it_happens(watch, admin, namespace, request):
    for name in NODES:
        admin.apply(named("Node", name))
        admin.status("Node", name, {"conditions": [condition("Ready", "True")]})
        request.addfinalizer(lambda name=name: admin.delete("Node", name))
    first, second = NODES
    spec = {"nodeName": first, "containers": [{"name": "app", "image": "app:1"}]}
    admin.create(named("Pod", "api", namespace, spec=spec))
    pool = Pool(admin, "worker", NODES, "v1.33.0")
    set_version(admin, "4.2.0", "Partial")
    watcher = watch()

    pool.begin("v1.34.0")
    pool.drain(first)
    watcher.wait_for_output(f"node {first}: draining (1 pod left: {namespace}/api)")
    admin.delete("Pod", "api", namespace)
    for act, step in ((pool.apply, "updating"), (pool.reboot, "rebooting"), (pool.rejoin, "done")):
        act(first)
        watcher.wait_for_output(f"node {first}: {step}")
    pool.drain(second)
    pool.apply(second)
    pool.fail(second, "no space left on device")
    watcher.wait_for_output(f"node {second}: failed (no space left on device)")

    assert watcher.stop() == 0
    assert watcher.out.count(f"node {first}: ") == 4
    assert "worker: 1 failed, 1 done" in watcher.out
