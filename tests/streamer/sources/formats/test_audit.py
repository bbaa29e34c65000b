import gzip
import json

import pytest

from models.facts import (
    Counted,
    Opened,
    Refused,
    Written,
)
from tests.streamer.sources.evidence import audited, body, changes, lines, only, read

SECRET, ACCOUNT, NEW_POD = "Secret/shop/tls", "ServiceAccount/shop/api", "Pod/shop/"
MISS = audited(1.0, "get", ACCOUNT, 404, "system:apiserver")


def test_writes_say_who_and_when(save):
    entries = [
        audited(1.000002, "patch", SECRET, 201),
        audited(3, "delete", SECRET, impersonatedUser={"username": "root"}),
        audited(2, "update", "Namespace/shop/shop"),
    ]
    facts = read(save(lines(*entries)))
    assert changes(facts, Written) == [
        (1.000002, "created", SECRET),
        (2, "changed", "Namespace/shop"),
        (3, "deleted", SECRET),
    ]
    assert [each.actor for each in only(Written, facts)] == ["alice", "alice", "alice as root"]


def test_routine_requests_are_only_counted(save):
    entries = [
        audited(1, "get", SECRET),
        audited(2, "update", SECRET, 409),
        audited(3, "delete", SECRET, requestURI="/api/v1/namespaces/shop/secrets/tls?dryRun=All"),
        audited(4, "create", ACCOUNT, 201, target={"subresource": "token"}),
        audited(5, "delete", SECRET, stage="RequestReceived", responseStatus=None),
        audited(6, "list", SECRET, 401),
    ]
    facts = read(save(lines(*entries)))
    assert {type(each) for each in facts} == {Opened, Counted}
    assert sum(each.records for each in only(Counted, facts)) == 6


@pytest.mark.parametrize(
    ("entries", "lacking"),
    [
        ([MISS, audited(1.1, "create", NEW_POD, 403, took=0.2)], ACCOUNT),
        ([MISS, audited(1.5, "create", NEW_POD, 403, took=0.2)], "None"),
        ([MISS, audited(1.1, "create", "Pod/bank/", 403, took=0.2)], "None"),
        ([MISS | {"user": {"username": "olm"}}, audited(1.1, "create", NEW_POD, 403, took=0.2)], "None"),
        ([MISS, audited(1.1, "create", NEW_POD, 403, took=0.2, message="exceeded quota")], "None"),
        (
            [
                audited(
                    1,
                    "create",
                    NEW_POD,
                    403,
                    message='error looking up service account shop/api: serviceaccount "api" not found',
                )
            ],
            ACCOUNT,
        ),
        ([MISS, audited(1.001, "list", "ConfigMap/bank/", 401, took=0)], ACCOUNT),
    ],
)
def test_a_refusal_lacks_what_the_api_server_missed_meanwhile(save, entries, lacking):
    [refusal] = only(Refused, read(save(lines(*entries))))
    assert str(refusal.lacking) == lacking


def test_of_bodies_only_the_name_is_kept(save):
    secret = body("Secret/shop/gen-x1", data={"key": "canary"})
    invalid = (
        'spec.template: Invalid value: core.PodTemplateSpec{Env:[]core.EnvVar{Value:"canary"}}: field is immutable'
    )
    entries = [
        audited(1, "create", "Secret/shop/", 201, requestObject=secret, responseObject=secret),
        audited(2, "update", "Job/shop/migrate", 422, message=invalid),
        audited(3, "update", "Pod/shop/a", 422, message='may not change fields\n- Value: "canary"'),
        audited(4, "patch", "Job/shop/migrate", 422, message='patch: Invalid value: "{\\"value\\":\\"canary\\"}": bad'),
        audited(5, "patch", "Job/shop/migrate", 422, message='patch: Invalid value: "map[value:canary]": bad'),
    ]
    facts = read(save(lines(*entries)), bodies=True)
    assert changes(facts, Written) == [(1, "created", "Secret/shop/gen-x1")]
    assert only(Refused, facts)[0].message == "spec.template: Invalid value: ***: field is immutable"
    assert "canary" not in repr(facts)


def test_rotated_logs_of_several_servers_that_overlap(save):
    one, two, three = (audited(seconds, "patch", SECRET) for seconds in (1.1, 1.2, 1.3))
    files = {
        "a/audit.log": lines(three),
        "a/audit-1.log.gz": gzip.compress(lines(one, three).encode()),
        "b/audit.log": lines(two),
    }
    assert [each[0] for each in changes(read(save(files)), Written)] == [1.1, 1.2, 1.3]


def test_lines_with_their_node_in_front_and_webhook_batches(save):
    entry = audited(1, "delete", SECRET)
    batch = {"kind": "EventList", "apiVersion": "audit.k8s.io/v1", "items": [entry]}
    for text in ("master-0.example.com " + lines(entry), lines(batch)):
        assert changes(read(save(text)), Written) == [(1, "deleted", SECRET)]


def test_a_late_serviceaccount_is_found_from_the_log_alone(save, rolltrace):
    entries = [audited(0, "update", "Deployment/shop/api")]
    for seconds in (1, 5, 20):
        entries += [
            audited(seconds, "get", ACCOUNT, 404, "system:apiserver"),
            audited(seconds + 0.1, "create", NEW_POD, 403, took=0.2),
        ]
    entries += [audited(40, "create", ACCOUNT, 201), audited(45, "create", NEW_POD, 201)]
    [finding] = json.loads(rolltrace("replay", save(lines(*entries)), "-o", "json").out)["findings"]
    assert (finding["rule"], finding["subject"]) == ("late-prerequisite", "Deployment/shop/api")
