import pytest

from graph.release.tool_orders import tool_order
from streamer.sources.manifests.plain import load_manifests
from tests.support.manifests import CREATE_ONLY, as_yaml, cluster, document, manifests, order, predicted, workload

ACCOUNT = "ServiceAccount/dns/operator"
DEPLOYMENT = "Deployment/dns/operator"
OPERATOR = workload(DEPLOYMENT, serviceAccountName="operator")
DEFINITION = document(
    "CustomResourceDefinition/zones.example.com", spec={"group": "example.com", "names": {"kind": "Zone"}}
)
ZONE = "Zone.example.com/dns/main"
EARLIER = order({"0000_30_dns_1.yaml": [workload(DEPLOYMENT)]}, "4.14.0")
RULES = ("wait-cycle", "late-prerequisite", "removed-prerequisite")
DEADLOCK = [("wait-cycle", "error", "will-not-heal")]
RACE = [("late-prerequisite", "warning", "waiting")]

REMOVED = [("removed-prerequisite", "warning", "will-not-heal")]
DELETED = {"helm.sh/hook-delete-policy": "before-hook-creation,hook-succeeded"}
UNBOUND = [("late-prerequisite", "warning", "will-not-heal")]


def dns(files):
    return order({"0000_30_dns_1.yaml": [OPERATOR], "0000_30_dns_3.yaml": ["ClusterOperator/dns"]} | files)


def verdicts(*plan, **parts):
    return [(each.rule, each.severity, each.outcome) for each in predicted(*plan, rules=RULES, **parts)]


def plain(*documents):
    return tool_order(manifests(*documents))


def needing_the_account(kind, annotations=None):
    return workload(f"{kind}/dns/operator", annotations, serviceAccountName="operator")


def wave(number):
    return {"argocd.argoproj.io/sync-wave": str(number)}


def hook(events, weight=0):
    return {"helm.sh/hook": events, "helm.sh/hook-weight": str(weight)}


def named_job(name):
    return workload(f"Job/dns/{name}", hook("pre-install"), serviceAccountName="operator")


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
    [found] = predicted(dns({"0000_60_web_account.yaml": [ACCOUNT]}), EARLIER, rules=RULES)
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
        (
            [ACCOUNT, needing_the_account("Job", hook("post-install,pre-upgrade"))],
            [("late-prerequisite", "info", "will-not-heal")],
        ),
        ([needing_the_account("Job", hook("pre-install")), document(ACCOUNT, hook("pre-install"))], []),
        ([document(ACCOUNT, hook("pre-install")), named_job("migrate")], DEADLOCK),
        ([named_job("seed"), document(ACCOUNT, hook("pre-install"))], []),
        ([OPERATOR, document(ACCOUNT, {"kustomize.toolkit.fluxcd.io/force": "enabled"})], []),
        ([document(ACCOUNT, hook("pre-install") | DELETED), named_job("seed")], []),
        ([document(ACCOUNT, hook("pre-install") | DELETED), OPERATOR], REMOVED),
        ([document(ACCOUNT, hook("pre-install") | DELETED), ACCOUNT, OPERATOR, named_job("seed")], []),
        ([ACCOUNT, OPERATOR, named_job("seed"), document(ACCOUNT, hook("pre-install") | DELETED)], []),
        ([document(ACCOUNT, hook("pre-install") | DELETED), needing_the_account("Job", hook("post-install"))], REMOVED),
    ],
)
def test_plain_manifests_follow_their_tools_order(documents, expected):
    assert verdicts(plain(*documents)) == expected


NOTHING = plain("ConfigMap/other/settings")


def test_one_late_object_is_one_finding_with_its_victims():
    users = [workload(f"Deployment/dns/{name}", serviceAccountName="operator") for name in "abc"]
    [found] = predicted(plain(*users, document(ACCOUNT, wave(1))), rules=RULES)
    assert (found.cause, found.victims, found.certainty) == (ACCOUNT, 3, "predicted")


