"""Two objects ask a controller for the same Secret."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from graph.cluster_state import BEGINNING
from graph.engine.claims import Claim, Duration, evidence
from graph.engine.rule import Rule
from graph.rules.ordering.competing_writers import ABOUT
from models.objects.addons import ExternalSecret
from models.objects.meta import Object
from models.objects.openshift import CredentialsRequest
from models.references import named_by
from models.refs import Ref
from models.relations import Relation
from models.report import Evidence, Outcome, Severity
from models.settings import Threshold
from models.state.changes import Change
from models.words import listing

OVERLAP = Threshold("overlap", timedelta(seconds=30), "two requests may name one Secret for this long")

_REQUEST_KINDS = ("CredentialsRequest", "Certificate.cert-manager.io", "ExternalSecret.external-secrets.io", "Service")
_FIGHT = 3  # changes of hands


def _competes(request: Object) -> bool:
    if request.metadata.deletion_timestamp or request.condition("Ignored", "True"):
        return False
    return not isinstance(request, ExternalSecret) or request.owns_secret


def _provider(request: Object) -> str | None:
    return request.spec.provider_spec.kind if isinstance(request, CredentialsRequest) else None


def _holder(secret: Object) -> str:
    owners = secret.metadata.owner_references
    return secret.metadata.annotations.minted_for.rpartition("/")[2] or (owners[0].name if owners else "")


class SharedTarget(Rule[Ref]):
    about = ABOUT
    needs = (_REQUEST_KINDS,)
    kinds = frozenset({*_REQUEST_KINDS, "Secret"})
    thresholds = (OVERLAP,)

    def on_change(self, change: Change) -> None:
        if change.ref.kind != "Secret":
            for body in (change.before, change.object):
                for secret in named_by(change.ref, body, Relation.REQUESTS) if body else ():
                    self.enqueue(secret)
        elif change.before and _holder(change.before) != _holder(change.object):
            self.enqueue(change.ref)

    def _rivals(self, secret: Ref) -> dict[Ref, datetime | None]:
        """Since when each has asked for the Secret, the oldest first."""
        requests = {
            edge.first: (body, edge.since or self.store.entries[edge.first].created)
            for edge in self.graph.into(secret)
            if edge.relation is Relation.REQUESTS and edge.until is None
            if (body := self.store.get(edge.first, Object)) and _competes(body)
        }
        providers = [_provider(body) for body, _ in requests.values()]
        rivals = [
            (ref, since)
            for ref, (body, since) in requests.items()
            if None in providers or providers.count(_provider(body)) > 1
        ]
        return dict(sorted(rivals, key=lambda pair: (pair[1] or BEGINNING, pair[0])))

    def _handovers(self, secret: Ref, since: datetime) -> list[Evidence]:
        entry = self.store.entries.get(secret)
        return [
            evidence(each.at, secret, f"rewritten for {_holder(each.after) or 'another owner'}")
            for each in (entry.history.writes if entry else ())
            if each.before and each.at >= since and _holder(each.before) != _holder(each.after)
        ]

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        rivals = self._rivals(key)
        if len(rivals) < 2:
            return
        (oldest, oldest_since), (_, since), *_ = rivals.items()
        handovers = self._handovers(key, since or BEGINNING)[-2 * _FIGHT :]
        fighting = len(handovers) >= _FIGHT
        if since and not (fighting or self.lasted(since, OVERLAP)):
            return
        release = self.state.release
        shipped = [ref for ref in rivals if release and release.manifest(ref)]

        def summary(duration: Duration) -> str:
            names = f"{listing(rivals)} {'' if duration.over else 'have '}{'both' if len(rivals) == 2 else 'all'}"
            effect = ", which is rewritten for each in turn" if fighting and not duration.over else ""
            age = f"; {oldest.name} is the older" if oldest_since != since else ""
            return f"For {duration.lasted}, {names} targeted {key}{effect}{age}."

        if len(shipped) == 1:
            choice = f"The release has only {shipped[0]}, so remove {listing(r for r in rivals if r not in shipped)}."
        else:
            choice = "Remove the one that is no longer meant to be there, or give it a Secret of its own."
        deletes = "also deletes" if oldest.kind == "CredentialsRequest" else "can also delete"
        yield Claim(
            subject=key,
            since=since,
            severity=Severity.ERROR if fighting else Severity.WARNING,
            outcome=Outcome.WILL_NOT_HEAL,
            summary=summary,
            evidence=[*(evidence(at, ref, f"asks for {key}") for ref, at in rivals.items()), *handovers],
            also=list(rivals),
            check=[self.state.commands.get(ref, "-o", "yaml") for ref in list(rivals)[:3]],
            remedy=f"{choice} Take care: deleting one {deletes} {key}. Check that it comes back, and restart the "
            "controller that makes it if it does not.",
        )
