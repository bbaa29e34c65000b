"""Two requests will target one Secret, as when a request is renamed and its predecessor stays."""

from graph.engine.claims import Claim
from graph.release.preflight.leftovers import dropped_objects
from graph.release.preflight.plan import Plan, Predictions, sentence
from models.objects.addons import ExternalSecret
from models.objects.meta import Object
from models.objects.openshift import CredentialsRequest
from models.references import named_by
from models.refs import Ref
from models.relations import Relation
from models.report import Outcome, Severity
from models.words import listing


def competing_writers(plan: Plan) -> Predictions:
    claims: dict[tuple[Ref, str], dict[Ref, Object]] = {}
    for ref, body in _after_the_update(plan).items():
        merges = isinstance(body, ExternalSecret) and not body.owns_secret
        for secret in () if merges else named_by(ref, body, Relation.REQUESTS):
            # Requests for different clouds share a Secret by design: a cluster serves only one of them.
            provider = body.spec.provider_spec.kind if isinstance(body, CredentialsRequest) else ""
            claims.setdefault((secret, provider), {})[ref] = body
    for (secret, _), writers in claims.items():
        if len(writers) > 1 and any(plan.target.manifest(ref) for ref in writers):
            yield "competing-writers", _predict(plan, secret, writers)


def _after_the_update(plan: Plan) -> dict[Ref, Object]:
    """The target's objects, then those that stay. Only a release is known to leave any: the other tools prune."""
    found = {each.ref: each.object for each in plan.target.manifests if not each.tombstone}
    staying = dropped_objects(plan)
    if plan.store and plan.release:
        staying += [entry.ref for entry in plan.store.of_kind("CredentialsRequest")]
    return found | {ref: body for ref in staying if not plan.target.manifest(ref) and (body := plan.current(ref))}


def _predict(plan: Plan, secret: Ref, writers: dict[Ref, Object]) -> Claim:
    shipped = [manifest for ref in writers if (manifest := plan.target.manifest(ref))]
    staying = [ref for ref in writers if not plan.target.manifest(ref)]
    other_cloud = any(body.condition("Ignored", "True") for body in writers.values())
    if staying:
        summary = (
            f"{listing(staying)} will stay, though {plan.target_name} does not have it, and will compete with "
            f"{listing(each.ref for each in shipped)} for {secret}"
        )
        remedy = (
            'Give the old request a manifest with release.openshift.io/delete: "true", or keep its name. '
            "Deleting a request can delete its Secret too, so check afterwards that the Secret is back."
        )
    else:
        summary = f"{listing(writers)} will compete for {secret}"
        remedy = "Give each its own Secret, or drop one of them."
    return Claim(
        since=None,
        severity=Severity.INFO if other_cloud else Severity.WARNING,
        outcome=Outcome.WILL_NOT_HEAL,
        subject=secret,
        cause=(staying or list(writers))[-1],
        also=tuple(writers),
        summary=sentence(summary + ("; this cluster ignores requests for that cloud" if other_cloud else "")),
        evidence=(
            *(plan.quote_current(ref, f"targets {secret}, and no manifest deletes it") for ref in staying),
            *(plan.quote(each, f"targets {secret}") for each in shipped),
        ),
        remedy=remedy,
        check=tuple(plan.commands.get(ref, "-o", "yaml") for ref in staying or writers),
    )
