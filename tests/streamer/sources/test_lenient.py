from datetime import UTC, datetime

import pytest

from models.objects.meta import Part
from models.objects.times import Time
from streamer.sources.lenient import lenient


class Port(Part, frozen=True):
    name: str = ""
    target_port: int | str = 0
    opened_at: Time | None = None


class Thing(Part, frozen=True):
    replicas: int = 1
    paused: bool = False
    labels: dict[str, str] = {}
    ports: tuple[Port, ...] = ()


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        ({"replicas": "3", "paused": "true"}, Thing(3, True)),
        ({"replicas": "many", "paused": None, "ports": {"a": 1}}, Thing()),
        ({"labels": {1: True, "gone": None, "v": 2}}, Thing(labels={"1": "true", "v": "2"})),
        ({"ports": [None, "x", {"name": True, "targetPort": 80}]}, Thing(ports=(Port("True", 80),))),
        ({"ports": [{"name": [], "targetPort": "80"}]}, Thing(ports=(Port("", "80"),))),
        (
            {"ports": [{"openedAt": "1 Jan 2024 10:00"}]},
            Thing(ports=(Port("", 0, datetime(2024, 1, 1, 10, tzinfo=UTC)),)),
        ),
        ({"ports": [{"name": "a", "openedAt": "soon"}] * 500}, Thing(ports=(Port("a"),) * 500)),
        ("text", None),
    ],
)
def test_a_bad_field_costs_only_itself(document, expected):
    assert lenient(document, Thing) == expected
