"""More objects for stories: webhooks and their backends, RBAC, CRDs, OLM's kinds and Flux's."""

from tests.support.bodies import condition, deployment, thing
from tests.support.story import merged


def labelled(body, **labels):
    """Give a pod, or a workload's pods, these labels."""
    metadata = {"metadata": {"labels": labels}}
    return merged(body, {"spec": {"template": metadata}} if "template" in body["spec"] else metadata)


def service_reference(name):
    return dict(zip(("namespace", "name"), name.split("/"), strict=True))


def endpoints(name, ready):
    labels = {"kubernetes.io/service-name": name.split("/")[1]}
    return thing(f"EndpointSlice/{name}-x1", labels=labels, endpoints=[{"conditions": {"ready": ready}}])


def backend(name, ready=True):
    """A Service, its EndpointSlice and its Deployment."""
    app = name.split("/")[1]
    service = thing(f"Service/{name}", spec={"selector": {"app": app}})
    return service, endpoints(name, ready), labelled(deployment(name, ready=int(ready)), app=app)


def webhook(name, service, kind="Validating", policy="Fail", resources=("configmaps",), **client_config):
    hook = {
        "name": f"{name}.example.com",
        "failurePolicy": policy,
        "clientConfig": {"service": service_reference(service), **client_config},
        "rules": [{"apiGroups": [""], "operations": ["CREATE"], "resources": list(resources)}],
    }
    return thing(f"{kind}WebhookConfiguration/{name}", webhooks=[hook])


def refused_by(name, service):
    """What the API server says when `webhook(name, service)` has no backend."""
    address = "https://{name}.{namespace}.svc:443/check".format(**service_reference(service))
    return f'failed calling webhook "{name}.example.com": Post "{address}": no endpoints available for service'


def api_service(name, service, reason="", message=""):
    status = {"conditions": [condition("Available", not reason, message, reason)]}
    return thing(f"APIService/{name}", spec={"service": service_reference(service)}, status=status)


def definition(kind, group, versions=("v1",), labels=None, **spec):
    plural = f"{kind.lower()}s"
    spec |= {"group": group, "names": {"kind": kind, "plural": plural}, "versions": [{"name": v} for v in versions]}
    status = {"storedVersions": list(versions)}
    return thing(f"CustomResourceDefinition/{plural}.{group}", labels=labels, spec=spec, status=status)


def binding(name, account, role="manager"):
    subject = {"kind": "ServiceAccount", **service_reference(account)}
    return thing(f"ClusterRoleBinding/{name}", roleRef={"kind": "ClusterRole", "name": role}, subjects=[subject])


def helm_release(name, failure=""):
    status = {"conditions": [condition("Ready", not failure, failure)]}
    return thing(f"HelmRelease.helm.toolkit.fluxcd.io/{name}", status=status)


def subscription(name, current="", installed="", plan="", conditions=()):
    status = {"currentCSV": current, "installedCSV": installed, "conditions": list(conditions)}
    status |= {"installPlanRef": {"name": plan}} if plan else {}
    return thing(f"Subscription/{name}", spec={"name": name.split("/")[1]}, status=status)


def install_plan(name, csv, phase="Installing", failure="", steps=None):
    """`steps` gives the status of each CRD's step."""
    plan = [
        {"resolving": csv, "resource": {"kind": "CustomResourceDefinition", "name": crd}, "status": status}
        for crd, status in (steps or {}).items()
    ]
    conditions = [condition("Installed", False, failure, "InstallComponentFailed")] if failure else []
    return thing(
        f"InstallPlan/{name}",
        spec={"approved": phase != "RequiresApproval", "clusterServiceVersionNames": [csv]},
        status={"phase": "Failed" if failure else phase, "plan": plan, "conditions": conditions},
    )


def grades(finding):
    return finding.rule, finding.severity, finding.outcome, finding.certainty
