"""No output holds a secret, whichever format it was read from."""

import gzip
import os
import subprocess

import pytest
import yaml

from tests.streamer.sources.evidence import (
    as_bytes,
    audited,
    body,
    indented,
    interval,
    klog,
    lines,
    listing,
    read,
    stamp,
    tar,
    watched,
)
from tests.support.canaries import CANARY, ENCODED, LEAKS, PLANTED, UNSTORABLE

URL = f"https://robot:{CANARY}@git.example/repo"
FAILURE = f"cannot clone {URL}"
DEGRADED = {"type": "Degraded", "status": "True", "message": FAILURE, "lastTransitionTime": stamp(-3000)}
OPERATOR = {
    "apiVersion": "config.openshift.io/v1",
    "kind": "ClusterOperator",
    "metadata": {"name": "planted"},
    "status": {"conditions": [DEGRADED]},
}
OBJECTS = [
    each | {"metadata": each["metadata"] | {"creationTimestamp": stamp(0)}}
    for each in (*PLANTED, *UNSTORABLE, OPERATOR)
]
TWICE = [(0, "ADDED", each) for each in OBJECTS] + [(900, "MODIFIED", each) for each in OBJECTS]
DUMP = yaml.safe_dump(listing(*OBJECTS))
SAID = [
    (0, "clusteroperator/planted", f"condition/Degraded status/True {FAILURE}"),
    (1, "ns/canaries pod/planted", f"reason/Failed {FAILURE}"),
    (900, "clusteroperator/dns", "condition/Degraded status/False"),
]
INVALID = f'spec.template: Invalid value: core.PodTemplateSpec{{Value:"{CANARY}"}}: field is immutable'

SOURCES = {
    "watch stream": lines(*(watched(*each) for each in TWICE)),
    "damaged stream": lines(*(watched(*each) for each in TWICE)) + lines(watched(901, CANARY, OBJECTS[0]))[:-9],
    "resourcewatch": lines(
        *(
            {"observationTime": stamp(seconds), "observationType": "update", "object": each, "oldObject": each}
            for seconds, _, each in TWICE
        )
    ),
    "kubectl watch": indented(*OBJECTS, *OBJECTS),
    "JSON dump": indented(listing(*OBJECTS)),
    "damaged YAML dump": DUMP.replace(f"secret: {CANARY}", f"secret: {CANARY}: *{CANARY}"),
    "must-gather": gzip.compress(
        tar(
            {
                "namespaces/canaries/core/pods.yaml": DUMP,
                "namespaces/canaries/pods/planted/app/app/logs/current.log": CANARY,
            }
        )
    ),
    "Insights archive": tar({"config/id": "a"} | {f"config/x/{n}.json": each for n, each in enumerate(OBJECTS)}),
    "support bundle": tar({"cluster-resources/pods/canaries.json": OBJECTS}),
    "Event log": lines(*(each for each in OBJECTS if each["kind"] == "Event")),
    "audit log": lines(
        audited(0, "create", "Secret/canaries/planted", 201, requestObject=OBJECTS[0], responseObject=OBJECTS[0]),
        audited(1, "update", "Job/canaries/planted", 422, message=INVALID, requestURI=f"/apis?token={CANARY}"),
        audited(2, "update", "Secret/canaries/planted", 422, message=f"data: Invalid value: {CANARY}"),
        audited(3, "create", "Pod/canaries/planted", 500, message=f'failed calling webhook "a.example": {URL}'),
    ),
    "CVO log": klog('Running sync for job "canaries/planted" (3 of 9)')
    + klog(f'error running apply for job "canaries/planted" (3 of 9): {INVALID}')
    + klog(f"the diff is {CANARY}"),
    "CI intervals": indented({"items": [interval(*each) for each in SAID]}),
    "CI job log": "".join(f"May 14 10:{t // 60:02}:{t % 60:02}.000 W {about} {text}\n" for t, about, text in SAID),
}


