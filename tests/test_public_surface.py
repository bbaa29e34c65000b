from pathlib import Path

from tests.surface import surface

PROMISED = set(Path(__file__).with_name("public-surface.txt").read_text(encoding="utf-8").splitlines())


def test_nothing_that_was_promised_has_gone():
    assert PROMISED - set(surface()) == set(), "programs rely on these: keep them working"


def test_nothing_becomes_public_by_accident():
    assert set(surface()) - PROMISED == set(), "add these to public-surface.txt if they are to be supported for good"
