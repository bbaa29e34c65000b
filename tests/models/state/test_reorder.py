from models.facts import ChangeType, GapOpened, Seen, Tick
from models.objects.meta import Metadata, Other
from models.refs import Ref
from models.state.reorder import Reorder
from tests.support.story import moment, seconds


def write(at, kind, revision, how=ChangeType.CHANGED):
    body = Other(metadata=Metadata(name=kind, resource_version=str(revision)), kind=kind)
    return Seen(moment(at), Ref(kind, "shop", "x"), body, how)


def reordered(*facts):
    reorder = Reorder()
    settled = [each for fact in facts for each in reorder.push(fact)] + reorder.drain()
    return [(each.ref.kind, seconds(each.at)) for each in settled if isinstance(each, Seen)]


def test_an_earlier_write_that_arrives_later_goes_first_and_takes_the_earlier_time():
    facts = write(0, "Deployment", 12), write(0.5, "Pod", 13), write(1, "Secret", 11)
    assert reordered(*facts) == [("Secret", 0), ("Deployment", 0), ("Pod", 0.5)]


def test_it_stops_behind_a_write_that_was_earlier_still():
    facts = write(0, "Deployment", 10), write(0.5, "Pod", 13), write(1, "Secret", 11)
    assert reordered(*facts) == [("Deployment", 0), ("Secret", 0.5), ("Pod", 0.5)]


def test_a_write_that_comes_after_the_hold_back_keeps_its_place():
    facts = write(0, "Deployment", 12), Tick(moment(3)), write(3, "Secret", 11)
    assert reordered(*facts) == [("Deployment", 0), ("Secret", 3)]


def test_events_may_have_a_counter_of_their_own_and_are_not_moved():
    assert reordered(write(0, "Pod", 12), write(1, "Event", 11)) == [("Pod", 0), ("Event", 1)]


def test_a_listed_object_is_not_moved():
    assert reordered(write(0, "Pod", 12), write(1, "Secret", 11, ChangeType.LISTED)) == [("Pod", 0), ("Secret", 1)]


def test_no_write_moves_across_a_gap_in_its_own_watch():
    facts = write(0, "Pod", 12), GapOpened(moment(0.5), "Secret", moment(0.5), "cut"), write(1, "Secret", 11)
    assert reordered(*facts) == [("Pod", 0), ("Secret", 1)]


def test_a_long_list_is_not_held_whole_and_keeps_its_order():
    reorder, listed = Reorder(), [write(0, "Pod", number, ChangeType.LISTED) for number in range(10_000)]
    settled = [each for fact in listed for each in reorder.push(fact)]
    assert len(settled) > 7_000
    assert settled + reorder.drain() == listed