@pytest.mark.parametrize(("version", "expected"), [("4.5.9", DEADLOCK), ("4.6.0", RACE)])
def test_only_an_old_cvo_waits_for_a_job(version, expected):
    assert verdicts(order({"0000_30_dns_1.yaml": [needing_the_account("Job"), ACCOUNT]}, version)) == expected


def test_argo_cd_moves_a_namespace_and_a_definition_ahead_of_their_first_user():
    early = document(ZONE, {"argocd.argoproj.io/hook": "PreSync"})
    assert verdicts(plain(early, document("Namespace/dns", wave(5)), DEFINITION), NOTHING) == []


@pytest.mark.parametrize(
    ("folder", "annotations", "expected"),
    [
        ("templates", None, DEADLOCK),
        ("templates/crds", None, DEADLOCK),
        ("templates", hook("post-install"), []),
        ("templates", hook("pre-install"), DEADLOCK),
        ("crds", hook("pre-install"), []),
        ("charts/db/crds", None, []),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_helm_needs_a_definition_in_crds_unless_its_user_is_a_later_hook(
    tmp_path, folder, annotations, expected, newline
):
    parts = {f"{folder}/crd.yaml": DEFINITION, "templates/zone.yaml": document(ZONE, annotations)}
    text = "".join(f"---\n# Source: dns/{path}\n{as_yaml(body)}" for path, body in parts.items())
    (tmp_path / "out.yaml").write_text(text, encoding="utf-8-sig", newline=newline)
    chart = tool_order(load_manifests(str(tmp_path / "out.yaml")))
    assert verdicts(chart, NOTHING) == expected
    assert annotations or verdicts(chart) == expected


def binding(annotations, name="operator"):
    subjects = [{"kind": "ServiceAccount", "name": "operator", "namespace": "dns"}]
    return document(f"RoleBinding/dns/{name}", annotations, roleRef={"kind": "Role", "name": name}, subjects=subjects)


@pytest.mark.parametrize(
    ("documents", "expected"),
    [
        ([OPERATOR, binding(wave(0))], []),
        ([OPERATOR, binding(wave(1))], UNBOUND),
        ([OPERATOR, binding(wave(0)), document("Role/dns/operator", wave(1))], UNBOUND),
        ([OPERATOR, binding(wave(0)), binding(wave(1), "extra")], [("late-prerequisite", "info", "will-not-heal")]),
        ([OPERATOR, binding(None)], []),
        ([named_job("migrate"), binding(None)], UNBOUND),
        ([named_job("migrate"), binding(hook("pre-install", -1))], []),
    ],
)
def test_a_binding_or_its_role_comes_after_a_wait_for_the_workload(documents, expected):
    assert verdicts(plain(*documents), store=cluster(ACCOUNT)) == expected


def certificate(annotations):
    spec = {"secretName": "tls", "issuerRef": {"name": "ca", "kind": "Issuer"}}
    return document("Certificate.cert-manager.io/dns/web", annotations, spec=spec)


SERVING = workload(DEPLOYMENT, containers=[{"name": "main", "envFrom": [{"secretRef": {"name": "tls"}}]}])


@pytest.mark.parametrize(
    ("documents", "expected"),
    [
        ([SERVING, certificate(None)], []),
        ([SERVING, certificate(wave(0))], []),
        ([SERVING, certificate(wave(1))], DEADLOCK),
        ([SERVING, certificate(hook("post-install"))], RACE),
        ([SERVING, document("ExternalSecret.external-secrets.io/dns/tls", wave(1), spec={"target": {}})], DEADLOCK),
        ([certificate(wave(1)), document("Issuer.cert-manager.io/dns/ca", wave(1))], []),
        ([certificate(wave(1)), document("Issuer.cert-manager.io/dns/ca", wave(2))], DEADLOCK),
    ],
)
def test_a_request_for_a_secret_comes_after_a_wait_for_its_user(documents, expected):
    assert verdicts(plain(*documents)) == expected


def test_a_secret_that_exists_does_not_wait_for_its_certificate():
    assert verdicts(plain(SERVING, certificate(wave(1))), store=cluster("Secret/dns/tls")) == []
