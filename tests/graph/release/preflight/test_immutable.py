import pytest

from graph.release.preflight.immutable import immutable_changes
from graph.release.preflight.plan import Plan
from graph.release.tool_orders import tool_order
from tests.support.manifests import CREATE_ONLY, TOMBSTONE, cluster, document, manifests, order, workload


def binding(role, annotations=None, **more):
    return document("ClusterRoleBinding/dns", annotations, roleRef={"kind": "ClusterRole", "name": role, **more})


def release(*documents):
    return order({"0000_70_dns_all.yaml": documents})


def summaries(*plan):
    return [each.summary for each in immutable_changes(Plan(*plan))]


def test_a_changed_role_is_named_with_both_values_and_the_level():
    assert summaries(release(binding("dns-v2")), release(binding("dns"))) == [
        "ClusterRoleBinding/dns changes roleRef.name from dns to dns-v2, which the API server will refuse; "
        "the update will stop at level 70"
    ]


@pytest.mark.parametrize(
    "target",
    [
        [binding("dns", apiGroup="rbac.authorization.k8s.io")],
        [binding("dns-v2", CREATE_ONLY)],
        [binding("dns-v2", TOMBSTONE)],
        [binding("dns", TOMBSTONE), binding("dns-v2")],
    ],
)
def test_a_default_spelled_out_or_an_object_that_is_not_updated_is_no_change(target):
    assert summaries(release(*target), release(binding("dns"))) == []


def test_an_object_that_the_cluster_lacks_is_created_afresh():
    assert summaries(release(binding("v2")), release(binding("v1")), cluster(complete=["ClusterRoleBinding"])) == []


def test_names_order_and_bystanders_do_not_matter():
    def renamed(role):
        return binding(role) | {"metadata": {"name": "zq"}}

    [found] = summaries(release("ConfigMap/a/b", renamed("two")), release(renamed("one"), "ConfigMap/a/c"))
    assert found.startswith("ClusterRoleBinding/zq changes roleRef.name from one to two")


def test_an_empty_scope_is_namespaced():
    def definition(**spec):
        return release(document("CustomResourceDefinition/zones.example.com", spec=spec))

    assert summaries(definition(scope="Namespaced"), definition(scope="")) == []
    assert len(summaries(definition(scope="Cluster"), definition())) == 1


@pytest.mark.parametrize(
    ("annotations", "changes"),
    [
        ({}, 1),
        ({"helm.sh/hook": "pre-upgrade"}, 0),
        ({"argocd.argoproj.io/hook": "Sync"}, 0),
        ({"argocd.argoproj.io/sync-options": "Force=true,Replace=true"}, 0),
    ],
)
def test_a_job_may_change_only_if_its_tool_recreates_it(annotations, changes):
    old, new = (tool_order(manifests(workload("Job/shop/migrate", annotations, image=each))) for each in "ab")
    assert len(summaries(new, old)) == changes
