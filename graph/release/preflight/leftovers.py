"""A label or an object that the target release has dropped. The cluster-version operator removes neither."""

from graph.engine.claims import Claim
from graph.engine.commands import loss_on_deletion
from graph.queries.platform import RUN_LEVEL
from graph.release.preflight.plan import Plan, Predictions, pod_spec, sentence
from models.objects.meta import Object
from models.refs import CLUSTER_VERSION, Ref
from models.release import Manifest
from models.report import Evidence, Outcome, Severity
from models.words import listing

_WITHOUT_ADMISSION = ("0", "1")
# The CVO merges the metadata of the kinds that it has code for. Of other kinds, it replaces the labels.
_LABELS_MERGED = frozenset(
    {"Namespace", "Service", "ServiceAccount", "ConfigMap", "Deployment", "DaemonSet", "Job"}
    | {"CustomResourceDefinition", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"}
)


def leftovers(plan: Plan) -> Predictions:
    if plan.release is None:
        return
    exposed = _newly_non_root(plan)
    dropped = dropped_objects(plan)
    for ref in [*(each.ref for each in plan.target.manifests if not each.tombstone), *dropped]:
        labels = _dropped_labels(plan, ref)
        if ref.kind == "Namespace" and labels.get(RUN_LEVEL) in _WITHOUT_ADMISSION and ref.name in exposed:
            yield "leftover", _harmful_run_level(plan, ref, labels[RUN_LEVEL], exposed[ref.name])
        elif plan.target.manifest(ref) is None:
            yield "leftover", _harmless_object(plan, ref)
        elif labels:
            yield "leftover", _harmless_labels(plan, ref, labels)


def dropped_objects(plan: Plan) -> list[Ref]:
    """What an earlier release made, and the target has neither a manifest nor a tombstone for."""
    if plan.release is None:
        return []
    made = [each.ref for each in plan.previous.manifests if plan.shipped(each.ref)] if plan.previous else []
    made += plan.store.owned_by(CLUSTER_VERSION) if plan.store else []
    skipped = {each.ref for each in plan.release.release.manifests if plan.release.selection.skips(each)}
    return [
        ref for ref in dict.fromkeys(made) if not (plan.target.manifest(ref) or ref in skipped) and plan.exists(ref)
    ]


def _dropped_labels(plan: Plan, ref: Ref) -> dict[str, str]:
    """The labels that the previous release set and the target does not. Labels that controllers set are ignored."""
    current, shipped, manifest = plan.current(ref), plan.shipped(ref), plan.target.manifest(ref)
    if current is None or ref.kind not in _LABELS_MERGED:
        return {}
    labels = current.metadata.labels
    released = {*(shipped.object.metadata.labels if shipped else ()), RUN_LEVEL}
    if not labels.get(RUN_LEVEL):
        released.remove(RUN_LEVEL)  # an empty run level is none
    stated = manifest.object.metadata.labels if manifest else {}
    return {key: value for key, value in labels.items() if key in released and key not in stated}


def _newly_non_root(plan: Plan) -> dict[str, list[Manifest]]:
    """By namespace, the workloads that begin to rely on admission for their user ID."""
    found: dict[str, list[Manifest]] = {}
    for manifest in plan.applied():
        current = plan.current(manifest.ref)
        if _relying_containers(manifest.object) - (_relying_containers(current) if current else set()):
            found.setdefault(manifest.ref.namespace, []).append(manifest)
    return found


def _relying_containers(body: Object) -> set[str]:
    spec = pod_spec(body)
    if spec is None or spec.security_context.run_as_user is not None:
        return set()
    return {
        container.name
        for container in spec.init_containers + spec.containers
        if (own := container.security_context).run_as_user is None
        and (spec.security_context.run_as_non_root if own.run_as_non_root is None else own.run_as_non_root)
    }


def _omission(plan: Plan, ref: Ref, what: str) -> Evidence:
    manifest = plan.target.manifest(ref)
    if manifest is None:
        return Evidence(None, str(ref), f"{plan.target_name} has no manifest for it, and none that deletes it")
    return plan.quote(manifest, f"omits {what}")


def _harmful_run_level(plan: Plan, namespace: Ref, value: str, victims: list[Manifest]) -> Claim:
    return Claim(
        since=None,
        severity=Severity.WARNING,
        outcome=Outcome.WILL_NOT_HEAL,
        subject=victims[0].ref,
        cause=namespace,
        also=tuple(each.ref for each in victims[1:]),
        summary=sentence(
            f"{namespace} will keep the label {RUN_LEVEL}={value}, which {plan.target_name} does not set, so "
            f"pods there get no user ID; the new runAsNonRoot of {listing(each.ref for each in victims)} will then "
            "fail with CreateContainerConfigError, unless the image has a numeric non-root user"
        ),
        evidence=(
            plan.quote_current(namespace, f"has the label {RUN_LEVEL}={value}"),
            _omission(plan, namespace, "the label, and the cluster-version operator removes none"),
            *(plan.quote(each, "sets runAsNonRoot, and no runAsUser") for each in victims),
        ),
        remedy=f'Set {RUN_LEVEL}: "" in the Namespace\'s manifest, or remove the label before the update, '
        "after checking that nothing in the namespace must start before the OpenShift API server.",
        check=(plan.commands.get(namespace, "--show-labels"),),
    )


def _harmless_labels(plan: Plan, ref: Ref, labels: dict[str, str]) -> Claim:
    spelled = listing(f"{key}={value}" for key, value in sorted(labels.items()))
    return Claim(
        since=None,
        severity=Severity.INFO,
        outcome=Outcome.WILL_NOT_HEAL,
        subject=ref,
        summary=sentence(f"{ref} will keep {spelled}, which {plan.target_name} does not set; no harm is known"),
        evidence=(plan.quote_current(ref, f"has {spelled}"), _omission(plan, ref, listing(sorted(labels)))),
        remedy="To disarm a label, state it in the manifest with an empty value.",
        check=(plan.commands.get(ref, "--show-labels"),),
    )


def _harmless_object(plan: Plan, ref: Ref) -> Claim:
    return Claim(
        since=None,
        severity=Severity.INFO,
        outcome=Outcome.WILL_NOT_HEAL,
        subject=ref,
        summary=sentence(f"{ref} will stay, though {plan.target_name} no longer has it"),
        evidence=(plan.quote_current(ref, "exists"), _omission(plan, ref, "it")),
        remedy='To be rid of it, keep its manifest with the annotation release.openshift.io/delete: "true".'
        + loss_on_deletion(ref),
        check=(plan.commands.get(ref),),
    )
