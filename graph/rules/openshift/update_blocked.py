"""A requested update does not start, or a paused pool is all that keeps it from finishing."""

from collections.abc import Iterator
from datetime import timedelta

from graph.engine.claims import Claim, Duration, evidence, seen_if
from graph.engine.rule import Explanation, Rule
from graph.release.cvo_preconditions import is_patch, overrides_hold, unsupported_move
from models.objects.meta import Condition
from models.objects.openshift import ClusterOperator, ClusterVersion, MachineConfigPool
from models.refs import CLUSTER_VERSION, NODE_OPERATOR, Ref
from models.report import Evidence, Outcome, Severity
from models.settings import Threshold
from models.state.changes import Change
from models.words import counted, gist, listing

ABOUT = Explanation(
    name="update-blocked",
    title="A requested OpenShift update does not start, or a paused pool keeps it from finishing",
    mechanism="""For example, you request a new minor version while one ClusterOperator says `Upgradeable=False`. The
    cluster stays on its old version, and looks healthy. Before an update starts, the cluster-version operator downloads
    and verifies the release, and checks its preconditions. `Upgradeable=False` and `spec.overrides` both block a minor
    update. Before OpenShift 4.22, overrides block a patch update too. From 4.14, most rollbacks are refused. From 4.19,
    so is a jump of more than one minor version.""",
    evidence="""ClusterVersion's `spec.desiredUpdate` and conditions, and the ClusterOperators that object.""",
    remedy="""Do what the `Upgradeable` condition asks, or remove the overrides. The update then starts by itself. To
    cancel the request, run `oc adm upgrade --clear`. Unpause a pool when its nodes may reboot.""",
    false_alarms="""`Upgradeable=False` without a request gives no finding. A pool that is paused on purpose is still
    reported: silence it.""",
)
WARN = Threshold("warn_after", timedelta(minutes=5), "a release may take this long to be fetched and accepted")

_PRECONDITIONS = ("PreconditionChecks", "UpgradePreconditionCheckFailed")
_OLDER_REFUSALS = ("UpgradePreconditionCheckFailed", "ImageVerificationFailed", "UpdatePayloadRetrievalFailed")


def _refusal(version: ClusterVersion, requested: str) -> Condition | None:
    failing = version.condition("Failing", "True")
    if failing and failing.reason in _OLDER_REFUSALS and version.spec.desired_update:
        return failing
    said = version.condition("ReleaseAccepted", "False") or version.condition("Invalid", "True")
    return said if requested else None


class UpdateNotStarted(Rule[Ref]):
    about = ABOUT
    needs = (("ClusterVersion",),)
    kinds = frozenset({"ClusterVersion", "ClusterOperator"})
    thresholds = (WARN,)

    def on_change(self, change: Change) -> None:
        self.enqueue(CLUSTER_VERSION)

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        version, update = self.store.get(key, ClusterVersion), self.state.update
        if version is None or version.spec.desired_update is None:
            return
        said = _refusal(version, update.requested)
        if not (said or update.requested):
            return
        since = (said and said.last_transition_time) or update.requested_at or self.state.now
        # Fetching a release can fail and then work. A precondition stays as it is until someone acts.
        final = said is not None and (said.reason in _PRECONDITIONS or said.type == "Invalid")
        if not (self.lasted(since, WARN) or final):
            return
        message = said.message if said else ""
        target = version.spec.desired_update.version or version.spec.desired_update.image
        overrides = [f"{each.kind} {each.name}" for each in version.spec.overrides if each.unmanaged]
        overrides = overrides if ("overrides" in message.lower() if said else overrides_hold(version, target)) else []
        move = unsupported_move(version, target) if final else None
        objected = final and "upgrade" in message.lower() and not (overrides or is_patch(version, target))
        objections = self._objections() if objected else {}
        if move and move.refused:
            why, remedy = move.why, move.remedy
        elif overrides:
            why = f"spec.overrides leaves {listing(overrides)} unmanaged"
            remedy = "Remove the overrides. The release then overwrites your changes to those objects."
        elif objections:
            why = f"{listing(objections)} {'says' if len(objections) == 1 else 'say'} Upgradeable=False"
            remedy = "Do what the Upgradeable condition asks; the update then starts by itself."
        elif said:
            why, remedy = gist(message).rstrip("."), "Remove the cause, or request another release."
        else:
            why, remedy = (
                "the cluster-version operator has not answered",
                "Check that the cluster-version operator runs.",
            )

        def summary(duration: Duration) -> str:
            return f"The update to {target} {duration.was} kept from starting for {duration.lasted}: {why}."

        fact = f"{said.type}={said.status}: {message}" if said else f"asks for {target}"
        yield Claim(
            subject=key,
            rollout=target,
            since=since,
            severity=Severity.ERROR if said and self.lasted(since, WARN) else Severity.WARNING,
            outcome=Outcome.WILL_NOT_HEAL if final else Outcome.WAITING,
            certainty=seen_if(said is not None),
            summary=summary,
            evidence=[evidence(since, key, fact), *objections.values()],
            also=list(objections),
            check=[self.state.commands.run("adm", "upgrade")],
            remedy=remedy,
        )

    def _objections(self) -> dict[Ref, Evidence]:
        return {
            ref: evidence(said.last_transition_time, ref, said.words)
            for ref, operator in sorted(self.store.all("ClusterOperator", ClusterOperator), key=lambda pair: pair[0])
            if (said := operator.condition("Upgradeable", "False"))
        }


