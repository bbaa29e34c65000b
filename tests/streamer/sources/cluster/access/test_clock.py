from email.utils import formatdate

import pytest

from streamer.sources.cluster.access.clock import ServerClock

NOW = 1_800_000_000.7


@pytest.mark.parametrize("ahead", [-3600, -5, 5, 3600])
def test_a_wrong_clock_is_corrected_to_the_second(ahead):
    clock = ServerClock()
    clock.compare(formatdate(NOW + ahead, usegmt=True), NOW - 0.01, NOW + 0.01)
    assert clock.offset == pytest.approx(ahead, abs=0.6)


@pytest.mark.parametrize("date", [formatdate(NOW, usegmt=True), formatdate(NOW - 20, usegmt=True), "", "soon"])
def test_a_slow_answer_or_a_bad_header_changes_nothing(date):
    clock = ServerClock()
    clock.compare(date, NOW - 30, NOW)
    assert clock.offset == 0
