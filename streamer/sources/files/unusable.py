"""Files that people bring and rolltrace cannot use, and what to bring in their place."""

import re

from models.errors import InputError

_DUMP = "`oc get clusterversion,clusteroperators,deployments,pods,events -A -o yaml` or `oc adm must-gather`"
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
        rb"[IWE]\d{4} \d\d:\d\d:\d\d\.\d+ +\d+ ",
        "the log of a container",
        "the one such log that is read is `oc logs -n openshift-cluster-version deploy/cluster-version-operator`",
    ),
)


def unreadable(name: str, head: bytes) -> InputError:
    for pattern, looks_like, remedy in _LOOKALIKES:
        if re.search(pattern, head[:_SAMPLE_BYTES]):
            return InputError(f"{name} looks like {looks_like}, which cannot be replayed; {remedy}")
    return InputError(f"{name} is in no format that rolltrace reads; collect evidence with {_DUMP}")
