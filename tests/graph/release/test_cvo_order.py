from itertools import permutations

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.manifests import TOMBSTONE, document, manifests, order, ref, workload

A, B, C = (f"ConfigMap/shop/{name}" for name in "abc")
OPERATOR = "Deployment/dns/operator"
ACCOUNT = "ServiceAccount/dns/operator"
PROFILE = "include.release.openshift.io/self-managed-high-availability"


def ordered(built, first, then):
    return built.before(ref(first), ref(then)) and not built.before(ref(then), ref(first))


def parallel(built, one, other):
    assert built.manifest(ref(one)) and built.manifest(ref(other))
    return not built.before(ref(one), ref(other)) and not built.before(ref(other), ref(one))


def cluster_version(labels=None, **fields):
    return manifests(document("ClusterVersion/version", labels=labels, **fields))[0].object


def applied(built):
    return {str(each.ref) for each in built.manifests}


def test_levels_are_in_series_and_their_components_in_parallel():
    built = order({"0000_10_etcd_a.yaml": [A], "0000_10_api_b.yaml": [B], "0000_20_api_c.yaml": [C]})
    assert parallel(built, A, B)
    assert ordered(built, A, C) and ordered(built, B, C)
    assert built.level(ref(C)) == "20"


def test_a_components_files_and_documents_are_in_series():
    built = order({"0000_10_etcd_1.yaml": [B, A], "0000_10_etcd_2.yaml": [C]})
    assert ordered(built, B, A) and ordered(built, A, C)


@pytest.mark.parametrize(
    "barrier", [{"0000_10_middle_job.yaml": [workload("Job/shop/migrate")]}, {"0000_10_middle.crd.yaml": [C]}]
)
def test_a_job_or_an_oddly_named_file_splits_its_level(barrier):
    files = {"0000_10_api_a.yaml": [A], "0000_10_web_b.yaml": [B]}
    assert parallel(order(files), A, B)
    assert ordered(order(files | barrier), A, B)


def test_an_object_without_a_manifest_has_no_order():
    built = order({"0000_10_api_a.yaml": [A]})
    assert not built.before(ref(A), ref(B)) and not built.before(ref(B), ref(A))
    assert built.level(ref(B)) is None


def test_deleting_and_creating_again_counts_as_creating():
    built = order({"0000_10_api_a.yaml": [document(A, TOMBSTONE), B, A]})
    assert not built.manifest(ref(A)).tombstone
    assert built.recreates(ref(A)) and not built.recreates(ref(B))
    assert ordered(built, B, A)


@pytest.mark.parametrize(
    ("annotations", "included"),
    [
        ({}, True),
        ({PROFILE: "false"}, False),
        ({"exclude.release.openshift.io/internal-openshift-hosted": "true"}, True),
        ({"release.openshift.io/feature-set": "TechPreviewNoUpgrade"}, False),
        ({"release.openshift.io/feature-set": "TechPreviewNoUpgrade,Default"}, True),
        ({"release.openshift.io/feature-gate": "On"}, True),
        ({"release.openshift.io/feature-gate": "On, Off"}, False),
        ({"release.openshift.io/feature-gate": "-On"}, False),
        ({"release.openshift.io/feature-gate": "-Off"}, True),
        ({"release.openshift.io/feature-gate": "On", "release.openshift.io/feature-set": "Default"}, False),
        ({"release.openshift.io/major-version": "4,5"}, True),
        ({"release.openshift.io/major-version": "5"}, False),
        ({"release.openshift.io/major-version": "-4"}, False),
        ({"capability.openshift.io/name": "Console"}, True),
    ],
)
def test_filters_of_the_default_cluster(annotations, included):
    status = {"featureGates": [{"enabled": [{"name": "On"}], "disabled": [{"name": "Off"}]}]}
    gates = document("FeatureGate/cluster", {PROFILE: "true"}, status=status)
    built = order({"0000_10_api_a.yaml": [gates, document(A, {PROFILE: "true"} | annotations), B]})
    assert (A in applied(built)) is included
    assert B not in applied(built)


