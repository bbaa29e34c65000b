import gzip
import json
import re

import pytest
import yaml

from models.errors import InputError
from models.facts import Seen, Skipped
from tests.streamer.sources.evidence import (
    body,
    indented,
    klog,
    listing,
    only,
    read,
    tar,
)

POD = yaml.safe_dump(body("Pod/a/b"))
# A release dates its list of images, and nothing else.
RELEASE = [
    {"kind": "ImageStream", "metadata": {"name": "4.2.0", "creationTimestamp": "2024-05-14T10:00:00Z"}},
    *({"kind": "Namespace", "metadata": {"name": f"n{number}"}} for number in range(10)),
]


@pytest.mark.parametrize(
    ("data", "says"),
    [
        ("", "is empty"),
        ("Dear team,\n", "no format that rolltrace reads"),
        ("NAME   VERSION   AVAILABLE\ndns    4.1.0     True\n", "the table that `oc get` prints"),
        ("Name:         api\nNamespace:    shop\n", "oc describe"),
        ("apiVersion: v1\nclusters:\n- name: a\nkind: Config\n", "kubeconfig"),
        ("[rules.stalled-rollout]\nunready_after = '1m'\n", "--config"),
        (
            {"Chart.yaml": "apiVersion: v2\nname: shop\nversion: 1.0.0\n"},
            "Chart.yaml looks like a Helm chart.*--release",
        ),
        ("apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n", "kustomize build"),
        ("REVISION\tUPDATED\tSTATUS\n", "helm history"),
        ("May 14 10:00:00 node-a kubelet[812]: E0514 10:00:00.000001 812 a.go:1] no\n", "a node's journal"),
        ('{"events": [{"logStreamName": "authenticator", "message": "hello"}]}', "kube-apiserver-audit"),
        ('{"level":"info","msg":"serving"}\n', "log of a container.*--logs"),
        ({"pods.txt": "NAME   READY\napi    0/1\n"}, "pods.txt looks like the table"),
        ('{"status":"success","data":{"alerts":[]}}', "only alerts; give them beside"),
        ({"all.yaml": yaml.safe_dump_all(RELEASE), "cvo.yaml": "metadata: {{.Name"}, "preflight --release"),
        ("".join(f"---\n{json.dumps(each)}\n" for each in RELEASE), "preflight --release"),
        ("# v2 git bundle\n", "git clone"),
        ("Error from server (Forbidden): pods is forbidden\n", "a message from oc"),
        ("type: ADDED\nobject:\n  apiVersion: v1\n  kind: Pod\n  metadata:\n    name: a\n", "-o json"),
        (klog("serving", file="main.go"), "log of a container"),
        (klog("ClusterVersionOperator 4.1.0", file="start.go").replace("I0514", "I1399"), "holds nothing to replay"),
        (indented(listing()), "empty list"),
        ("apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\n", "--release"),
        (b"\x00\x01\x02\x03\xff" * 9, "format|binary"),
        (gzip.compress(POD.encode())[:12], "cut off"),
        ({"notes.md": "hello"}, "holds nothing to replay"),
        ({"a.tar": tar({"b.tar": tar({"c.tar": tar({"d.tar": tar({"pod.yaml": POD})})})})}, "over 3 archives"),
        (tar({"../pod.yaml": POD}), "leads out of the archive"),
        (tar({"/etc/pod.yaml": POD}), "leads out of the archive"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_one_line_says_what_is_wrong(save, rolltrace, data, says):
    path = save(data)
    run = rolltrace("replay", path)
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)
    assert re.search(says, run.err) and str(path) in run.err


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match=r"nowhere\.jsonl: No such file"):
        read(tmp_path / "nowhere.jsonl")


def test_damage_among_good_files_is_counted_and_named(save, rolltrace):
    run = rolltrace("replay", save({"good.yaml": POD, "bad.yaml": "metadata: [\n"}), "-o", "json")
    [skip] = json.loads(run.out)["coverage"]["skipped"]
    assert run.status == 0 and skip["where"].endswith("bad.yaml") and "bad.yaml" in run.err


def test_a_damaged_file_given_beside_a_good_one_is_skipped(save):
    facts = read(save(POD, "good.yaml"), save("metadata: [\n", "bad.yaml"))
    assert (len(only(Seen, facts)), only(Skipped, facts)[0].where[-8:]) == (1, "bad.yaml")


def test_an_empty_list_given_beside_a_full_one_is_no_error(save):
    assert len(only(Seen, read(save(POD, "pods.yaml"), save(listing(), "jobs.json")))) == 1
