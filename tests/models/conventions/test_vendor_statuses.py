from pathlib import Path

import pytest
import ryaml

from models.health import health
from streamer.sources.decode import convert
from tests.support.custom import custom, spelled_out

TABLE = ryaml.loads(Path(__file__).with_name("vendor_statuses.yaml").read_text())


def status_of(kind, status, spec=None):
    ref, body = convert(custom(f"{kind}/shop/main", spec=spec) | {"status": spelled_out(status)})
    return health(ref.kind, body).status


@pytest.mark.parametrize("kind", TABLE)
def test_a_real_kind_is_read_by_convention(kind):
    rows = TABLE[kind]
    assert [status_of(kind, *body) for _, *body in rows] == [label.split()[-1] for label, *_ in rows]
