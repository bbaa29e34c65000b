import json

import pytest

from tests.support.bodies import cluster_operator, cluster_version, settled_version, thing
from tests.support.manifests import TOMBSTONE, as_yaml, document, workload, write_release
from tests.support.story import Story

OPERATOR, ACCOUNT = "Deployment/dns/operator", "ServiceAccount/dns/runner"
DEADLOCK = {
    "0000_30_dns_operator.yaml": [workload(OPERATOR, serviceAccountName="runner"), "ClusterOperator/dns"],
    "0000_60_dns_account.yaml": [ACCOUNT],
}


@pytest.fixture
def target(tmp_path):
    return write_release(tmp_path / "target", DEADLOCK, "4.2.0")


@pytest.fixture
def preflight(rolltrace):
    return lambda *arguments: json.loads(rolltrace("preflight", *arguments, "-o", "json").out)


def test_a_deadlock_is_predicted_with_its_files_and_fails_the_gate(rolltrace, preflight, target):
    report = preflight("--release", target)
    [finding] = report["findings"]
    assert (finding["rule"], finding["certainty"], finding["outcome"]) == ("wait-cycle", "predicted", "will-not-heal")
    assert all(file in str(finding["evidence"]) for file in DEADLOCK)
    assert report["coverage"]["kinds"] == {"ClusterOperator": 1, "Deployment": 1, "ServiceAccount": 1}
    assert "immutable-change" in [each["rule"] for each in report["coverage"]["rules_not_run"]]
    assert [rolltrace("preflight", "--release", target, *gate).status for gate in ([], ["--fail-on", "error"])] == [
        0,
        1,
    ]


def test_a_clean_result_says_so_once_and_says_what_was_not_checked(rolltrace, target, tmp_path):
    old = write_release(tmp_path / "old", DEADLOCK, "4.1.0")
    verdict, *rest = rolltrace("preflight", "--release", target, "--from-release", old).out.splitlines()
    assert verdict == "No faults predicted for the update from 4.1.0 to 4.2.0."
    assert rest[-1].startswith("No cluster was checked.")
    evidence = Story(settled_version()).write(tmp_path / "watch.jsonl")
    assert "The evidence lacks ClusterOperator, Node and" in rolltrace("preflight", "--release", target, evidence).out


def test_helms_output_is_quoted_by_template(preflight, tmp_path):
    hook = workload("Job/dns/migrate", {"helm.sh/hook": "pre-install"}, serviceAccountName="runner")
    templates = {"dns/templates/account.yaml": ACCOUNT, "dns/templates/hook.yaml": hook}
    rendered = tmp_path / "rendered.yaml"
    rendered.write_text("".join(f"---\n# Source: {name}\n{as_yaml(each)}" for name, each in templates.items()))
    [finding] = preflight("--manifests", rendered)["findings"]
    assert {each["fact"].split()[0] for each in finding["evidence"][:2]} == templates.keys()


def test_what_the_previous_release_made_is_not_late(preflight, target, tmp_path):
    report = preflight("--release", target, "--from-release", write_release(tmp_path / "old", DEADLOCK, "4.1.0"))
    assert (report["findings"], report["cluster"]["from_version"], report["cluster"]["to_version"]) == (
        [],
        "4.1.0",
        "4.2.0",
    )


def test_a_cluster_shows_what_exists_and_what_is_unwell(preflight, target, tmp_path):
    cluster = Story(settled_version(), thing(ACCOUNT), cluster_operator("dns", degraded="no quorum"))
    report = preflight("--release", target, cluster.write(tmp_path / "watch.jsonl"))
    assert [each["rule"] for each in report["findings"]] == ["operator-unhealthy"]


@pytest.mark.parametrize(
    ("version", "notice"),
    [
        (settled_version("4.2.0"), "already begun or finished"),
        (cluster_version("4.1.5"), "has not finished"),
    ],
)
def test_a_cluster_that_does_not_stand_before_this_update_is_pointed_out(preflight, target, tmp_path, version, notice):
    report = preflight("--release", target, Story(version).write(tmp_path / "watch.jsonl"))
    assert any(notice in each for each in report["coverage"]["notices"])


def test_a_tombstone_for_something_still_in_use(preflight, tmp_path):
    files = DEADLOCK | {"0000_60_dns_account.yaml": [document(ACCOUNT, TOMBSTONE)]}
    [finding] = preflight("--release", write_release(tmp_path, files))["findings"]
    assert (finding["rule"], finding["objects"]) == ("removed-prerequisite", [OPERATOR, ACCOUNT])


def test_a_silenced_finding_passes_the_gate(rolltrace, target, tmp_path):
    config = tmp_path / "rolltrace.toml"
    config.write_text('[[silence]]\nrule = "wait-cycle"\nobject = "ServiceAccount/dns/*"\nreason = "made by hand"\n')
    run = rolltrace("preflight", "--release", target, "--config", config, "--fail-on", "info", "-o", "json")
    [finding] = json.loads(run.out)["findings"]
    assert (run.status, finding["severity"], finding["silenced"]) == (0, "info", "made by hand")


def test_a_feature_set_brings_in_its_manifests(preflight, tmp_path):
    preview = {"release.openshift.io/feature-set": "TechPreviewNoUpgrade"}
    release = write_release(tmp_path, DEADLOCK | {"0000_60_dns_account.yaml": [document(ACCOUNT, preview)]})
    assert preflight("--release", release)["findings"] == []
    assert len(preflight("--release", release, "--feature-set", "techpreviewnoupgrade")["findings"]) == 1


def test_plain_manifests_take_the_namespace_given(preflight, tmp_path):
    path = tmp_path / "app.yaml"
    path.write_text(as_yaml(workload("Deployment/api", serviceAccountName="api"), "ServiceAccount/api"))
    [finding] = preflight("--manifests", path, "-n", "shop")["findings"]
    assert (finding["rule"], finding["cause"]) == ("late-prerequisite", "ServiceAccount/shop/api")


@pytest.mark.parametrize(
    ("head", "complaint"),
    [
        ("kind: Job", "no apiVersion"),
        ("apiVersion: batch/v1\nkind: JOB", "must be written Job"),
        ("apiVersion: batch/v1\nkind: Job.", "letters and digits"),
    ],
)
def test_a_manifest_that_the_server_would_refuse_does_not_pass_unread(rolltrace, tmp_path, head, complaint):
    (tmp_path / "job.yaml").write_text(f"{head}\nmetadata:\n  name: migrate\n")
    run = rolltrace("preflight", "--manifests", tmp_path)
    assert run.status == 2
    assert complaint in run.err


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([], "either --release"),
        (["--release", "TARGET", "--manifests", "TARGET"], "either --release"),
        (["--release", "TARGET", "-n", "shop"], "-n goes with --manifests"),
        (["--release", "TARGET", "--context", "prod"], "need --live"),
        (["--release", "TARGET", "--feature-set", "Nope"], "it has Default"),
        (["--release", "TARGET", "--from-release", "no-such-folder"], "cannot read no-such-folder"),
        (["--manifests", "-", "-"], "only once"),
    ],
)
def test_bad_usage_is_one_line(rolltrace, target, arguments, complaint):
    run = rolltrace("preflight", *(target if each == "TARGET" else each for each in arguments))
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)
    assert complaint in run.err
