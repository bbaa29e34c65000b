"""The one place that says how an object is doing, whatever its kind."""

from models.conventions.health import health_by_convention
from models.kinds import KINDS
from models.objects.meta import Object
from models.status import PROGRESSING, TERMINATING, ObjectHealth

_BY_KIND = {label: kind.health for label, kind in KINDS.items() if kind.health}


def health(kind: str, body: Object) -> ObjectHealth:
    """`kind` is as a Ref writes it."""
    metadata = body.metadata
    if metadata.deletion_timestamp:
        held = f"its finalizers hold it: {', '.join(metadata.finalizers)}" if metadata.finalizers else ""
        return ObjectHealth(PROGRESSING, TERMINATING, held, metadata.deletion_timestamp)
    return _BY_KIND.get(kind, health_by_convention)(body)
