"""A kubelet or a control-plane component is outside Kubernetes' version skew policy."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from graph.complaints import statements
from graph.engine.claims import Claim, evidence, race, seen_if
from graph.engine.rule import Rule
from graph.queries.workloads import workload_of
from graph.rules.ordering.order_violation import ABOUT, LEAD, may_trail
from models.objects.cluster import Node
from models.objects.openshift import ClusterOperator
from models.objects.pods import Pod
from models.refs import Ref
from models.report import Severity
from models.state.changes import Change, Entry
from models.words import listing

_API_SERVER, _KUBELET = "kube-apiserver", "kubelet"
_COMPONENTS = (_API_SERVER, "kube-controller-manager", "kube-scheduler", "kube-proxy")
_MINOR = re.compile(r"v?1\.([0-9]{1,3})\.")
_TAG = re.compile(r":([^:@/]+)(?:@|$)")
_CUT_OFF = "services have not yet been read at least once"  # the kubelet's lists are being refused


class _Running(NamedTuple):
    component: str
    minor: int
    node: str
    since: datetime | None  # None: it ran that version before we looked


class _Skew(NamedTuple):
    component: str
    ahead: bool  # of the API server; otherwise too far behind it


class SkewViolation(Rule[None]):
    about = ABOUT
    variant = """Kubernetes' version skew policy: a kubelet, kube-proxy, controller manager or scheduler is newer than
    an API server, or more minor versions behind it than the policy allows."""
    needs = (("Node",), ("Pod", "ClusterOperator"))
    kinds = frozenset({"Node", "Pod", "ClusterOperator"})
    thresholds = (LEAD,)

    def prepare(self) -> None:
        self._running: dict[Ref, _Running] = {}
        self._first: dict[_Skew, tuple[Ref, Ref, datetime | None]] = {}  # so that a finding keeps its objects

    def on_change(self, change: Change) -> None:
        ref = change.ref
        if self._first and ref in self.store.not_ready and _is_cut_off(self.store.not_ready[ref]):
            self.enqueue(None)
        if ref.namespace not in ("", "kube-system"):
            return
        found, known = None if change.deleted else _running(change), self._running.get(ref)
        if (found and found[:3]) != (known and known[:3]):
            self._running.pop(ref, None)
            self._running |= {ref: found} if found else {}
            self.enqueue(None)

    def evaluate(self, key: None) -> Iterator[Claim]:
        servers = {ref: each for ref, each in sorted(self._running.items()) if each.component == _API_SERVER}
        skews: dict[_Skew, dict[Ref, _Running]] = {}
        if servers:
            oldest, newest = (pick(servers, key=lambda ref: servers[ref].minor) for pick in (min, max))
            for ref, each in self._running.items():
                on_every_node = each.component in (_KUBELET, "kube-proxy")
                # The other components talk to the API server on their own node, which kubeadm upgrades with them.
                reached = servers[oldest if on_every_node else newest].minor
                behind = may_trail(each.minor) if on_every_node else 1
                if ref not in servers and not servers[newest].minor - behind <= each.minor <= reached:
                    skews.setdefault(_Skew(each.component, each.minor > reached), {})[ref] = each
        self._first = {skew: first for skew, first in self._first.items() if skew in skews}
        for skew, members in skews.items():
            server = oldest if skew.ahead else newest
            first = min(members, key=lambda ref: (members[ref].since is not None, members[ref].since, ref))
            began = max(filter(None, (members[first].since, servers[server].since)), default=None)
            subject, cause, since = self._first.setdefault(skew, (first, server, began))
            if since is None or self.lasted(since, LEAD):
                yield self._claim(skew, subject, cause, since, members, server)

    def _cut_off_on(self, nodes: set[str]) -> Iterator[Ref]:
        for ref, entry in self.store.not_ready.items():
            if isinstance(entry.object, Pod) and entry.object.spec.node_name in nodes and _is_cut_off(entry):
                yield ref

    def _claim(
        self, skew: _Skew, subject: Ref, cause: Ref, since: datetime | None, members: dict[Ref, _Running], server: Ref
    ) -> Claim:
        nodes = {each.node for each in members.values()}
        stuck = sorted(self._cut_off_on(nodes)) if skew.component == _KUBELET else []
        self.follow(*stuck)
        shown, api = members.get(subject) or next(iter(members.values())), self._running[server]
        hosts = {each.node for each in self._running.values() if each[:2] == (_API_SERVER, shown.minor)}
        passing = skew.ahead and nodes <= hosts
        names = listing(sorted(members), 2)
        relation = "newer than" if skew.ahead else "too far behind"
        harm = f"; {listing(stuck, 1)} could not start there" if stuck else ""
        return Claim(
            subject=subject,
            cause=cause,
            since=since,
            severity=Severity.ERROR if stuck else Severity.INFO if passing else Severity.WARNING,
            certainty=seen_if(server.kind == "Pod" or not skew.ahead),
            summary=lambda duration: (
                f"The {skew.component} of {names} (1.{shown.minor}) {duration.was} {relation} the API server "
                f"of {server} (1.{api.minor}){f' for {duration.lasted}' if since else ''}, "
                f"against the version skew policy{harm}."
            ),
            evidence=[
                evidence(api.since, server, f"runs {_API_SERVER} 1.{api.minor}"),
                *(
                    evidence(each.since, ref, f"runs {each.component} 1.{each.minor}")
                    for ref, each in sorted(members.items())[:4]
                ),
                *(evidence(None, pod, _CUT_OFF) for pod in stuck[:3]),
            ],
            also=[*sorted(members), *stuck],
            check=[self.state.commands.run("get", "nodes"), self.state.commands.get(server, "-o", "yaml")],
            remedy=f"Upgrade every API server before any {skew.component}."
            if skew.ahead
            else f"Upgrade each {skew.component} before the API server moves again.",
            race=race(cause, subject, None, since) if skew.ahead else race(subject, cause, None, since),
            harms=[*stuck, *filter(None, (workload_of(self.store, pod) for pod in stuck))],
        )


def _is_cut_off(entry: Entry) -> bool:
    return any(_CUT_OFF in message for message, _ in statements(entry))


def _running(change: Change) -> _Running | None:
    body, since = change.object, change.at if change.witnessed else None
    component = version = node = ""
    if isinstance(body, Node):
        component, version, node = _KUBELET, body.status.node_info.kubelet_version, change.ref.name
    elif isinstance(body, ClusterOperator) and change.ref.name == _API_SERVER:
        component = _API_SERVER
        version = next((each.version for each in body.status.versions if each.name == _API_SERVER), "")
    # Elsewhere, such a pod is the control plane of a hosted cluster.
    elif isinstance(body, Pod) and change.ref.namespace == "kube-system" and body.active:
        for container in body.spec.containers:
            # Some distributions ship every component in one image, and some name the container otherwise.
            names = (container.name, container.image.rpartition("/")[2].partition(":")[0])
            if (name := next((it for it in names if it in _COMPONENTS), "")) and (tag := _TAG.search(container.image)):
                component, version, node = name, tag[1], body.spec.node_name
    minor = _MINOR.match(version)
    return _Running(component, int(minor[1]), node, since) if minor else None
