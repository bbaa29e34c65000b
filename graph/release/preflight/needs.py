"""What a manifest needs: the objects that it names, and the manifests that those depend on."""

from collections.abc import Iterator
from typing import NamedTuple

from graph.release.preflight.plan import Plan
from models.references import named_by, references
from models.refs import Ref
from models.relations import Relation
from models.release import Manifest

_WORDS = {
    Relation.RUNS_AS: "runs as {}",
    Relation.PRIORITY: "takes its priority from {}",
    Relation.RUNTIME: "runs with {}",
    Relation.VOLUME: "mounts {}",
    Relation.ENVIRONMENT: "takes its environment from {}",
    "namespace": "lies in {}",
    "kind": "is defined by {}",
}


class Need(NamedTuple):
    ref: Ref
    words: str  # such as "mounts Secret/shop/tls"
    direct: bool = False  # the object is refused without it, or its pods cannot start
    of_pods: bool = False
    alternatives: tuple[Ref, ...] = ()  # other requests for the same Secret, or other bindings of the same account


def direct_needs(plan: Plan, manifest: Manifest) -> Iterator[Need]:
    for ref, why in plan.direct_needs(manifest.ref, manifest.object).items():
        yield Need(ref, _WORDS.get(why, "needs {}").format(ref), direct=True)


def needs(plan: Plan, manifest: Manifest) -> Iterator[Need]:
    direct = {need.ref: need for need in direct_needs(plan, manifest)}
    for need in direct.values():
        yield need
        yield from _indirect_needs(plan, need.ref, need.words, of_pods=True)
    for each in references(manifest.ref, manifest.object, plan.catalog):
        if each.then == manifest.ref and each.first not in direct and each.relation is not Relation.OWNS:
            yield Need(each.first, f"refers to {each.first}")
            if each.first.kind == "Secret":
                yield from _indirect_needs(plan, each.first, f"refers to {each.first}", of_pods=False)


def _indirect_needs(plan: Plan, ref: Ref, words: str, *, of_pods: bool) -> Iterator[Need]:
    """The bindings and roles of a ServiceAccount, or the requests for a Secret that does not exist yet."""
    providers = plan.target.providers.get(ref, {})
    if ref.kind == "Secret" and (plan.exists(ref) or plan.target.manifest(ref)):
        return
    others = tuple(providers)
    for provider, manifest in providers.items():
        verb = "bound by" if ref.kind == "ServiceAccount" else "made for"
        yield Need(provider, f"{words}, {verb} {provider}", False, of_pods, others)
        for role in named_by(provider, manifest.object, Relation.BINDS):
            yield Need(role, f"{words}, bound to {role}", False, of_pods, tuple(set(others) - {provider}))
