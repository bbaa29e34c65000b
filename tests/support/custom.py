"""Custom resources of invented kinds, and of real ones."""

import re

_CONDITION = re.compile(r"([\w./-]+)=(\w*)(?:\((.*?)\))?(?:!(\w+))?(?:: (.*))?")


def condition(type, status, reason="", message=""):
    return {"type": type, "status": status, "reason": reason, "message": message}


def spelled_out(value, key=""):
    """Turn each condition that is written as "Type=Status(Reason)!Severity: message" into its fields."""
    if isinstance(value, dict):
        return {name: spelled_out(each, name) for name, each in value.items()}
    if isinstance(value, list):
        return [spelled_out(each, key) for each in value]
    if key != "conditions":
        return value
    parts = zip(("type", "status", "reason", "severity", "message"), _CONDITION.fullmatch(value).groups(), strict=True)
    return {name: text for name, text in parts if text}


def custom(name, *conditions, spec=None, owner=None, **status):
    """`name` is such as `Oven.bakery.example/shop/main`."""
    (kind, _, group), *namespace, last = name.split("/")[0].partition("."), *name.split("/")[1:]
    metadata = {"name": last, "namespace": "".join(namespace)}
    if owner:
        owner_kind, _, owner_group = owner.split("/")[0].partition(".")
        reference = {"apiVersion": f"{owner_group}/v1", "kind": owner_kind, "name": owner.split("/")[-1]}
        metadata["ownerReferences"] = [reference]
    status |= {"conditions": list(conditions)} if conditions else {}
    return {"apiVersion": f"{group}/v1", "kind": kind, "metadata": metadata, "spec": spec or {}, "status": status}


def definition(label, plural, *short):
    kind, _, group = label.partition(".")
    names = {"kind": kind, "plural": plural, "shortNames": list(short)}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}"},
        "spec": {"group": group, "scope": "Namespaced", "names": names},
    }
