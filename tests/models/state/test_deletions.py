from models.state import deletions
from tests.support.bodies import pod
from tests.support.story import Story


def remembered(until):
    """Five pods are deleted at once. The first had a Warning, and the second had failed."""
    story = Story(*(pod(f"shop/p{n}", crashed_at=-60 if n == 1 else None) for n in range(5)))
    story.at(0).event("Pod/shop/p0", "Unhealthy", "Readiness probe failed")
    story.at(10).delete(*(f"Pod/shop/p{n}" for n in range(5)))
    return sorted(ref.name for ref in story.engine(until).store.entries)


def test_deleted_pods_are_remembered_for_twenty_minutes():
    assert len(remembered(until=1200)) == 5
    assert remembered(until=1220) == []


def test_beyond_the_limit_the_oldest_that_had_no_trouble_go_after_two_minutes(monkeypatch):
    monkeypatch.setattr(deletions, "MOST_KEPT", 1)
    assert len(remembered(until=120)) == 5
    assert remembered(until=140) == ["p0", "p1", "p4"]
    assert remembered(until=1220) == []
