"""Claims about what an OpenShift cluster shows before its update. Each check prints the field that says so."""

from graph.engine.claims import Claim, evidence
from graph.engine.commands import Commands
from graph.release.preflight.plan import sentence
from models.objects.meta import Condition
from models.refs import Ref
from models.report import Outcome, Severity

OC = Commands("oc")


def by_condition(ref: Ref, said: Condition, severity: Severity, summary: str, remedy: str) -> Claim:
    return Claim(
        subject=ref,
        since=said.last_transition_time,
        severity=severity,
        summary=sentence(f"{ref} {summary}"),
        evidence=[evidence(said.last_transition_time, ref, said.words)],
        remedy=remedy,
        check=[OC.fields(ref, f'status.conditions[?(@.type=="{said.type}")]')],
    )


def by_field(ref: Ref, path: str, fact: str, severity: Severity, summary: str, remedy: str) -> Claim:
    return Claim(
        subject=ref,
        rollout=path,  # one object can have several such findings
        since=None,
        severity=severity,
        outcome=Outcome.WILL_NOT_HEAL,
        summary=sentence(f"{ref} {summary}"),
        evidence=[evidence(None, ref, f"{path} {fact}")],
        remedy=remedy,
        check=[OC.fields(ref, path)],
    )
