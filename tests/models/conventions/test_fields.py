from models.conventions.fields import kept_fields
from models.kinds import Keep, Kind

SPEC = {
    "auth": {"vault": "key", "password": "hunter2"},
    "peers": [{"host": "a", "keys": ["one", "two"]}],
    "size": "big",
}


def test_nothing_of_an_unknown_spec_is_kept_unless_it_names_an_object():
    assert kept_fields(SPEC, None) == {}


def test_a_profile_can_declare_a_reference_at_any_depth():
    kept = kept_fields(SPEC, None, ["spec.auth.vault", "spec.peers.keys"])
    assert kept == {"spec": {"auth": {"vault": "key"}, "peers": [{"keys": ["one", "two"]}]}}


def test_a_new_profile_keeps_no_more_than_an_unknown_kind():
    assert Kind("Oven", "bakery.example", "ovens", True).keep is Keep.FIELDS


def test_a_timeout_a_class_and_a_verdict_are_kept_only_if_they_look_like_one():
    spec, status = {"timeout": "1h30m0s", "gatewayClassName": "edge"}, {"robustness": "degraded"}
    assert kept_fields(spec, status) == {"spec": spec, "status": status}
    assert kept_fields(dict.fromkeys(spec, "Hunter 2"), dict.fromkeys(status, "hunter")) == {}
