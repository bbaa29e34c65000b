import re
import signal

import pytest

from streamer.engine import Engine
from streamer.live import playback
from tests.support.bodies import cluster_operator, cluster_version, deployment, thing
from tests.support.story import Story

REFUSAL = 'error looking up service account shop/api: serviceaccount "api" not found'


@pytest.fixture
def pauses(monkeypatch):
    """The frames that were waited for; none takes any time."""
    taken = []
    monkeypatch.setattr(playback.time, "sleep", taken.append)
    return taken


def story(last=120):
    story = Story(cluster_version(), cluster_operator("dns"))
    story.at(10).apply(
        cluster_operator("dns", progressing="rolling \x1b[2J"), deployment("shop/api", 0, 0, account="api")
    )
    story.event("Deployment/shop/api", "FailedCreate", REFUSAL)
    story.at(70).apply(thing("ServiceAccount/shop/api"), deployment("shop/api", account="api"))
    return story.at(last).apply(cluster_operator("dns", "4.2.0"))


def played(facts, speed):
    engine = Engine()
    playback.play(engine, facts, speed)
    engine.finish()
    return engine.report()


def test_playing_tells_the_steps_in_order_and_changes_no_verdict(pauses, capsys):
    assert played(story().facts(), 60) == story().report()
    out = capsys.readouterr().out
    told = [
        out.index(each) for each in ("10:00:10 dns: waiting → updating", "opened: late-prereq", "closed: late-prereq")
    ]
    assert told == sorted(told)
    assert "\x1b" not in out


def test_a_burst_of_steps_gets_one_headline(pauses, capsys, monkeypatch):
    monkeypatch.setattr(playback.Reports, "recent", lambda self: self._engine.report())
    names = ["dns", "etcd", "ingress"]
    burst = Story(cluster_version(), *map(cluster_operator, [*names, "network"]))
    for second, name in enumerate(names, 10):
        burst.at(second).apply(cluster_operator(name, "4.2.0"))
    played(burst.at(30).apply(thing("ServiceAccount/shop/api")).facts(), 5)
    assert re.findall(r"(\d) of 4 operators", capsys.readouterr().out) == ["0", "3"]


def test_the_speed_sets_the_number_of_frames(pauses):
    played(story().facts(), 20)
    assert len(pauses) == 65  # 130 s, at 2 s to a frame


def test_a_long_lull_is_hurried(pauses):
    played(story(last=86400).facts(), 20)
    assert len(pauses) <= 40 + 50


def test_ctrl_c_skips_to_the_end(monkeypatch):
    frames = []
    monkeypatch.setattr(playback.time, "sleep", lambda _: frames.append(signal.raise_signal(signal.SIGINT)))
    before = signal.getsignal(signal.SIGINT)
    assert played(story().facts(), 1) == story().report()
    assert len(frames) == 1
    assert signal.getsignal(signal.SIGINT) is before
