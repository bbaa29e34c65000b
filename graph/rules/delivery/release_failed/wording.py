"""The phrases and commands that the forms of this rule share."""

import shlex
from collections.abc import Iterator

from graph.cluster_state import ClusterState
from graph.engine.claims import evidence
from graph.rollout.delivery.state import Member, Release, Revision
from graph.rollout.delivery.summary import step_name
from models.delivery.names import short_revision
from models.refs import Ref
from models.report import Evidence
from models.words import gist

ROLLBACK_COST = "A rollback deletes the objects that only the later revision has, and with a claim its data."
_MOST_NAMED = 5


def title(release: Release, revision: Revision) -> str:
    name, version = f"{release.ref.namespace}/{release.ref.name}", short_revision(revision.name)
    if revision.tool == "helm":
        return f"Revision {version} of Helm release {name}"
    if revision.tool == "argocd":
        return f"The sync of Argo CD Application {name}" + (f" to {version}" if version else "")
    return f"Flux {release.ref.bare_kind} {name}" + (f", at revision {version}," if version else "")


def culprits(revision: Revision) -> dict[Ref, Member]:
    """What the tool waited for, the most telling first."""
    found = [each for each in revision.members.items() if each[1].is_unfinished or each[1].has_failed]
    found.sort(key=lambda each: (not each[1].has_failed, not each[1].pod_status, each[1].turn, each[0]))
    return dict(found[:_MOST_NAMED])


def culprit_words(revision: Revision, ref: Ref, member: Member) -> str:
    """Such as "its pre-upgrade hook Job/shop/migrate failed (exited with code 1)"."""
    who = f"its {member.hook} hook {ref}" if member.hook else str(ref)
    if revision.tool == "argocd" and not member.hook:
        who += f" in {step_name(revision, member)}"
    what = "failed" if member.has_failed else "did not finish" if member.hook else "did not become ready"
    why = gist(member.pod_status or member.status, 200)
    return f"{who} {what}" + (f" ({why})" if why else "")


def member_evidence(revision: Revision) -> Iterator[Evidence]:
    for ref, member in culprits(revision).items():
        if member.since:
            yield evidence(
                member.since, ref, f"{'started' if member.hook else 'applied'} ({step_name(revision, member)})"
            )


def _helm(command: str, release: Ref, *words: str) -> str:
    return shlex.join(["helm", "-n", release.namespace, command, release.name, *words])


def rollback(release: Release, to: Revision) -> str:
    return _helm("rollback", release.ref, to.name)


def checks(state: ClusterState, release: Ref, revision: Revision) -> list[str]:
    """Commands that confirm the finding. They never print a release Secret, Helm values or Application parameters."""
    if revision.tool == "helm":
        return [_helm("history", release)]
    field = "{.status.operationState.message}" if revision.tool == "argocd" else "{.status.conditions}"
    return [state.commands.get(revision.record, "-o", f"jsonpath={field}")]
