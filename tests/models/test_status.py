import pytest

from models.objects.meta import Condition
from models.status import FAILED, by_condition, split_words


@pytest.mark.parametrize("reason", ["", "NoGas", "Burner_NoGas::Door_Open"])
def test_the_words_of_a_condition_split_into_what_made_them(reason):
    message = "Burner=False (Cold): the tap is shut"
    health = by_condition(FAILED, Condition("Available", "False", reason, message))
    assert split_words(health.words) == (reason, message)


def test_other_text_is_all_message():
    assert split_words("probe failed: EOF") == ("", "probe failed: EOF")