class PausedPool(Rule[Ref]):
    about = ABOUT
    variant = """A paused MachineConfigPool keeps its nodes on the old release. This is reported when everything else
    has been updated."""
    needs = (("ClusterVersion",), ("MachineConfigPool",))
    kinds = frozenset({"ClusterVersion", "ClusterOperator", "MachineConfigPool"})

    def on_change(self, change: Change) -> None:
        if change.ref.kind == "MachineConfigPool":
            self.enqueue(change.ref)
        for ref, pool in self.store.all("MachineConfigPool", MachineConfigPool):
            if pool.spec.paused:
                self.enqueue(ref)

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        pool, update = self.store.get(key, MachineConfigPool), self.state.update
        if not (pool and pool.spec.paused and pool.behind and update.is_update and self._rest_is_done(key)):
            return
        outdated = pool.condition("Updated", "False")
        behind_since = outdated.last_transition_time if outdated else None
        if behind_since and update.completed and behind_since > update.completed:
            return  # it took the update, and holds back a later change of configuration
        since = update.completed or behind_since
        nodes = pool.status.machine_count
        left = f"{nodes - pool.status.updated_machine_count} of {counted(nodes, 'node')}"
        target = update.target

        def summary(duration: Duration) -> str:
            if duration.over:
                return f"{key} was paused, and kept {left} from {target} for {duration.lasted}."
            return f"{key} is paused, and has kept {left} from {target} for {duration.lasted}; nothing else is left."

        facts = [evidence(behind_since, key, f"paused, with {left} not updated")]
        facts += [evidence(update.completed, CLUSTER_VERSION, f"reached {target}")] if update.completed else []
        yield Claim(
            subject=key,
            rollout=target,
            since=since,
            severity=Severity.ERROR if update.under_way else Severity.WARNING,
            outcome=Outcome.WILL_NOT_HEAL,
            summary=summary,
            evidence=facts,
            check=[self.state.commands.run("get", "machineconfigpools")],
            remedy=f"Set spec.paused to false on {key} when its nodes may reboot.",
            harms=[NODE_OPERATOR] if update.under_way else [],
        )

    def _rest_is_done(self, paused: Ref) -> bool:
        update = self.state.update
        if not update.under_way:
            pools = self.store.all("MachineConfigPool", MachineConfigPool)
            return not any(pool.behind and not pool.spec.paused for _, pool in pools)
        # The machine-config operator waits for the control plane's pool, and for no other.
        operators = self.store.all("ClusterOperator", ClusterOperator)
        behind = [ref for ref, operator in operators if operator.version not in ("", update.target)]
        return paused.name == "master" and behind == [NODE_OPERATOR]
