from models.report import FindingStep
from streamer.engine import Engine
from tests.support.custom import condition, custom
from tests.support.story import Story, moment, seconds

OVEN = "Oven.bakery.example/shop/main"
WELL, BROKEN = condition("Ready", "True"), condition("Ready", "False", "Failed", "no gas")


def test_victims_that_come_one_by_one_keep_one_id_and_are_news_only_as_they_double():
    story, engine = Story(), Engine()
    for number in range(40):
        story.at(number * 5).apply(custom(f"{OVEN}-{number}", BROKEN))
    news = [each for fact in story.facts() for each in engine.feed(fact)] + engine.finish(moment(600))
    steps = [each for each in news if isinstance(each, FindingStep)]
    assert [each.finding.victims for each in steps] == [1, 2, 4, 8, 16, 32]
    assert len({each.finding.id for each in steps}) == 1


def test_a_shared_fault_lasts_until_its_last_victim_heals():
    story = Story().at(0).apply(custom(f"{OVEN}-a", BROKEN), custom(f"{OVEN}-b", BROKEN))
    [lasting] = story.at(200).apply(custom(f"{OVEN}-a", WELL)).findings(300)
    assert (lasting.subject, lasting.victims, lasting.until) == (f"{OVEN}-b", 1, None)
    [healed] = story.at(400).apply(custom(f"{OVEN}-b", WELL)).findings(500)
    assert (healed.id, healed.victims, seconds(healed.until)) == (lasting.id, 2, 400)


def test_a_fault_that_comes_back_gives_the_time_that_it_was_really_down():
    story = Story(custom(OVEN, WELL))
    for at in (0, 500, 1000):
        story.at(at).apply(custom(OVEN, BROKEN)).at(at + 200).apply(custom(OVEN, WELL))
    [finding] = story.findings(1500)
    assert (finding.times, finding.seconds_down) == (3, 600)
    assert "10 min in all (3 times in 20 min)" in finding.summary


def test_faults_that_blame_each_other_still_have_a_root():
    def blaming(name, other):
        return custom(f"{OVEN}-{name}", condition("Ready", "False", "Failed", f'{name}: Oven "main-{other}" is cold'))

    story = Story().at(0).apply(blaming("a", "b")).at(5).apply(blaming("b", "a"))
    root, symptom = story.at(6).patch(f"{OVEN}-a", status={"phase": "Failed"}).findings(200)
    assert (root.subject, root.caused_by, symptom.caused_by) == (f"{OVEN}-a", (), (root.id,))
