"""How the views write a name, a share and a time."""

from datetime import UTC, datetime


def short_name(name: str) -> str:
    """An object's name without its kind, where the kind is obvious."""
    kind, _, rest = name.partition("/")
    return {"MachineConfigPool": "pool ", "Probe": "probe ", "APIService": "API "}.get(kind, "") + rest


def percent(share: float) -> str:
    return f"{share:.0%}" if share > 0.005 else "<1%"


def stamp(at: datetime) -> str:
    return f"{at.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"
