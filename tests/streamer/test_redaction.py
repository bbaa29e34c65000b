import json

import pytest

from streamer.redaction import redact, redacted_values
from streamer.sources.decode import NotAnObject, decode
from tests.support.canaries import CANARY, PLANTED, UNSTORABLE, pod_spec


def body(document):
    return json.dumps(document).encode()


@pytest.mark.parametrize("document", PLANTED + UNSTORABLE, ids=lambda each: each["kind"])
def test_no_canary_survives(document):
    assert CANARY.encode() in body(document)
    assert CANARY.encode() not in redact(body(document))


@pytest.mark.parametrize("document", [each for each in PLANTED if each["kind"] != "Event"], ids=lambda e: e["kind"])
def test_the_engine_reads_the_same_from_what_is_left(document):
    assert decode(redact(body(document))) == decode(body(document))


@pytest.mark.parametrize("document", PLANTED, ids=lambda each: each["kind"])
def test_redacting_twice_changes_nothing(document):
    assert redact(redact(body(document))) == redact(body(document))


def test_a_spec_keeps_what_no_struct_reads_yet():
    spec = pod_spec() | {"tolerations": [{"key": "dedicated"}], "nodeSelector": {"command": "centre"}}
    metadata = {"name": "api", "labels": {"env": "prod"}, "annotations": {"helm.sh/hook": "pre-install", "note": "x"}}

    left = redacted_values(body({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}))

    assert left["metadata"] == {
        "name": "api",
        "labels": {"env": "prod"},
        "annotations": {"helm.sh/hook": "pre-install"},
    }
    assert left["spec"]["tolerations"] == [{"key": "dedicated"}]
    assert left["spec"]["nodeSelector"] == {"command": "centre"}
    assert left["spec"]["containers"][0]["env"] == [{"name": "PASSWORD"}, {"name": "RELEASE_VERSION", "value": "2.0"}]


def test_a_kind_of_the_same_name_in_another_group_is_not_kept_whole():
    conditions = [{"type": "Ready", "status": "True"}]
    known = {"apiVersion": "serving.example/v1", "kind": "Service", "metadata": {"name": "web"}}
    document = known | {"spec": {"token": CANARY}, "status": {"conditions": conditions, "url": CANARY}}

    assert redacted_values(body(document)) == known | {"status": {"conditions": conditions}}


@pytest.mark.parametrize("text", [b"", b"[]", b'{"data": "%s"}' % CANARY.encode(), b"\xff", b"[" * 100_000])
def test_what_is_no_object_is_refused_without_being_quoted(text):
    with pytest.raises(NotAnObject) as refusal:
        redact(text)
    assert CANARY not in str(refusal.value)


def test_a_probe_keeps_its_port_scheme_and_timings_and_a_failed_run_its_message():
    request = {"port": "web", "scheme": "HTTPS", "path": "/ready"}
    secret = {"path": f"/ready?key={CANARY}", "httpHeaders": [{"name": "Auth", "value": CANARY}]}
    timings = {"initialDelaySeconds": 5, "periodSeconds": 2, "timeoutSeconds": 1, "failureThreshold": 3}
    probes = {"readinessProbe": {"httpGet": request | secret} | timings}
    probes |= {"livenessProbe": {"exec": {"command": [CANARY]}} | timings}
    ended = {"state": {"terminated": {"exitCode": 2, "message": f"no database at u:{CANARY}@tcp(db)/shop"}}}
    pod = {"kind": "Pod", "spec": {"containers": [probes]}, "status": {"containerStatuses": [ended]}}

    left = redacted_values(body(pod))

    assert left["spec"]["containers"] == [
        {"readinessProbe": {"httpGet": request} | timings, "livenessProbe": {"exec": {}} | timings}
    ]
    assert (
        left["status"]["containerStatuses"][0]["state"]["terminated"]["message"] == "no database at u:***@tcp(db)/shop"
    )


def test_an_unknown_kind_keeps_only_what_health_and_references_read():
    left = redacted_values(body(next(each for each in PLANTED if each["kind"] == "Database")))

    assert sorted(left) == ["apiVersion", "kind", "metadata", "spec", "status"]
    assert left["spec"] == {"auth": {"secretName": "login", "passwordRef": {"name": "login"}}, "replicas": 3}
    assert left["status"] == {
        "phase": "Failed",
        "message": "login failed: password=***",
        "conditions": [{"type": "Ready", "status": "False", "message": "cannot clone https://git.example/repo"}],
    }


@pytest.mark.parametrize("document", [*PLANTED, *UNSTORABLE, {"kind": "Pod", "spec": None}], ids=lambda e: e["kind"])
def test_the_bytes_and_the_values_are_redacted_alike(document):
    redacted = redact(json.dumps(document, indent=2).encode())
    assert json.loads(redacted) == json.loads(json.dumps(redacted_values(body(document))))
    assert b"\n" not in redacted
