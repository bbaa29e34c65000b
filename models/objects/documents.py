"""A struct as the API's JSON again, with only the fields that we keep."""

from typing import Any

import msgspec

from models.objects.meta import Object


def as_document(body: Object) -> dict[str, Any]:
    """It decodes to the same struct."""
    document: dict[str, Any] = msgspec.to_builtins(body)
    kept: dict[str, Any] = document.pop("kept", {})
    return document | kept