def assert_no_secret(rolltrace, path):
    for command in (["export"], ["replay", "--all"], ["replay", "-o", "json"], ["replay", "-o", "html"]):
        run = rolltrace(*command, path)
        assert run.status == 0, run.err
        assert command != ["export"] or "planted" in run.out
        assert CANARY not in run.out + run.err and ENCODED not in run.out + run.err, command


@pytest.mark.parametrize("name", SOURCES)
def test_a_file(save, rolltrace, name):
    assert_no_secret(rolltrace, save(as_bytes(SOURCES[name])))


def test_a_git_history(save, rolltrace):
    folder = save({f"namespaces/canaries/core/all/{n}.yaml": yaml.safe_dump(each) for n, each in enumerate(OBJECTS)})
    git = ["git", "-c", "user.name=helm", "-c", "user.email=ci@example.com"]
    for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "added secrets/planted"]):
        subprocess.run([*git, *arguments], cwd=folder, env=os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}, check=True)
    assert_no_secret(rolltrace, folder)


def crashing(name, waiting="", ended=""):
    state = {"waiting": {"reason": "CrashLoopBackOff" if ended else "CreateContainerConfigError", "message": waiting}}
    container = {"name": "app", "restartCount": 9, "state": state}
    container["lastState"] = {"terminated": {"exitCode": 1, "message": ended}}
    ready = {"type": "Ready", "status": "False", "lastTransitionTime": stamp(-3000)}
    return body(
        f"Pod/shop/{name}", status={"phase": "Running", "conditions": [ready], "containerStatuses": [container]}
    )


def objects_quoting(number, text):
    name = f"leak-{number}"
    about = {"apiVersion": "v1", "kind": "Pod", "namespace": "shop", "name": f"{name}-a"}
    custom = {"apiVersion": "db.example/v1", "kind": "Database"}
    return [
        crashing(f"{name}-a", waiting=text),
        crashing(f"{name}-b", ended=text),
        body(f"Event/shop/{name}", 0, involvedObject=about, type="Warning", reason="Unhealthy", message=text),
        body(f"ClusterOperator/{name}", status={"conditions": [DEGRADED | {"message": text}]}),
        body(f"Service/shop/{name}", status={"phase": "Failed", "message": text}) | custom,
    ]


QUOTING = [each for number, (text, _) in enumerate(LEAKS) for each in objects_quoting(number, text)]
MESSAGES = {
    "stream": lines(*(watched(seconds, "MODIFIED", each) for seconds in (0, 900) for each in QUOTING)),
    "snapshot": {
        "namespaces/shop/core/all.json": listing(*QUOTING),
        "alerts.json": [
            {"labels": {"alertname": f"A{n}"}, "annotations": {"summary": text}, "status": {"state": "active"}}
            for n, (text, _) in enumerate(LEAKS)
        ],
    }
    | {f"namespaces/shop/pods/leak-{n}-b/app/app/logs/previous.log": f"fatal: {t}" for n, (t, _) in enumerate(LEAKS)},
    "audit log": lines(*(audited(n, "create", f"Job/shop/j{n}", 403, message=t) for n, (t, _) in enumerate(LEAKS))),
}


@pytest.mark.parametrize("name", MESSAGES)
def test_a_message_loses_its_secret_as_it_enters(save, name):
    facts = repr(read(save(MESSAGES[name]), logs=True))
    assert CANARY not in facts
    assert facts.count("u:***@tcp(db:3306)/shop failed") >= {"stream": 10, "snapshot": 8, "audit log": 1}[name]


@pytest.mark.parametrize(
    "command",
    [
        "export",
        *(f"replay --all --logs -o {each}" for each in ("text", "json", "html", "markdown", "junit")),
        "replay --all --speed 100000",
        "graph -o json",
        "why co/leak-0",
    ],
)
def test_every_output_quotes_a_message_without_its_secret(save, rolltrace, command):
    run = rolltrace(*command.split(), save(MESSAGES["stream" if "speed" in command else "snapshot"]))
    assert run.status == 0, run.err
    assert "leak-0" in run.out
    assert "redis-cli" in run.out or command.startswith("graph")
    assert CANARY not in run.out + run.err
