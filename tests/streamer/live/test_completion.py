import pytest

from models.facts import Tick
from streamer.engine import Engine
from streamer.live.completion import Completion
from tests.support.bodies import cluster_operator, cluster_version, deployment, settled_version, thing
from tests.support.story import Story, merged, moment


def completed_at(story):
    """The second at which the watch would end, if it does within two minutes."""
    engine = Engine()
    completion = Completion(engine.store)
    for fact in sorted([*story.facts(), *(Tick(moment(at)) for at in range(120))], key=lambda fact: fact.at):
        engine.feed(fact)
        if isinstance(fact, Tick) and completion.reached(engine.report()):
            return (fact.at - moment(0)).seconds
    return None


def pool(updated, paused=False):
    status = {"machineCount": 3, "updatedMachineCount": updated}
    return thing("MachineConfigPool/worker", spec={"paused": paused}, status=status)


def test_it_waits_for_the_pools_but_not_for_a_paused_one():
    def update(*pools):
        story = Story(cluster_version(), cluster_operator("dns", "4.2.0"), *pools)
        return story.at(20).apply(cluster_version(completed=20))

    assert 60 < completed_at(update(pool(1)).at(60).apply(pool(3))) < 70
    assert 20 < completed_at(update(pool(1, paused=True))) < 30


@pytest.mark.parametrize("wanted", [{"version": "4.2.0"}, {"image": "registry.example/release@sha256:2"}])
def test_an_update_that_is_requested_and_not_yet_accepted_is_not_complete(wanted):
    assert completed_at(Story(settled_version())) < 10
    assert completed_at(Story(merged(settled_version(), {"spec": {"desiredUpdate": wanted}}))) is None


def test_a_pause_between_two_rollouts_is_not_the_end():
    story = Story(deployment("shop/api", 0, 0), deployment("shop/cart"))
    story.at(10).apply(deployment("shop/api"))
    story.at(12).apply(deployment("shop/cart", 0, 0, image="app:2"))
    story.at(40).apply(deployment("shop/cart", image="app:2"))
    assert 40 < completed_at(story) < 50


def test_nothing_is_complete_during_a_gap():
    assert 50 < completed_at(Story(settled_version()).gap(-5, 50)) < 60
