"""Why the API server refuses a workload's pods."""

import re

from graph.queries.pod_trouble.cause import Cause, Wait
from graph.queries.pod_trouble.quotas import limit_range_cause, quota_cause
from models.objects.pods import PodSpec
from models.refs import Ref
from models.state.store import ObjectStore
from models.words import gist, listing

_PREAMBLE = re.compile(r"^.{0,600}?(?:is forbidden: |Error creating(?: job)?: (?!pods \")|failed error: (?!\w+ \"))")
_POD_SECURITY = re.compile(r'violates PodSecurity "([^"]{1,60})": (.*)', re.S)
_NO_SCC = "unable to validate against any security context constraint"
_SCC_REASON = re.compile(
    r'(?:provider "?([\w.-]+)"?: )?(?:spec)?\.?([\w.\[\]]+: (?:Invalid value|Required|Forbidden)[^,]*)'
)
_WEBHOOK = re.compile(r'admission webhook "([^"]{1,253})" denied the request:? ?(.*)', re.S)
_POLICY = re.compile(r"ValidatingAdmissionPolicy '([^']{1,253})'.{0,300}? denied request: (.*)", re.S)
_INVALID = re.compile(r" is invalid: (.*)", re.S)


def admission_cause(store: ObjectStore, workload: Ref, spec: PodSpec, message: str) -> Cause:
    """`message` is the controller's, and may be empty."""
    namespace = workload.namespace
    return (
        _pod_security(namespace, message)
        or _no_scc(workload, spec, message)
        or _policy(message)
        or limit_range_cause(store, namespace, spec, message)
        or _invalid(workload, message)
        or quota_cause(store, namespace, spec, message)
        or Cause("refused", gist(_PREAMBLE.sub("", message)) or "its controller does not say why")
    )


def _pod_security(namespace: str, message: str) -> Cause | None:
    if (found := _POD_SECURITY.search(message)) is None:
        return None
    level, home = found[1], Ref("Namespace", "", namespace)
    rules = gist(found[2]) if len(found[2]) <= 200 else listing(re.sub(r" \([^()]*\)", "", found[2]).split(", "), 6)
    return Cause(
        "pod security",
        f'{home} enforces the Pod Security level "{level}", which the pod breaks: {rules}',
        f"Change the pod's securityContext to meet that level. If the pod needs these rights, relax the label "
        f"pod-security.kubernetes.io/enforce on {home}, or move the pod to another namespace.",
        Wait.PROVEN,
        needs_action=True,
        shared=(home, level),
        object=home,
    )


def _no_scc(workload: Ref, spec: PodSpec, message: str) -> Cause | None:
    """The message lists every SCC. Only those that the account may use say what is wrong with the pod."""
    if _NO_SCC not in message:
        return None
    account = Ref("ServiceAccount", workload.namespace, spec.account)
    reasons = _SCC_REASON.findall(message.partition(_NO_SCC)[2].replace("], ", ", ").removesuffix("]"))
    told = [(scc, why) for scc, why in reasons if "not usable by" not in why]
    details = "; ".join(dict.fromkeys(f"{scc} refuses {why}" if scc else why for scc, why in told[:3]))
    return Cause(
        "scc",
        f"no SCC that {account} may use admits the pod" + (f": {gist(details)}" if details else ""),
        f"Remove those settings from the pod, or let {account} use an SCC that allows them (oc adm policy "
        "add-scc-to-user).",
        Wait.PROVEN,
        needs_action=True,
        shared=("scc", account),
        upstream=(account,),
    )


def _policy(message: str) -> Cause | None:
    for pattern, what in ((_WEBHOOK, "the admission webhook"), (_POLICY, "the ValidatingAdmissionPolicy")):
        if found := pattern.search(message):
            return Cause(
                "policy",
                f"{what} {found[1]} denies the pod: {gist(found[2])}",
                f"Change the pod template to meet that policy, or have the owner of {found[1]} exempt it.",
                Wait.PROVEN,
                needs_action=True,
                shared=(found[1], found[2][-80:]),
            )
    return None


def _invalid(workload: Ref, message: str) -> Cause | None:
    if (found := _INVALID.search(message)) is None:
        return None
    words, remedy = f"the pod is invalid: {gist(found[1])}", f"Correct that field in {workload}."
    return Cause("invalid", words, remedy, Wait.PROVEN, needs_action=True)
