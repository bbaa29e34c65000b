"""What Helm, Argo CD and Flux write, for stories. Everything is deployed to the namespace `shop`."""

from tests.support.bodies import condition, deployment, pod, pod_spec, thing
from tests.support.story import merged, stamp

APP = "Application.argoproj.io/argocd/store"
HELM_RELEASE, KUSTOMIZATION = "HelmRelease.helm.toolkit.fluxcd.io", "Kustomization.kustomize.toolkit.fluxcd.io"


def annotated(body, annotations=None, labels=None):
    return merged(body, {"metadata": {"annotations": annotations or {}, "labels": labels or {}}})


def record(version, release="store"):
    return f"Secret/shop/sh.helm.release.v1.{release}.v{version}"


def revision(version, status, release="store"):
    labels = {"owner": "helm", "name": release, "version": str(version), "status": status}
    return thing(record(version, release), labels=labels)


def of_helm(body, release="store"):
    return annotated(body, {"meta.helm.sh/release-name": release, "meta.helm.sh/release-namespace": "shop"})


def web(image="web:1", ready=True, **spec):
    return deployment("shop/web", int(ready), int(ready), image=image, **spec)


def job(name, result=None, **spec):
    """`result` is "Complete" or "Failed"."""
    message = "Job has reached the specified backoff limit" if result == "Failed" else ""
    status = {"conditions": [condition(result, True, message)] if result else []}
    return thing(f"Job/shop/{name}", spec={"template": {"spec": pod_spec(**spec)}}, status=status)


def helm_hook(name="migrate", result=None, event="pre-upgrade", release="store", **spec):
    labels = {"app.kubernetes.io/instance": release} if release else {}
    return annotated(job(name, result, **spec), {"helm.sh/hook": event}, labels)


def argo_hook(name="migrate", result=None, phase="PreSync", **spec):
    return annotated(job(name, result, **spec), {"argocd.argoproj.io/hook": phase})


def failed_pod(name, owner, message):
    run = {"terminated": {"exitCode": 1, "reason": "Error", "message": message}}
    status = {"phase": "Failed", "containerStatuses": [{"name": "app", "state": run}]}
    return merged(pod(f"shop/{name}", owner, ready=False), {"status": status})


def custom(name, ready=True, version="1", observed="current"):
    """A resource of a kind that has no profile."""
    status = {"conditions": [condition("Ready", ready, reason="" if ready else "Upgrading")]}
    status |= {"observedGeneration": observed} if observed else {}
    metadata = {"name": name, "namespace": "shop"}
    return {
        "apiVersion": "db.example/v1",
        "kind": "Database",
        "metadata": metadata,
        "spec": {"v": version},
        "status": status,
    }


def _resource(name):
    label, namespace, last = name.split("/")
    kind, _, group = label.partition(".")
    group = group or {"Deployment": "apps", "Job": "batch"}.get(kind, "")
    return {"group": group, "kind": kind, "namespace": namespace, "name": last}


def application(
    phase="Succeeded", started=-9000, finished=None, waves=None, applied=None, health="Healthy", **operation
):
    """`waves` gives each object's wave. `applied` gives its hookPhase, or for a hook its type and its hookPhase."""
    results = [
        _resource(name)
        | {"status": "Synced"}
        | (
            {"hookPhase": said, "syncPhase": "Sync"}
            if isinstance(said, str)
            else {"hookType": said[0], "syncPhase": said[0], "hookPhase": said[1]}
        )
        for name, said in (applied or {}).items()
    ]
    result = {"revision": f"{abs(started):07d}".ljust(40, "a"), "resources": results}
    sync = {"phase": phase, "startedAt": stamp(started), "syncResult": result} | operation
    if phase != "Running":
        sync["finishedAt"] = stamp(started if finished is None else finished)
    resources = [_resource(name) | ({"syncWave": wave} if wave else {}) for name, wave in (waves or {}).items()]
    spec = {"destination": {"server": "https://kubernetes.default.svc", "namespace": "shop"}}
    return thing(APP, spec=spec, status={"health": {"status": health}, "resources": resources, "operationState": sync})


def flux(
    name, ready=True, needs=(), reason="", kind=HELM_RELEASE, applied="1", attempted="1", message="", also=(), **spec
):
    status = {
        "observedGeneration": "current",
        "conditions": [condition("Ready", ready, message, reason), *also],
        "lastAttemptedRevision": attempted,
    }
    if kind == HELM_RELEASE:
        status["history"] = [{"version": 1, "status": "deployed", "chartVersion": applied}]
    else:
        status["lastAppliedRevision"] = applied
    return thing(f"{kind}/shop/{name}", spec={"dependsOn": [{"name": each} for each in needs]} | spec, status=status)


def of_flux(body, name="store", kind=HELM_RELEASE):
    group = kind.partition(".")[2]
    return annotated(body, labels={f"{group}/name": name, f"{group}/namespace": "shop"})
