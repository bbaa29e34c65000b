"""Audit logs as the clouds export them: EKS from CloudWatch, AKS from Azure Monitor, GKE from Cloud Logging.

CloudWatch and most of Azure's exports hold each audit event whole, as text in a field. Azure's own tables and
Cloud Logging rename its fields.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

from models.facts import SourceType
from models.words import letters
from streamer.sources.files import limits
from streamer.sources.files.content import Content
from streamer.sources.files.documents import load_json
from streamer.sources.files.limits import Damaged
from streamer.sources.files.lists import Items
from streamer.sources.files.options import ReadOptions
from streamer.sources.files.pasted import YAML_OBJECT
from streamer.sources.formats import audit
from streamer.sources.formats.base import Format, Sample, encode
from streamer.sources.observation import Record

_WRAPPED = re.compile(
    rb'(?:"(?:@?message|value|log|log_s)"\s*:\s*|[,;\t\n] ?(?="))"?\{\s*(?:\\?"|"")kind'
    rb'[\\":\s]+Event[\\",\s]+apiVersion[\\":\s]+audit\.'
)
_RENAMED = re.compile(rb'"AuditId"\s*:|\bserviceName"?: *"?k8s\.io\b|\bmethodName"?: *"?io\.k8s\.')
_ENVELOPE = re.compile(rb'\A(\s*\{\s*)"(?:events|logEvents|results|records)"')
_CSV_HEADER = re.compile(rb'(?im)^(?:[^\n:{]*[,;\t])? *"?(?:@?message|log_s|audit.?id)"? *(?:[,;\t][^\n:{]*)?\r?$')
_HEADER_WITHIN_BYTES = 4096
_DEPTH = 5
_AKS_COLUMNS = {
    "Verb": "verb",
    "RequestUri": "requestURI",
    "User": "user",
    "ObjectRef": "objectRef",
    "ResponseStatus": "responseStatus",
    "ResponseObject": "responseObject",
    "RequestReceivedTime": "requestReceivedTimestamp",
    "StageReceivedTime": "stageTimestamp",
}
_GKE_RESOURCE = re.compile(
    r"(?P<apiGroup>[^/]+)/v\w+/(?:namespaces/(?P<namespace>[^/]+)/(?!(?:status|finalize)$))?"
    r"(?P<resource>[^/]+)(?:/(?P<name>[^/]*))?(?:/(?P<subresource>[^/]+))?"
)
# From google.rpc.Code, in its order.
_HTTP_CODES = (200, 499, 500, 400, 504, 404, 409, 403, 429, 400, 409, 400, 501, 500, 503, 500, 401)
_HTTP_STATUS = {str(number): code for number, code in enumerate(_HTTP_CODES)}


def _recognises(sample: Sample) -> bool:
    """An object or a plain audit log can quote such a record, but then it has fields of its own first."""
    if not any(word in sample.head for word in (b"audit", b"Audit", b"AUDIT", b"methodName")):
        return False  # most files, and far quicker than the patterns
    found = _WRAPPED.search(sample.head) or _RENAMED.search(sample.head)
    if not found and (found := _CSV_HEADER.search(sample.head, 0, _HEADER_WITHIN_BYTES)):
        return "auditid" in letters(found[0].decode(errors="replace"))
    before = sample.head[: found.start()] if found else b""
    return bool(found) and b'"apiVersion"' not in before and not YAML_OBJECT.search(before)


def _read(content: Content, options: ReadOptions) -> Iterable[Record]:
    data = content.whole()
    records: Iterable[object]
    if header := _CSV_HEADER.search(data, 0, _HEADER_WITHIN_BYTES):
        records = _rows(data[header.start() :], header[0])
    else:  # under the name `items`, a long export is read record by record
        records = Items(_ENVELOPE.sub(rb'\1"items"', data))
    lines = (event + b"\n" for record in records for event in _events(record, _DEPTH))
    return audit.FORMAT.read(Content.of(lines, content), options)


def _rows(data: bytes, header: bytes) -> Iterator[dict[str, str]]:
    csv.field_size_limit(limits.OBJECT_BYTES)
    lines = (line.decode(errors="replace") for line in io.BytesIO(data))
    delimiter = max(",;\t", key=header.decode(errors="replace").count)
    try:
        for row in csv.DictReader(lines, delimiter=delimiter, skipinitialspace=True):
            yield {_column(str(name)): cell for name, cell in row.items() if cell}
    except csv.Error:
        raise Damaged("it is not valid CSV") from None


@lru_cache(maxsize=256)
def _column(name: str) -> str:
    """The Azure portal writes `StageReceivedTime [UTC]`."""
    spelled = letters(name.removesuffix("[UTC]"))
    return next((each for each in ("AuditId", *_AKS_COLUMNS) if each.lower() == spelled), name)


def _events(value: object, depth: int) -> Iterator[bytes]:
    """Each audit event as a line. The other logs of the control plane are mixed in, and are skipped."""
    if isinstance(value, Damaged):
        yield b"{?}"
    elif isinstance(value, str):
        if value.startswith("{") and '"auditID"' in value:
            yield value.replace("\n", " ").encode(errors="replace")
    elif isinstance(value, dict) and (event := _event(value)):
        yield encode(event)
    elif isinstance(value, dict | list) and depth:
        for each in value.values() if isinstance(value, dict) else value:
            yield from _events(each, depth - 1)


def _event(record: dict[str, Any]) -> dict[str, Any] | None:
    if "auditID" in record:
        return record
    if "AuditId" in record:
        return {field: _cell(record.get(column)) for column, field in _AKS_COLUMNS.items()}
    payload = _part(record, "protoPayload")
    return _from_gke(payload, record.get("timestamp")) if payload.get("serviceName", "k8s.io") == "k8s.io" else None


def _cell(value: object) -> object:
    """`az monitor log-analytics query` gives a column of JSON as text."""
    if isinstance(value, str) and value.startswith("{"):
        with suppress(Damaged):
            return load_json(value.encode(errors="replace"))
    return value


def _from_gke(payload: dict[str, Any], time: object) -> dict[str, Any] | None:
    """`io.k8s.core.v1.pods.eviction.create` on `core/v1/namespaces/shop/pods/api-1/eviction`."""
    if not (found := _GKE_RESOURCE.match(str(payload.get("resourceName")))):
        return None
    target = found.groupdict("")
    method, _, verb = str(payload.get("methodName")).rpartition(".")
    target["subresource"] = method.partition(f".{target['resource']}.")[2].rpartition(".")[2]
    target["apiGroup"] = "" if target["apiGroup"] == "core" else target["apiGroup"]
    status, response = _part(payload, "status"), _part(payload, "response")
    target["name"] = _part(response, "metadata").get("name") or target["name"]
    if response.get("kind") == "Status" and response.get("code"):
        status = response
    else:
        code = str(status.get("code") or 0).removesuffix(".0")
        status = {"code": _HTTP_STATUS.get(code, 500), "message": status.get("message")}
    return {
        "verb": verb,
        "user": {"username": _part(payload, "authenticationInfo").get("principalEmail")},
        "objectRef": target,
        "responseStatus": status,
        "stageTimestamp": time,
        "requestURI": "?dryRun=All" if _part(payload, "request").get("dryRun") else "",
    }


def _part(record: dict[str, Any], key: str) -> dict[str, Any]:
    return part if isinstance(part := record.get(key), dict) else {}


FORMAT = Format("audit log", SourceType.CHANGES, _recognises, _read)
