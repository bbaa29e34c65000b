import csv
import io
import json

import pytest
import yaml

from models.facts import Opened, Refused, Seen, Skipped, Written
from streamer.sources.files import limits
from tests.streamer.sources.evidence import audited, body, indented, lines, only, read, stamp

DENIED = 'pods "api-1" is forbidden: error looking up service account shop/api: serviceaccount "api" not found'
BLOCKED = "Cannot evict pod as it would violate the pod's disruption budget."
EVENTS = [
    audited(1, "create", "Deployment/shop/api", 201),
    audited(2, "create", "Pod/shop/api-1", 403, message=DENIED),
    audited(3, "create", "Pod/shop/db-0", 429, message=BLOCKED, target={"subresource": "eviction"}),
    audited(4, "delete", "Namespace/shop"),
]
TEXTS = [json.dumps(each) for each in EVENTS]


def gke(seconds, method, resource, status=(), **fields):
    payload = {"authenticationInfo": {"principalEmail": "alice"}, "methodName": f"io.k8s.{method}"}
    payload |= {"resourceName": resource, "serviceName": "k8s.io", "status": dict(status)} | fields
    return {"insertId": "a", "protoPayload": payload, "timestamp": stamp(seconds)}


GKE = [  # newest first, as gcloud prints them
    gke(4, "core.v1.namespaces.delete", "core/v1/namespaces/shop"),
    gke(
        3,
        "core.v1.pods.eviction.create",
        "core/v1/namespaces/shop/pods/db-0/eviction",
        {"code": 8},
        response={"kind": "Status", "code": 429, "message": BLOCKED},
    ),
    gke(2, "core.v1.pods.create", "core/v1/namespaces/shop/pods/api-1", {"code": 7, "message": DENIED}),
    gke(1, "apps.v1.deployments.create", "apps/v1/namespaces/shop/deployments/api", {"code": "0"}),
]
AKS = [{"category": "kube-audit", "properties": {"log": each, "stream": "stdout"}} for each in TEXTS]
AKS_ROWS = [
    {"TableName": "PrimaryResult", "AuditId": "a", "Verb": each["verb"], "StageReceivedTime": each["stageTimestamp"]}
    | {key[0].upper() + key[1:]: json.dumps(each[key]) for key in ("user", "objectRef", "responseStatus")}
    for each in EVENTS
]


def as_csv(rows, delimiter=","):
    writer = csv.DictWriter(text := io.StringIO(), rows[0], delimiter=delimiter)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def cloudwatch(texts):
    return indented({"events": [{"logStreamName": "kube", "timestamp": 1, "message": each} for each in texts]})


EXPORTS = {
    "filter-log-events": cloudwatch(["I0514 a line of the scheduler", *TEXTS]),
    "subscription": lines(*({"owner": "1", "logEvents": [{"id": "1", "message": each}]} for each in TEXTS)),
    "get-query-results": indented({"results": [[{"field": "@message", "value": each}] for each in TEXTS]}),
    "Insights JSON": indented([{"@timestamp": "x", "@message": each} for each in EVENTS]),
    "Insights CSV": as_csv([{"@timestamp": "x", "@message": each} for each in TEXTS]),
    "export to S3": "".join(f"{stamp(9)} {each}\n" for each in TEXTS),
    "storage account": lines(*AKS),
    "event hub": json.dumps({"records": AKS}),
    "AzureDiagnostics": indented([{"Category": "kube-audit", "log_s": each} for each in TEXTS]),
    "AKSAudit": indented(AKS_ROWS),
    "AKSAudit CSV": as_csv(AKS_ROWS),
    "AKSAudit from a spreadsheet": "Audit: last hour\n\n"
    + as_csv([{key.upper(): cell for key, cell in row.items()} for row in AKS_ROWS], ";")
    + ";;;\n",
    "one column": as_csv([{"@message": each} for each in TEXTS]),
    "gcloud JSON": indented(GKE),
    "gcloud YAML": yaml.safe_dump_all(GKE, explicit_start=True),
    "log sink": lines(*GKE),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_says_what_the_plain_log_says(save, name):
    facts, plain = read(save(EXPORTS[name])), only(Written | Refused, read(save(lines(*EVENTS))))
    assert len(plain) == 4
    assert (only(Written | Refused, facts), only(Skipped, facts)) == (plain, [])


def test_an_export_is_not_held_to_the_size_of_one_object(save):
    padded = json.dumps(EVENTS[0] | {"userAgent": "x" * limits.MIB})
    assert len(only(Written, read(save(cloudwatch([padded] * 17))))) == 17


def test_an_event_that_cloudwatch_cut_short_is_named(save):
    facts = read(save(cloudwatch([TEXTS[0], TEXTS[3][:-30]])))
    assert (len(only(Written, facts)), len(only(Skipped, facts))) == (1, 1)


def test_an_object_that_quotes_an_export_is_still_an_object(save):
    facts = read(save(indented(body("ConfigMap/shop/sample", data={"log": TEXTS[0]}))))
    assert (only(Opened, facts)[0].format, len(only(Seen, facts))) == ("object dump", 1)
