import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.words import gist

WRAPPED = "failed to apply the settings of this step because: error during a long and winding sync of all: "


def test_a_short_message_is_kept_but_for_its_boilerplate():
    assert gist("StoreDegraded: rpc error: code = Unknown desc = the disk is full") == "the disk is full"


def test_wrappers_go_before_the_cause_does():
    assert gist(f"{WRAPPED}[pool blue is not ready]", 40) == "pool blue is not ready"


def test_of_several_errors_one_that_fits_is_taken():
    assert gist(f"ADegraded: members {'x ' * 200}\nBDegraded: member c is unhealthy") == "member c is unhealthy"


def test_of_several_errors_a_bare_reason_is_passed_over():
    message = f"AAvailable: NotReady\nBAvailable: connection refused\nCAvailable: {'x ' * 200}"
    assert gist(message) == "connection refused"


def test_items_that_differ_only_in_a_number_are_said_once():
    items = ", ".join(f"certs[{each}].notAfter: Required value" for each in range(40))
    assert gist(f"Config a is invalid: {items}").count("Required value") <= 2


@pytest.mark.parametrize("middle", ["a step: " * 80, "word " * 200, "x" * 900 + " "])
def test_both_ends_of_a_long_message_stay(middle):
    said = gist(f"syncing blue: {middle}the token has expired", 100)
    assert said.startswith("syncing blue:")
    assert said.endswith("the token has expired")


@settings(derandomize=True, max_examples=100)
@given(st.text("ab :,[]\n", max_size=400), st.integers(20, 200))
def test_it_never_exceeds_the_length(message, length):
    assert len(gist(message, length)) <= length
