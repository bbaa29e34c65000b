"""An OLM Subscription's install or upgrade failed, or makes no progress."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import pairwise

from graph.engine.claims import Claim, Duration, evidence
from graph.engine.rule import Explanation, Rule
from graph.rollout.operators.packages import deployments_of, package_of, versions_of
from graph.rules.olm.blockers import Stop, has_succeeded, unfinished
from models.objects.cluster import CustomResourceDefinition
from models.objects.olm import ClusterServiceVersion, InstallPlan, Subscription
from models.refs import Ref
from models.report import Outcome, Severity
from models.settings import Threshold
from models.state.changes import Change, Entry
from models.status import FAILED, NOT_READY, PAUSED, by_condition
from models.words import gist, listing

ABOUT = Explanation(
    name="stuck-subscription",
    title="An OLM Subscription's install or upgrade failed, or makes no progress",
    mechanism="""The Operator Lifecycle Manager (OLM) resolves a Subscription, unpacks the bundle, runs an InstallPlan
    and waits for the new ClusterServiceVersion (CSV) to succeed. The finding names the step that stopped. OLM never
    retries a failed InstallPlan or unpack Job. One Subscription with ResolutionFailed blocks all Subscriptions in its
    namespace.""",
    evidence="""The status of those objects. A CSV's `requirementStatus` names what it lacks. A new CSV stays Pending
    while the old one is unhealthy.""",
    remedy="""Remove the cause that the message gives. After a failed InstallPlan, delete the Subscription and the new
    CSV, and subscribe again. Deleting a CSV stops the operator's pods, and leaves its CRDs and their objects. If a
    CRD's stored version is in the way, rewrite every object in the new version before you take the old one out of
    `status.storedVersions`: an object that is still stored in the old version can be lost.""",
    false_alarms="""`RequirementsNotMet` and an unreachable catalog count only if they last. A wait for manual approval
    is `info`. An installed operator is reported only if it has lost a requirement.""",
)
WARN = Threshold("warn_after", timedelta(minutes=5), "a step that takes this long is a warning")
ERROR = Threshold("error_after", timedelta(minutes=20), "a step that takes this long is an error")

_STORED_VERSION = re.compile(r'risk of data loss updating "?([a-z0-9.-]{1,253})')
_ORPHAN = re.compile(r"clusterserviceversion (\S{1,253}) exists and is not referenced by a subscription")
_STOPS_PODS = "Deleting a CSV stops the operator's pods; its CRDs and their objects stay."
_SUBSCRIBE_AGAIN = f"delete the Subscription and the new CSV, and subscribe again: OLM does not retry. {_STOPS_PODS}"


class StuckSubscription(Rule[Ref]):
    about = ABOUT
    needs = (("Subscription", "InstallPlan", "ClusterServiceVersion"),)
    kinds = frozenset(needs[0])
    thresholds = (WARN, ERROR)

    def on_change(self, change: Change) -> None:
        ref, body = change.ref, change.object
        if isinstance(body, ClusterServiceVersion):
            if not body.copied:
                self.enqueue(package_of(self.store, ref))
        elif isinstance(body, InstallPlan):
            for name in body.spec.cluster_service_version_names:
                self.enqueue(package_of(self.store, Ref("ClusterServiceVersion", ref.namespace, name)))
        else:
            for each in (ref, *(entry.ref for entry in self.store.of_kind("Subscription", ref.namespace))):
                self.enqueue(each)

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        subscription = self.store.get(key, Subscription)
        csvs = versions_of(self.store, key)
        plan = self._plan(key, subscription)
        stop = (
            self._failed_plan(key, subscription, plan)
            or (subscription and self._unresolved(key, subscription))
            or unfinished(self.store, csvs)
            or (subscription and self._not_begun(key, subscription, plan))
        )
        if not stop:
            return
        if stop.expected:
            severity = Severity.INFO
        elif stop.final or (stop.since and self.lasted(stop.since, ERROR)):
            severity = Severity.ERROR
        elif stop.since is None or self.lasted(stop.since, WARN):
            severity = Severity.WARNING
        else:
            return
        subject = key if subscription else stop.witness

        def summary(duration: Duration) -> str:
            said = f": {gist(stop.message)}" if stop.message else ""
            end = "" if said.endswith((".", "…")) else "."
            return f"{subject} {duration.was} stuck for {duration.lasted}, as {stop.what}{said}{end}"

        parts = [*filter(None, [plan]), *csvs]
        yield Claim(
            subject=subject,
            cause=stop.cause,
            since=stop.since,
            severity=severity,
            outcome=Outcome.WILL_NOT_HEAL if stop.final or stop.needs_person else Outcome.WAITING,
            summary=summary,
            evidence=stop.facts or [evidence(stop.since, stop.witness, stop.message or stop.what)],
            also=[stop.witness, *stop.also, *list(csvs)[-1:]],
            check=[self.state.commands.get(ref, "-o", "yaml") for ref in dict.fromkeys((stop.witness, subject))],
            remedy=stop.remedy,
            harms=list(csvs),
            upstream=[*parts, *deployments_of(self.store, key), *filter(None, [stop.cause])],
            cause_by=stop.since and stop.since + self.limit(WARN),
        )

    def _plan(self, package: Ref, subscription: Subscription | None) -> Ref | None:
        if subscription and (named := subscription.status.install_plan_ref):
            return Ref("InstallPlan", package.namespace, named.name)
        if subscription is None and self.store.coverage.complete("Subscription", package.namespace):
            return None
        plans = [
            (plan.metadata.creation_timestamp or self.state.now, ref)
            for ref, plan in self.store.all("InstallPlan", InstallPlan, package.namespace)
            for name in plan.spec.cluster_service_version_names
            if package_of(self.store, Ref("ClusterServiceVersion", ref.namespace, name)) == package
        ]
        return max(plans)[1] if plans else None

    def _arrived(self, package: Ref, subscription: Subscription | None) -> bool:
        """Whether the wanted CSV has succeeded.

        One InstallPlan serves a namespace, so it can fail for another Subscription.
        """
        wanted = Ref(
            "ClusterServiceVersion", package.namespace, subscription.status.current_csv if subscription else ""
        )
        return has_succeeded(self.store, wanted)

    def _failed_plan(self, package: Ref, subscription: Subscription | None, ref: Ref | None) -> Stop | None:
        plan = self.store.get(ref, InstallPlan) if ref else None
        said = subscription.condition("InstallPlanFailed", "True") if subscription else None
        health = self.store.entries[ref].health if ref and plan else said and by_condition(FAILED, said)
        if not (health and health.status is FAILED) or self._arrived(package, subscription):
            return None
        message = health.message or (health.reason if health.source else "")
        stop = Stop(
            ref or package,
            health.since,
            f"its InstallPlan{f' {ref.name}' if ref else ''} failed",
            message,
            f"Remove the cause, then {_SUBSCRIBE_AGAIN}",
            final=True,
        )
        if stored := _STORED_VERSION.search(message):
            return self._dropped_version(stop, Ref("CustomResourceDefinition", "", stored[1]))
        # Such as a CRD whose new schema or conversion webhook refuses the objects that exist.
        steps = (each.resource for each in (plan.status.plan if plan else ()))
        words = set(re.findall(r"[a-z0-9][a-z0-9.-]*", message))
        named = [each.name for each in steps if each.kind == "CustomResourceDefinition" and each.name in words]
        return stop._replace(cause=Ref("CustomResourceDefinition", "", named[0])) if named else stop

    def _dropped_version(self, stop: Stop, definition: Ref) -> Stop:
        body = self.store.get(definition, CustomResourceDefinition)
        facts = [evidence(stop.since, stop.witness, stop.message)]
        if body:
            facts.append(
                evidence(None, definition, f"has stored the versions {listing(body.status.stored_versions, 6)}")
            )
        return stop._replace(
            what=f"the upgrade drops a version that {definition} still stores",
            cause=definition,
            remedy=f"Rewrite every object of {definition} in the new version, and only then take the old one out of "
            f"its status.storedVersions: an object that is missed can be lost. Then {_SUBSCRIBE_AGAIN}",
            facts=tuple(facts),
        )

    def _unresolved(self, ref: Ref, subscription: Subscription) -> Stop | None:
        if said := subscription.condition("BundleUnpackFailed", "True"):
            remedy = "Make the bundle's image pullable, then delete the unpack Job and its ConfigMap."
            return Stop(ref, said.last_transition_time, "its bundle did not unpack", said.message, remedy, final=True)
        if (said := subscription.condition("ResolutionFailed", "True")) is None:
            return None
        # Every Subscription in the namespace gets the same condition. Report only the one that the message names.
        every = self.store.all("Subscription", Subscription, ref.namespace)
        stopped = [each for each, body in every if body.condition("ResolutionFailed", "True")]
        named = re.findall(r"subscription ([a-z0-9.-]+)", said.message)
        if ref != min(stopped, key=lambda each: (each.name not in named, each)):
            return None
        # OLM gives this condition no time, so only a stream can show when it began.
        entry = self.store.entries[ref]
        seen = entry.health_is_dated
        since = said.last_transition_time or (entry.health_since if seen else None)
        if since is None and said.reason != "ConstraintsNotSatisfiable":
            since = subscription.status.last_updated
        remedy = "Correct the package, channel or catalog, or remove the Subscription that conflicts."
        stop = Stop(ref, since, "OLM cannot resolve it", said.message, remedy, also=tuple(sorted(stopped)))
        if orphan := _ORPHAN.search(said.message):
            old = Ref("ClusterServiceVersion", ref.namespace, orphan[1])
            what = f"{old.name}, which no Subscription refers to, is in the way"
            remedy = f"Delete {old} and the Subscription, and subscribe again. {_STOPS_PODS}"
            return stop._replace(what=what, cause=old, remedy=remedy)
        return stop

    def _not_begun(self, ref: Ref, subscription: Subscription, plan_ref: Ref | None) -> Stop | None:
        status = subscription.status
        if status.installed_csv and status.installed_csv == status.current_csv:
            return None
        plan = self.store.present(plan_ref) if plan_ref else None
        if plan and plan.health.status is PAUSED:
            what = f"its InstallPlan {plan.ref.name} awaits approval"
            return Stop(plan.ref, plan.created, what, "", "Approve the plan.", needs_person=True, expected=True)
        if plan and plan.health.status in NOT_READY:
            what = f"its InstallPlan {plan.ref.name} does not finish"
            since = max(filter(None, (plan.created, _approved_at(plan))), default=None)
            return Stop(plan.ref, since, what, plan.health.message, "Look at the plan's steps and bundle lookups.")
        if said := subscription.condition("InstallPlanMissing", "True"):
            remedy = "Delete the Subscription, and subscribe again."
            return Stop(ref, said.last_transition_time, "its InstallPlan is gone", "", remedy)
        if plan_ref or status.installed_csv or subscription.condition("ResolutionFailed", "True"):
            return None
        said = subscription.condition("CatalogSourcesUnhealthy", "True")
        remedy = "Check that its CatalogSource is ready, and that the namespace has exactly one OperatorGroup."
        return Stop(ref, self.store.entries[ref].created, "it has no InstallPlan", said.message if said else "", remedy)


def _approved_at(plan: Entry) -> datetime | None:
    """A plan can wait for approval for weeks. In a snapshot, take its last write by anyone but OLM."""
    left = (now.since for was, now in pairwise(plan.history.periods) if was.status is PAUSED)
    edits = (each.time for each in plan.object.metadata.managed_fields if each.manager != "catalog")
    return max(filter(None, (*left, *edits)), default=None)
