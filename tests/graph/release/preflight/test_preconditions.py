import pytest

from tests.support.manifests import cluster, document, order, predicted


def severities(history, target, **spec):
    status = {"desired": {"version": history[0]}, "history": [{"version": each} for each in history]}
    store = cluster(document("ClusterVersion/version", spec=spec, status=status))
    return [each.severity for each in predicted(order({}, target), store=store, rules=["update-blocked"])]


@pytest.mark.parametrize(
    ("history", "target", "expected"),
    [
        (["4.19.3"], "4.20.9", []),
        (["4.9.3"], "4.10.0-rc.1", []),
        (["4.19.3"], "4.21.0", ["error"]),
        (["4.12.3"], "4.14.0", ["warning"]),
        (["4.22.3"], "5.0.1", []),
        (["4.22.3"], "5.1.0", ["error"]),
        (["4.18.10", "4.18.9"], "4.18.9", []),
        (["4.18.10", "4.18.9"], "4.18.8", ["error"]),
        (["4.18.1", "4.17.9"], "4.17.9", ["error"]),
        (["4.14.10", "4.14.9"], "4.14.9", ["error"]),
        (["4.10.1", "4.9.9"], "4.9.9", ["warning"]),
        (["4.18.1"], "", []),
    ],
)
def test_a_jump_or_a_rollback_is_refused_by_the_releases_that_check_it(history, target, expected):
    assert severities(history, target) == expected


@pytest.mark.parametrize(
    ("current", "target", "expected"),
    [
        ("4.21.1", "4.21.2", ["error"]),
        ("4.22.1", "4.22.2", ["info"]),
        ("4.22.1", "4.23.0", ["error"]),
        ("4.20.1", "4.22.0", ["error", "error"]),
    ],
)
def test_overrides_hold_any_update_until_4_22_and_then_only_a_minor_one(current, target, expected):
    assert severities([current], target, overrides=[{"name": "dns", "unmanaged": True}]) == expected
