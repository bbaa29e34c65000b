import pytest

from tests.support.bodies import cluster_operator, node, pod
from tests.support.story import Story, assert_survives_disguise, merged, seconds

CUT_OFF = ("CreateContainerConfigError", "services have not yet been read at least once, cannot construct envvars")


def static(host, version, component="kube-apiserver", namespace="kube-system"):
    return pod(f"{namespace}/{component}-{host}", node=host, image=f"images.example.com/{component}:{version}")


def half_upgraded():
    story = Story(*map(node, ("cp-a", "cp-b", "worker")), static("cp-a", "v1.30.1"), static("cp-b", "v1.30.1"))
    return story.at(0).apply(static("cp-a", "v1.31.0"), static("cp-a", "v1.31.0", "kube-scheduler"))


def kubelet_first(name="worker"):
    return half_upgraded().at(20).apply(node(name, kubelet="v1.31.0")).at(200).apply(static("cp-b", "v1.31.0"))


def test_a_kubelet_ahead_of_one_api_server_is_a_warning_until_that_catches_up():
    [found] = kubelet_first().findings(300)
    assert (found.rule, found.severity, found.outcome) == ("order-violation", "warning", "healed")
    assert (seconds(found.since), seconds(found.until)) == (20, 200)
    assert found.objects == ("Node/worker", "Pod/kube-system/kube-apiserver-cp-b")


def test_a_control_plane_node_that_matches_its_own_api_server_counts_only_with_harm():
    story = kubelet_first("cp-a")
    assert story.findings(300) == []
    story.at(30).apply(pod("shop/web", node="cp-a", waiting=CUT_OFF))
    [found] = story.findings(300, "order-violation")
    assert (found.severity, found.objects[-1]) == ("error", "Pod/shop/web")


def test_an_api_server_that_leaves_a_kubelet_four_versions_behind():
    story = Story(node("a", kubelet="v1.27.3"), node("b", kubelet="v1.27.3"), static("cp", "v1.30.0"))
    assert story.findings(50) == []
    [found] = story.at(60).apply(static("cp", "v1.31.0")).findings(100)
    assert "Node/a and Node/b (1.27) has been too far behind" in found.summary


def test_a_container_is_known_by_its_name_where_one_image_holds_every_component():
    containers = [{"name": "kube-apiserver", "image": "images.example.com:5000/kubernetes:v1.29.4-build7@sha256:ab"}]
    [found] = Story(node("a"), merged(static("cp", ""), {"spec": {"containers": containers}})).findings(60)
    assert "(1.29)" in found.summary


def test_on_openshift_the_operator_tells_the_api_servers_version():
    versions = {"status": {"versions": [{"name": "kube-apiserver", "version": "1.29.4"}]}}
    [found] = Story(node("a", kubelet="v1.30.1+abc"), merged(cluster_operator("kube-apiserver"), versions)).findings(60)
    assert (found.cause, found.since) == ("ClusterOperator/kube-apiserver", None)


QUIET = {
    "in order": half_upgraded().at(10).apply(static("cp-b", "v1.31.0")).at(20).apply(node("worker", kubelet="v1.31.0")),
    "a patch ahead": half_upgraded().at(20).apply(node("worker", kubelet="v1.30.9")),
    "no pods": kubelet_first().without("Pod"),
    "a hosted control plane": Story(node("a"), static("a", "v1.28.0", namespace="tenant")),
}


@pytest.mark.parametrize("case", QUIET)
def test_it_is_quiet_within_the_policy_or_without_the_versions(case):
    assert QUIET[case].findings(300, "order-violation") == []


def test_it_survives_disguise():
    assert_survives_disguise(kubelet_first(), 300, {"worker": "aa", "cp-": "zq-"})
