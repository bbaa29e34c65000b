import pytest

from graph.release.preflight.plan import Plan
from graph.release.preflight.prerequisites import late_prerequisites
from graph.release.tool_orders import tool_order
from tests.support.manifests import CREATE_ONLY, cluster, document, manifests, order, workload

ACCOUNT = "ServiceAccount/dns/operator"
DEPLOYMENT = "Deployment/dns/operator"
OPERATOR = workload(DEPLOYMENT, serviceAccountName="operator")
DEFINITION = document(
    "CustomResourceDefinition/zones.example.com", spec={"group": "example.com", "names": {"kind": "Zone"}}
)
ZONE = "Zone.example.com/dns/main"
EARLIER = order({"0000_30_dns_1.yaml": [workload(DEPLOYMENT)]}, "4.14.0")
DEADLOCK = [("wait-cycle", "error", "will-not-heal")]
RACE = [("late-prerequisite", "warning", "waiting")]


def dns(files):
    return order({"0000_30_dns_1.yaml": [OPERATOR], "0000_30_dns_3.yaml": ["ClusterOperator/dns"]} | files)


def verdicts(*plan, **parts):
    return [(each.rule, each.severity, each.outcome) for each in late_prerequisites(Plan(*plan, **parts))]


def plain(*documents):
    return tool_order(manifests(*documents))


def needing_the_account(kind, annotations=None):
    return workload(f"{kind}/dns/operator", annotations, serviceAccountName="operator")


def wave(number):
    return {"argocd.argoproj.io/sync-wave": str(number)}


def hook(events, weight=0):
    return {"helm.sh/hook": events, "helm.sh/hook-weight": str(weight)}


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("0000_20_web_account.yaml", []),
        ("0000_30_dns_0.yaml", []),
        ("0000_30_dns_2.yaml", RACE),
        ("0000_30_api_account.yaml", RACE),
        ("0000_30_dns_4.yaml", DEADLOCK),
        ("0000_60_web_account.yaml", DEADLOCK),
    ],
)
def test_where_the_account_lies_decides_between_a_race_and_a_deadlock(file, expected):
    assert verdicts(dns({file: [ACCOUNT]}), EARLIER) == verdicts(dns({file: [ACCOUNT]})) == expected


def test_a_deadlock_names_its_three_files():
    [found] = late_prerequisites(Plan(dns({"0000_60_web_account.yaml": [ACCOUNT]}), EARLIER))
    files = [each.fact.partition(":")[0] for each in found.evidence[:3]]
    assert files == ["0000_30_dns_1.yaml", "0000_30_dns_3.yaml", "0000_60_web_account.yaml"]
    assert "level 60, after level 30" in found.summary


def test_what_is_there_already_is_not_late():
    target = dns({"0000_60_web_account.yaml": [ACCOUNT]})
    shipped = order({"0000_60_web_account.yaml": [ACCOUNT]})
    assert verdicts(target, shipped) == verdicts(target, store=cluster(ACCOUNT)) == []
    assert verdicts(target, shipped, cluster(complete=["ServiceAccount"])) == DEADLOCK


def test_what_a_running_workload_uses_is_there_though_a_snapshot_lacks_it():
    target = dns({"0000_60_web_account.yaml": [ACCOUNT]})
    running = OPERATOR | {"status": {"replicas": 1, "updatedReplicas": 1, "readyReplicas": 1}}
    assert verdicts(target, store=cluster(running)) == verdicts(target, dns({})) == []
    assert verdicts(target, store=cluster(OPERATOR)) == DEADLOCK


def test_what_no_manifest_provides_is_made_at_run_time():
    assert verdicts(dns({}), EARLIER, cluster(complete=["ServiceAccount"])) == []


def test_a_create_only_workload_that_exists_does_not_roll():
    target = order({"0000_30_dns_1.yaml": [needing_the_account("Deployment", CREATE_ONLY), ACCOUNT]})
    assert (verdicts(target, EARLIER), verdicts(target)) == ([], RACE)


@pytest.mark.parametrize(("optional", "expected"), [(False, RACE), (True, [])])
def test_an_optional_reference_is_no_prerequisite(optional, expected):
    container = {"name": "main", "envFrom": [{"configMapRef": {"name": "settings", "optional": optional}}]}
    assert verdicts(plain(workload(DEPLOYMENT, containers=[container]), "ConfigMap/dns/settings")) == expected


def test_a_late_definition_matters_only_where_it_is_known_to_be_new():
    target = order({"0000_30_dns_1.yaml": [ZONE, ZONE + "2"], "0000_60_web_crd.yaml": [DEFINITION]})
    assert verdicts(target) == [("late-prerequisite", "info", "will-not-heal")]
    assert verdicts(target, EARLIER) == DEADLOCK
    assert verdicts(order({"0000_30_dns_1.yaml": [ZONE], "0000_30_web_crd.yaml": [DEFINITION]}), EARLIER) == RACE


def test_kubectl_carries_on_past_a_refusal_and_does_not_retry():
    found = verdicts(plain(ACCOUNT, "Namespace/dns"), store=cluster(complete=["Namespace"]))
    assert found == [("late-prerequisite", "warning", "will-not-heal")]


@pytest.mark.parametrize(
    ("documents", "expected"),
    [
        ([ACCOUNT, OPERATOR], []),
        ([OPERATOR, ACCOUNT], RACE),
        ([OPERATOR, document(ACCOUNT, wave(-1))], []),
        ([OPERATOR, document(ACCOUNT, wave(0))], []),
        ([OPERATOR, document(ACCOUNT, wave("soon"))], []),
        ([document(ACCOUNT, wave(10)), needing_the_account("Deployment", wave(9))], DEADLOCK),
        ([document(ACCOUNT, wave(-5)), needing_the_account("Job", {"argocd.argoproj.io/hook": "PreSync"})], DEADLOCK),
        ([document(ACCOUNT, wave(5)), needing_the_account("Job", {"argocd.argoproj.io/hook": "PostSync"})], []),
        ([document(ACCOUNT, wave(5)), needing_the_account("Job", {"argocd.argoproj.io/hook": "SyncFail"})], []),
        ([ACCOUNT, needing_the_account("Job", hook("pre-install,pre-upgrade"))], DEADLOCK),
        ([ACCOUNT, needing_the_account("Job", hook("post-install"))], []),
        ([ACCOUNT, needing_the_account("Pod", hook("test"))], []),
        ([needing_the_account("Job", hook("pre-install")), document(ACCOUNT, hook("pre-install", -1))], []),
        ([document(ACCOUNT, hook("pre-install", 1)), needing_the_account("Job", hook("pre-install"))], DEADLOCK),
        ([document(ACCOUNT, hook("post-install")), OPERATOR], RACE),
        ([ACCOUNT, needing_the_account("Job", hook("pre-upgrade"))], [("late-prerequisite", "info", "will-not-heal")]),
    ],
)
def test_plain_manifests_follow_their_tools_order(documents, expected):
    assert verdicts(plain(*documents)) == expected
