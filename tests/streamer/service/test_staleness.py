import pytest

from models.report import Gap
from streamer.service.staleness import staleness
from streamer.sources.cluster.watches import Health
from tests.support.story import moment


def alarm(gaps, connected=True, lag=0):
    opened = [Gap((kind,) if kind else (), moment(since), None, "no answer") for kind, since in gaps.items()]
    found = staleness(opened, Health(connected=connected, synced=True, lag=lag, reconnects=0), moment(100))
    return found and (found.title.split()[3], found.why)


@pytest.mark.parametrize("gaps", [{}, {"Pod": 98}])
def test_a_watch_that_is_resumed_at_once_raises_no_alarm(gaps):
    assert alarm(gaps) is None


def test_a_server_that_is_gone_raises_it_at_once():
    assert alarm({"Pod": 98}, connected=False) == ("10:01:38", "no changes are arriving from the cluster (no answer).")


def test_a_few_kinds_are_named():
    assert alarm({"Pod": 60, "Node": 70}) == ("10:01:00", "changes to Pod and Node are not arriving (no answer).")


def test_one_old_gap_does_not_date_a_new_outage():
    assert alarm({"Old": -9000, "A": 60, "B": 60, "C": 61})[0] == "10:01:00"


def test_falling_behind_is_stale_too():
    assert alarm({}, lag=30) == ("10:01:10", "rolltrace is catching up.")
