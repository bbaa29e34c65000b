"""A Job that has failed, and a CronJob whose runs keep failing."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from graph.cluster_state import BEGINNING, ClusterState
from graph.engine.claims import Claim, Duration, evidence
from graph.queries.pod_trouble.cause import Cause
from graph.queries.pod_trouble.kubelet import kubelet_cause
from graph.queries.pod_trouble.start import exit_cause
from graph.rules.workloads.stalled_rollout.claims import claim_of, sentence
from models.objects.meta import Condition
from models.objects.pods import Pod
from models.objects.workloads import Job
from models.refs import Ref
from models.report import Outcome, Severity
from models.state.ownership import owners
from models.state.store import ObjectStore
from models.words import counted, gist

_FORGOTTEN = timedelta(days=1)  # a failed Job stays until someone deletes it
_MOST_REMEMBERED = 1000


def owner_of_runs(store: ObjectStore, workload: Ref) -> Ref:
    """A CronJob's runs are one fault."""
    entry = store.entries.get(workload) if workload.kind == "Job" else None
    return (
        next((each for each in owners(workload, entry.object) if each.kind == "CronJob"), workload)
        if entry
        else workload
    )


def failure_of(job: Job) -> Condition | None:
    """FailureTarget comes first, while its pods are still being stopped."""
    return job.final_failure or job.condition("FailureTarget", "True")


def hook_of(job: Job) -> tuple[str, ...]:
    """Which hook it is a run of, if any."""
    phase = job.metadata.annotations.helm_hook or job.metadata.annotations.argo_hook
    return (phase, *(each.name for each in job.spec.template.spec.containers)) if phase else ()


@dataclass(slots=True)
class _Runs:
    failed: dict[Ref, tuple[datetime, Job]] = field(default_factory=dict)  # since the last success, by their start
    succeeded: datetime = BEGINNING
    cause: Cause | None = None


class JobRuns:
    """A CronJob deletes its old Jobs, and a Job its failed pods, so their outcomes are remembered here."""

    def __init__(self, state: ClusterState) -> None:
        self._state = state
        self._runs: dict[Ref, _Runs] = {}
        self._hooks: dict[tuple[str, ...], datetime] = {}  # when the last run that succeeded was made

    def note(self, ref: Ref, job: Job) -> list[Ref]:
        """Gives the Jobs and CronJobs that this bears on."""
        key, born = owner_of_runs(self._state.store, ref), job.metadata.creation_timestamp or self._state.now
        if failure_of(job):
            runs = self._runs.setdefault(key, _Runs())
            if born >= runs.succeeded:
                runs.failed[ref] = (born, job)
            if len(runs.failed) > _MOST_REMEMBERED:
                del runs.failed[next(iter(runs.failed))]
        elif key == ref:
            self._runs.pop(key, None)
        elif job.rolled_out:
            runs = self._runs.setdefault(key, _Runs())
            runs.succeeded, runs.cause = max(born, runs.succeeded), None
            runs.failed = {name: run for name, run in runs.failed.items() if run[0] > born}
        if job.rolled_out and (hook := hook_of(job)):
            # A hook with a generated name leaves its failed runs behind.
            self._hooks[ref.namespace, *hook] = max(born, self._hooks.get((ref.namespace, *hook), born))
            return [key, *(each for each in self._runs if each.namespace == ref.namespace)]
        return [key]

    def claim(self, key: Ref, last_seen: Cause | None) -> Claim | None:
        """`last_seen` is why its pods failed while they ran."""
        runs, store = self._runs.get(key), self._state.store
        if runs and key in store.entries and not store.present(key):
            del self._runs[key]
            return None
        if not (runs and runs.failed):
            return None
        ref, (born, job) = max(runs.failed.items(), key=lambda each: (each[1][0], each[0]))
        hook, failure = hook_of(job), failure_of(job)
        if failure is None or self._hooks.get((key.namespace, *hook), born) > born:
            return None
        pod, cause = self._last_pod(ref)
        known = next((each for each in (cause, last_seen, runs.cause) if each and each.quotes_container), None)
        runs.cause = cause = known or cause or last_seen or runs.cause
        cause = cause or Cause("job", gist(failure.message or failure.reason))
        ended = [
            at for _, run in runs.failed.values() if (each := failure_of(run)) and (at := each.last_transition_time)
        ]
        old = not hook and self._state.now - max(ended, default=born) > _FORGOTTEN
        number, commands = len(runs.failed), self._state.commands

        def summary(duration: Duration) -> str:
            how = f"its last {counted(number, 'run')}" if number > 1 else "its last run"
            start = f"{key} failed ({failure.reason or 'no reason given'})" if key == ref else f"{key} failed {how}"
            return sentence(
                f"{start}, and {duration.was} failing for {duration.lasted}" if key != ref else start, cause
            )

        return claim_of(
            key,
            cause,
            min(ended, default=born),
            cause=None,
            shared_cause=None,
            severity=Severity.ERROR if hook else Severity.INFO if old else Severity.WARNING,
            outcome=Outcome.WILL_NOT_HEAL if key == ref or cause.needs_action else Outcome.WAITING,
            summary=summary,
            evidence=[evidence(failure.last_transition_time, ref, failure.words), *cause.evidence],
            also=[ref, *([pod] if pod else [])],
            check=[commands.describe(ref), commands.run("logs", f"job/{ref.name}", namespace=ref.namespace)],
            upstream=[key, ref],
        )

    def forget(self) -> None:
        store = self._state.store
        self._runs = {
            key: runs for key, runs in self._runs.items() if store.present(key) or any(map(store.present, runs.failed))
        }

    def _last_pod(self, job: Ref) -> tuple[Ref | None, Cause | None]:
        store = self._state.store
        pods = [(store.entries[ref].created or BEGINNING, ref) for ref in store.owned_by(job)]
        for _, ref in sorted(pods, reverse=True):
            pod = store.get(ref, Pod)
            if pod and (cause := kubelet_cause(ref, pod)):
                return ref, cause
            for status in pod.containers if pod else ():
                if status.state.terminated and status.state.terminated.exit_code:
                    return ref, exit_cause(self._state, ref, status)
        return None, None
