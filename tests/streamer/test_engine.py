import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.facts import Tick
from models.report import FindingStep
from streamer.engine import Engine
from tests.graph.rules.nodes.test_node_not_ready import dead_node
from tests.graph.rules.openshift.leftover.test_label import labelled
from tests.graph.rules.openshift.test_early_clusteroperator import newcomer
from tests.graph.rules.openshift.test_unattributed_failure import failing
from tests.graph.rules.ordering.late_prerequisite.test_reference import late_account, late_secret
from tests.graph.rules.ordering.removed_prerequisite.test_reference import complain, pruned, pull_secret_deleted
from tests.graph.rules.ordering.stale_prerequisite.test_service_account import breakage, near_miss
from tests.support.story import assert_survives_disguise, moment, seconds

STORIES = [
    late_account(40),
    late_account(None),
    late_secret(60),
    near_miss(),
    breakage(),
    newcomer(),
    labelled(),
    dead_node(),
    complain(pruned(), 40),
    pull_secret_deleted(),
    failing((0, 40), (400, 900)),
]
WORDS = ["shop", "runner", "till", "clerk", "sky", "vault", "keeper", "big-1", "gateway", "settings", "reader", "tls"]
# Each new name has a letter that no old one has, so no two renamings collide.
NAMES = st.lists(st.from_regex(r"q[a-z]{2,9}q", fullmatch=True), min_size=len(WORDS), max_size=len(WORDS), unique=True)


@settings(max_examples=60)
@given(st.sampled_from(STORIES), NAMES, st.integers(0, 2**16))
def test_verdicts_hold_under_other_names_noise_and_shuffled_arrival(story, names, seed):
    names = {old: f"{new}{number}" for number, (old, new) in enumerate(zip(WORDS, names, strict=True))}
    assert_survives_disguise(story, 850, {old: new[:1] + "-".join(new[1:]) for old, new in names.items()}, [seed])


def run(story, until, tick=None):
    ticks = [Tick(moment(at * tick)) for at in range(int(until / tick))] if tick else []
    engine, news = Engine(), []
    for fact in sorted(story.facts() + ticks, key=lambda fact: fact.at):
        news += engine.feed(fact) if fact.at <= moment(until) else []
    return engine, news


@pytest.mark.parametrize("story", STORIES)
def test_ticks_change_no_report(story):
    live, _ = run(story, 1000, tick=0.7)
    live.finish(moment(1000))
    assert live.report() == story.report(until=1000)


def test_an_engine_that_gives_no_news_makes_the_same_report():
    reports = []
    for story in STORIES:
        replay = Engine()
        replay.feed_all(fact for fact in story.facts() if fact.at <= moment(1000))
        replay.finish(moment(1000))
        reports.append(replay.report())

    assert reports == [story.report(until=1000) for story in STORIES]
    assert any(finding.trigger for report in reports for finding in report.findings)


def test_a_finding_is_told_as_it_opens_worsens_and_closes_while_nothing_else_happens():
    _, news = run(newcomer(), 800, tick=1)
    steps = [each for each in news if isinstance(each, FindingStep)]
    assert [(seconds(each.at), each.step, each.finding.severity) for each in steps] == [
        (122, "opened", "warning"),
        (602, "updated", "error"),
        (731, "closed", "error"),
    ]
    assert len({each.finding.id for each in steps}) == 1


def test_an_id_does_not_depend_on_time():
    assert late_account(40).findings(100)[0].id == late_account(90).findings(100)[0].id
