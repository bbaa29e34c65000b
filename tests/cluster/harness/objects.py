"""The least that the API server accepts."""


def named(kind, name, namespace=None, **fields):
    metadata = {"name": name} | ({"namespace": namespace} if namespace else {})
    return {"kind": kind, **fields, "metadata": metadata | fields.get("metadata", {})}


def deployment(name, namespace, account="default", image="registry.example/app:1", release=None, **fields):
    container = {"name": name, "image": image}
    if release:
        container["env"] = [{"name": "RELEASE_VERSION", "value": release}]
    labels = {"app": name}
    template = {"metadata": {"labels": labels}, "spec": {"serviceAccountName": account, "containers": [container]}}
    spec = {"selector": {"matchLabels": labels}, "template": template}
    return named("Deployment", name, namespace, spec=spec, **fields)
