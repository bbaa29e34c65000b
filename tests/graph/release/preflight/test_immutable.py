import pytest

from graph.release.tool_orders import tool_order
from tests.support.manifests import CREATE_ONLY, TOMBSTONE, cluster, document, manifests, order, predicted, workload


def binding(role, annotations=None, **more):
    return document("ClusterRoleBinding/dns", annotations, roleRef={"kind": "ClusterRole", "name": role, **more})


def release(*documents):
    return order({"0000_70_dns_all.yaml": documents})


def summaries(*plan):
    return [each.summary for each in predicted(*plan, rules=["immutable-change"])]


def test_a_changed_role_is_named_with_both_values_and_the_level():
    assert summaries(release(binding("dns-v2")), release(binding("dns"))) == [
        "ClusterRoleBinding/dns changes roleRef.name from dns to dns-v2, which the API server will refuse; "
        "the update will stop at level 70."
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
        ({"argocd.argoproj.io/sync-options": "Force=true"}, 0),
        ({"argocd.argoproj.io/sync-options": "Replace=true"}, 1),
        ({"argocd.argoproj.io/sync-options": "Force=true, ServerSideApply=true"}, 1),
        ({"helm.sh/hook": "pre-upgrade", "helm.sh/hook-delete-policy": "hook-succeeded"}, 0),
        ({"argocd.argoproj.io/hook": "Sync", "argocd.argoproj.io/hook-delete-policy": "HookFailed"}, 1),
        ({"kustomize.toolkit.fluxcd.io/force": "Enabled"}, 0),
        ({"kustomize.toolkit.fluxcd.io/force": "disabled"}, 1),
    ],
)
def test_a_job_may_change_only_if_its_tool_recreates_it(annotations, changes):
    old, new = (tool_order(manifests(workload("Job/shop/migrate", annotations, image=each))) for each in "ab")
    assert len(summaries(new, old)) == changes


def changed(old, new, store=None):
    return predicted(tool_order(manifests(new)), tool_order(manifests(old)), store, rules=["immutable-change"])


@pytest.mark.parametrize(("option", "changes"), [("Prune=false", 0), ("ServerSideApply=true", 1), ("Replace=true", 1)])
def test_argo_cd_recreates_a_binding_when_it_applies_client_side(option, changes):
    options = {"argocd.argoproj.io/sync-options": option}
    assert len(changed(binding("a", options), binding("b", options))) == changes


def test_a_job_with_a_ttl_is_gone_unless_the_cluster_still_has_it():
    old, new = (workload("Job/shop/migrate", image=each) for each in "ab")
    old["spec"]["ttlSecondsAfterFinished"] = 0
    assert [each.severity for each in changed(old, new)] == ["info"]
    assert [each.severity for each in changed(old, new, cluster(old))] == ["error"]


@pytest.mark.parametrize(
    ("annotations", "severity"), [({}, "error"), ({"kustomize.toolkit.fluxcd.io/force": "enabled"}, "warning")]
)
def test_a_claim_that_must_be_made_again_loses_its_data(annotations, severity):
    claims = (document("PersistentVolumeClaim/shop/db", annotations, spec={"storageClassName": each}) for each in "ab")
    [found] = changed(*claims)
    assert (found.severity, "lost" in found.remedy) == (severity, True)
    assert found.check[0].endswith("'jsonpath={.spec.storageClassName}'")


def test_a_value_that_can_be_secret_is_said_to_change_but_not_shown():
    jobs = [workload("Job/shop/a", containers=[{"name": "a", "args": [each]}]) for each in ("hunter2", "hunter3")]
    secrets = [document("Secret/shop/a", immutable=True, stringData={"a": each}) for each in ("hunter2", "hunter3")]
    for pair, field in ((jobs, "spec.template"), (secrets, "data")):
        [found] = changed(*pair)
        assert f"changes {field}, which" in found.summary and "hunter" not in repr(found)
    assert changed(secrets[0], document("Secret/shop/a", immutable=True, data={"a": "aHVudGVyMg=="})) == []