def test_a_cluster_drops_disabled_capabilities_and_overridden_objects():
    needing = [document(name, {"capability.openshift.io/name": needs}) for name, needs in ((A, "Web+Old"), (B, "New"))]
    built = order({"0000_10_api_a.yaml": [*needing, workload(OPERATOR), "ClusterOperator/dns"]})
    overrides = [
        {"group": "apps", "kind": "Deployment", "namespace": "dns", "name": "operator", "unmanaged": True},
        {"group": "config.openshift.io", "kind": "ClusterOperator", "namespace": "x", "name": "dns", "unmanaged": True},
        {"group": "", "kind": "ConfigMap", "namespace": "shop", "name": "b", "unmanaged": False},
    ]
    capabilities = {"knownCapabilities": ["Web", "Old"], "enabledCapabilities": ["Web"]}
    cluster = cluster_version(spec={"overrides": overrides}, status={"capabilities": capabilities})
    assert applied(built.for_cluster(cluster)) == {B}
    assert built.for_cluster(cluster_version()) is built


def test_a_skipped_job_still_splits_its_level():
    job = workload("Job/shop/migrate", {"capability.openshift.io/name": "Old"})
    built = order({"0000_10_api_a.yaml": [A], "0000_10_job_a.yaml": [job], "0000_10_web_b.yaml": [B]})
    narrowed = built.for_cluster(cluster_version(status={"capabilities": {"knownCapabilities": ["Old"]}}))
    assert applied(narrowed) == {A, B}
    assert ordered(narrowed, A, B)


def test_an_operator_that_only_a_preview_ships_selects_the_preview():
    preview = {"release.openshift.io/feature-set": "TechPreviewNoUpgrade"}
    built = order({"0000_10_api_a.yaml": [document("ClusterOperator/next", preview), document(A, preview)]})
    assert A in applied(built.for_cluster(cluster_version(), [ref("ClusterOperator/next")]))
    assert A not in applied(built.for_cluster(cluster_version(), [ref("ClusterOperator/dns")]))


def test_a_hosted_cluster_has_its_own_profile_and_exclusions():
    hosted = {"include.release.openshift.io/ibm-cloud-managed": "true"}
    excluded = hosted | {"exclude.release.openshift.io/internal-openshift-hosted": "true"}
    built = order({"0000_10_api_a.yaml": [document(A, hosted), document(B, excluded), document(C, {PROFILE: "true"})]})
    assert applied(built.for_cluster(cluster_version({"hypershift.openshift.io/managed": "true"}))) == {A}


@pytest.mark.parametrize(
    ("file", "gate"),
    [
        ("0000_60_web_account.yaml", ref("ClusterOperator/dns")),
        ("0000_30_dns_9-account.yaml", ref("ClusterOperator/dns")),
        ("0000_30_dns_2-account.yaml", None),
        ("0000_30_web_account.yaml", None),
    ],
)
def test_a_clusteroperator_is_the_gate_of_what_follows_it(file, gate):
    files = {"0000_30_dns_1.yaml": [workload(OPERATOR)], "0000_30_dns_3.yaml": ["ClusterOperator/dns"], file: [ACCOUNT]}
    assert order(files).gate_between(ref(OPERATOR), ref(ACCOUNT)) == gate


def test_the_operator_of_another_component_is_no_gate():
    files = {"0000_30_dns_1.yaml": [workload(OPERATOR)], "0000_40_web_1.yaml": ["ClusterOperator/web", ACCOUNT]}
    assert order(files).gate_between(ref(OPERATOR), ref(ACCOUNT)) is None


@pytest.mark.parametrize(
    ("name", "version", "waits"),
    [
        ("Job/dns/migrate", "4.15.0", False),
        ("Job/dns/migrate", "4.5.0", True),
        (OPERATOR, "4.5.9", True),
        (OPERATOR, "4.15.0", False),
    ],
)
def test_the_cvo_once_waited_for_jobs_and_deployments(name, version, waits):
    built = order({"0000_30_dns_1.yaml": [workload(name), ACCOUNT]}, version)
    assert built.gate_between(ref(name), ref(ACCOUNT)) == (ref(name) if waits else None)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(
        st.tuples(st.sampled_from(["10", "20"]), st.sampled_from(["a_", "b_", "b."]), st.sampled_from(["Job", "Pod"])),
        max_size=10,
    )
)
def test_the_edges_say_what_before_says(files):
    built = order(
        {f"0000_{level}_{lane}{n}.yaml": [f"{kind}/x/n{n % 7}"] for n, (level, lane, kind) in enumerate(files)}
    )
    graph = nx.DiGraph((edge.first, edge.then) for edge in built.edges())
    assert set(graph) == {node.id for node in built.nodes()}
    assert graph.number_of_edges() <= 2 * len(files)
    for one, other in permutations([each.ref for each in built.manifests], 2):
        assert nx.has_path(graph, str(one), str(other)) == built.before(one, other)
