"""A rollout's state machine for each tool, as a table. A signal that is not in a state's row changes nothing."""

from enum import StrEnum


class RolloutState(StrEnum):
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    ROLLED_BACK = "rolled-back"
    STUCK = "stuck"


RUNNING, SUCCEEDED, FAILED, ROLLED_BACK, STUCK = RolloutState


class Signal(StrEnum):
    """What the evidence says of a rollout."""

    # Helm: the `status` label of the revision's Secret
    PENDING = "is pending"
    DEPLOYED = "is deployed"
    SUPERSEDED = "is superseded"
    UNDONE = "a rollback follows it"
    # Argo CD: the sync's phase, and then the Application's health
    SYNCING = "syncs, or retries"
    APPLIED = "is applied, but not healthy yet"
    HEALTHY = "is applied and healthy"
    DEGRADED = "is applied and degraded"
    # Flux: the conditions
    RECONCILING = "reconciles, or waits for its turn"
    READY = "is Ready"
    REMEDIATED = "is rolled back"
    # Any tool
    FAILS = "fails"
    STALLS = "does not move"
    ABANDONED = "is deleted or overtaken before it ends"


Machine = dict[RolloutState | None, dict[Signal, RolloutState]]

# A revision that is superseded while it is pending was never deployed. A failed one stays failed after later successes.
_HELM_ENDS = {Signal.DEPLOYED: SUCCEEDED, Signal.FAILS: FAILED, Signal.SUPERSEDED: FAILED, Signal.ABANDONED: FAILED}
HELM: Machine = {
    None: {Signal.PENDING: RUNNING, Signal.DEPLOYED: SUCCEEDED, Signal.SUPERSEDED: SUCCEEDED, Signal.FAILS: FAILED},
    RUNNING: _HELM_ENDS | {Signal.STALLS: STUCK},
    STUCK: _HELM_ENDS,
    SUCCEEDED: {Signal.UNDONE: ROLLED_BACK},
    FAILED: {Signal.UNDONE: ROLLED_BACK},
    ROLLED_BACK: {},
}

# Argo CD says Succeeded as soon as the last wave is applied. At that moment, its health is still the old version's.
_ARGO_ENDS = {Signal.HEALTHY: SUCCEEDED, Signal.DEGRADED: FAILED, Signal.FAILS: FAILED}
ARGO_CD: Machine = {
    None: _ARGO_ENDS | {Signal.SYNCING: RUNNING, Signal.APPLIED: RUNNING},
    RUNNING: _ARGO_ENDS | {Signal.STALLS: STUCK, Signal.ABANDONED: FAILED},
    STUCK: _ARGO_ENDS | {Signal.ABANDONED: FAILED},
    SUCCEEDED: {Signal.APPLIED: RUNNING},
    FAILED: {Signal.HEALTHY: SUCCEEDED},
}

# Flux tries a failed revision again. It stays failed until an attempt succeeds.
_FLUX_ENDS = {Signal.READY: SUCCEEDED, Signal.FAILS: FAILED, Signal.REMEDIATED: ROLLED_BACK}
FLUX: Machine = {
    None: _FLUX_ENDS | {Signal.RECONCILING: RUNNING},
    RUNNING: _FLUX_ENDS | {Signal.STALLS: STUCK, Signal.ABANDONED: FAILED},
    STUCK: _FLUX_ENDS | {Signal.ABANDONED: FAILED},
    SUCCEEDED: {},
    FAILED: {Signal.READY: SUCCEEDED, Signal.REMEDIATED: ROLLED_BACK},
    ROLLED_BACK: {Signal.READY: SUCCEEDED, Signal.FAILS: FAILED},
}

MACHINES = {"helm": HELM, "argocd": ARGO_CD, "flux": FLUX}
