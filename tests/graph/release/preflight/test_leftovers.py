import pytest

from tests.support.manifests import TOMBSTONE, cluster, document, order, predicted, workload

NAMESPACE = "Namespace/creds"
DEPLOYMENT = "Deployment/creds/operator"
LABELLED = document(NAMESPACE, labels={"openshift.io/run-level": "1"})
NON_ROOT = workload(DEPLOYMENT, securityContext={"runAsNonRoot": True})


def release(*documents):
    return order({"0000_50_creds_all.yaml": documents})


def severities(rule, *plan, **parts):
    return [each.severity for each in predicted(*plan, rules=[rule], **parts)]


def request(name, cloud="AWS", annotations=None, **fields):
    spec = {"secretRef": {"namespace": "machines", "name": "cloud"}, "providerSpec": {"kind": f"{cloud}ProviderSpec"}}
    return document(f"CredentialsRequest/creds/{name}", annotations, spec=spec, **fields)


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ([NAMESPACE, NON_ROOT], ["warning"]),
        ([NON_ROOT], ["warning"]),
        ([NAMESPACE, workload(DEPLOYMENT)], ["info"]),
        ([NAMESPACE, workload(DEPLOYMENT, securityContext={"runAsNonRoot": True, "runAsUser": 65534})], ["info"]),
        ([document(NAMESPACE, labels={"openshift.io/run-level": ""}), NON_ROOT], []),
        ([LABELLED, NON_ROOT], []),
    ],
)
def test_a_dropped_run_level_is_harmful_only_beside_a_new_run_as_non_root(target, expected):
    assert severities("leftover", release(*target), release(LABELLED, workload(DEPLOYMENT))) == expected


def test_a_workload_that_runs_as_non_root_under_the_label_already_is_safe():
    assert severities("leftover", release(NAMESPACE, NON_ROOT), release(LABELLED, NON_ROOT)) == ["info"]


def test_the_cluster_is_believed_over_the_previous_release():
    target = release(NAMESPACE, NON_ROOT)
    assert severities("leftover", target, release(NAMESPACE), cluster(LABELLED)) == ["warning"]
    assert severities("leftover", target, release(LABELLED), cluster(NAMESPACE)) == []


def test_a_controllers_label_is_no_leftover():
    assert severities("leftover", release(NAMESPACE), store=cluster(document(NAMESPACE, labels={"team": "a"}))) == []


def test_a_dropped_object_stays_unless_it_has_a_tombstone_or_is_gone():
    previous, settings = release(NAMESPACE, "ConfigMap/creds/old"), "ConfigMap/creds/old"
    assert severities("leftover", release(NAMESPACE), previous) == ["info"]
    assert severities("leftover", release(NAMESPACE, document(settings, TOMBSTONE)), previous) == []
    assert severities("leftover", release(NAMESPACE), previous, cluster(complete=["ConfigMap"])) == []


def test_an_object_that_clusterversion_owns_came_from_some_release():
    owned = document("ConfigMap/creds/old")
    owned["metadata"]["ownerReferences"] = [
        {"apiVersion": "config.openshift.io/v1", "kind": "ClusterVersion", "name": "version"}
    ]
    [found] = predicted(release(NAMESPACE), store=cluster(owned, "ConfigMap/creds/users"), rules=["leftover"])
    assert found.subject == "ConfigMap/creds/old"


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ([request("new")], ["warning"]),
        ([request("old")], []),
        ([request("new", "GCP")], []),
        ([request("new"), request("old", annotations=TOMBSTONE)], []),
    ],
)
def test_a_renamed_request_competes_with_its_predecessor(target, expected):
    assert severities("competing-writers", release(*target), release(request("old"))) == expected
    assert severities("competing-writers", release(*target), store=cluster(request("old"))) == expected


def test_a_request_that_the_cluster_ignores_competes_harmlessly():
    ignored = request("old", status={"conditions": [{"type": "Ignored", "status": "True"}]})
    assert severities("competing-writers", release(request("new")), store=cluster(ignored)) == ["info"]


def test_predictions_keep_their_ids_and_the_order_of_their_manifests():
    dropped = [f"ConfigMap/creds/{name}" for name in ("old", "zebra", "apple", "mango", "kiwi")]
    found = predicted(release(NAMESPACE), release(NAMESPACE, *dropped), rules=["leftover"])
    assert [each.subject for each in found] == dropped
    assert found[0].id == "028d39549b"
