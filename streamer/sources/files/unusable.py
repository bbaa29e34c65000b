"""Recognise files that rolltrace cannot use, and tell the user what to collect instead."""

import re

from models.errors import InputError

_DUMP = "`oc get clusterversion,clusteroperators,deployments,pods,events -A -o yaml` or `oc adm must-gather`"
_PREFLIGHT = "give the whole of it to `rolltrace preflight --release`"
_RENDER = "render it with `helm template`, and give that to `rolltrace preflight --release`"
MANIFESTS = "it has manifests, not objects from a cluster; `rolltrace preflight --release` checks those"
_SAMPLE_BYTES = 8192
_LOOKALIKES = (
    (rb"\A# v\d git bundle", "a git bundle", "`git clone` it, and give the folder"),
    (rb"\A(?:7z\xbc\xaf|Rar!)", "a 7z or RAR archive", "unpack it, and give the folder"),
    (rb"\Aversion https://git-lfs", "a Git LFS pointer", "fetch the file itself with `git lfs pull`"),
    (rb"\Ak8s\x00", "Kubernetes protobuf", "ask for it with `-o json`"),
    (rb"\A(?:\x89PNG|\xff\xd8\xff|%PDF)", "a picture or a PDF", f"collect the objects with {_DUMP}"),
    (rb"\x00", "binary data", f"collect the objects with {_DUMP}"),
    (rb"(?i)\A\s*<(?:!doctype html|html)", "a web page", "if it is a download, fetch the raw file"),
    (rb"<testsuites?[ >]", "a JUnit report", "give the job's e2e-events*.json, or its gather-extra folder"),
    (rb'(?m)^(?:current-context:|clusters:)|"current-context"', "a kubeconfig", "use `rolltrace watch --kubeconfig`"),
    (rb'\A\s*\{\s*"schema": ?\d', "a report of rolltrace", "give the evidence that it was made from"),
    (rb'\A\s*\{\s*"nodes": ?\[', "a graph that rolltrace wrote", "give the evidence that it was made from"),
    (rb"(?m)^\[\[?(?:rules\.|silence\])", "settings for rolltrace", "give it after --config"),
    (rb'"kind": ?"cincinnati-metadata', "a part of a release", _PREFLIGHT),
    (rb"(?m)^kind: Kustomization$", "a kustomization", _RENDER.replace("helm template", "kustomize build")),
    (rb"(?m)^apiVersion: v[12]\n(?s:.*)^(?:appV|v)ersion: |\{\{-? *(?:include|\.Values)", "a Helm chart", _RENDER),
    (
        rb'(?m)^(?:REVISION\s+UPDATED|LAST DEPLOYED: )|"app_version": ?"',
        "the output of `helm history`, `list` or `status`",
        "use `kubectl get all,secrets,events -n NAMESPACE -o yaml`, as Helm keeps each revision in a Secret",
    ),
    (rb"(?m)^# (?:HELP|TYPE) \w+ ", "Prometheus metrics", f"collect the objects with {_DUMP}"),
    (
        rb'"(?:logStreamName|insertId|operationName|TimeGenerated)"',
        "a cloud's log export with no Kubernetes audit event in it",
        "export kube-apiserver-audit (EKS), kube-audit (AKS) or cloudaudit.googleapis.com/activity (GKE)",
    ),
    (
        rb"(?m)^(?:-- (?:Logs|Journal) begins?|\w{3} [ \d]\d [\d:.]+ \S+ [\w.-]+\[\d+\]: )",
        "a node's journal",
        "use `oc get nodes,pods,events -A -o yaml`",
    ),
    (rb'msg="OpenShift Installer', "the log of openshift-install", "use `oc adm must-gather`"),
    (rb'\A\s*\{\s*"status": ?"success"', "an answer from Prometheus", f"collect the objects with {_DUMP}"),
    (rb"(?m)^object:\s+apiVersion:", "a watch printed as YAML", "run it again with `-o json`"),
    (
        rb"(?m)^(?:= Control Plane =|Cluster version is |The cluster is not updating|info: An upgrade is in progress)",
        "the output of `oc adm upgrade`",
        "use `oc get clusterversion,clusteroperators,machineconfigpools,nodes -o yaml`",
    ),
    (
        rb"(?m)^(?:NAME|NAMESPACE|LAST SEEN|EVENT)(?:  |\t)[ \t]*[A-Z]",
        "the table that `oc get` prints",
        "run the same command with `-o yaml`",
    ),
    (rb"(?m)^Name: {2,}\S", "the output of `oc describe`", "use `oc get` with `-o yaml`"),
    (
        rb"(?m)^(?:[Ee]rror(?: from server[^:\n]*)?:|No resources found|Unable to connect|The connection to)",
        "a message from oc or kubectl",
        "the command that was to collect it found nothing, or failed",
    ),
    (
        rb'[IWE]\d{4} \d\d:\d\d:\d\d\.\d+ +\d+ |\blevel=\w|"level": ?"|\b(?:INFO|ERROR)\b|Traceback \(',
        "the log of a container",
        "--logs reads the logs in a must-gather or a `kubectl cluster-info dump`, beside their pods",
    ),
    (rb'\A\s*[{\[]\s*["{]', "JSON with no Kubernetes object in it", f"collect evidence with {_DUMP}"),
    (rb'\A(?:"?[\w @.]+"?[,;\t]){2}', "a spreadsheet", f"collect evidence with {_DUMP}"),
)


def lookalike(name: str, head: bytes) -> str:
    """What the file is and what to do, if we can tell."""
    for pattern, looks_like, remedy in _LOOKALIKES:
        if re.search(pattern, head[:_SAMPLE_BYTES]):
            return f"{name} looks like {looks_like}, which cannot be replayed; {remedy}"
    return ""


def unreadable(name: str, head: bytes) -> InputError:
    unknown = f"{name} is in no format that rolltrace reads; collect evidence with {_DUMP}"
    return InputError(lookalike(name, head) or unknown)
