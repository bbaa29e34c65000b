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
