import pytest
import yaml

from models.facts import Seen, Skipped
from tests.streamer.sources.evidence import SAMPLES, body, changes, indented, lines, listing, only, read

PODS = [body(f"Pod/shop/api-{number}", status={"phase": "Running"}) for number in range(4)]
FIRST, SECOND = listing(*PODS[:2]), listing(*PODS[2:])
DUMPS = [yaml.safe_dump, indented, lines]
WARNINGS = f"E0514 10:00:00.000001    4242 memcache.go:287] couldn't get resource list for {'x' * 150}\n" * 40


def counts(path):
    facts = read(path)
    return len(only(Seen, facts)), len(only(Skipped, facts))


@pytest.mark.parametrize("encodings", ["utf-8 utf-8", "utf-8-sig utf-8-sig", "utf-8 utf-8-sig", "utf-16 utf-16"])
@pytest.mark.parametrize("second", DUMPS)
@pytest.mark.parametrize("first", DUMPS)
def test_lists_that_were_joined(save, first, second, encodings):
    one, two = encodings.split()
    assert counts(save(first(FIRST).encode(one) + second(SECOND).encode(two))) == (4, 0)


@pytest.mark.parametrize("encodings", ["utf-8 utf-16", "utf-16 utf-8"])
@pytest.mark.parametrize("dump", DUMPS)
def test_a_part_in_another_encoding_is_not_lost_in_silence(save, dump, encodings):
    one, two = encodings.split()
    assert counts(save(dump(FIRST).encode(one) + dump(SECOND).encode(two))) == (2, 1)


def test_a_list_in_yaml_before_single_objects_in_json(save):
    assert counts(save(yaml.safe_dump(FIRST) + indented(*PODS[2:]))) == (4, 0)


def test_streams_with_byte_order_marks_that_were_joined(save):
    joined = "".join(f"\ufeff{line}" for line in SAMPLES["watch.jsonl"].splitlines(keepends=True))
    assert changes(read(save(joined))) == changes(read(save(SAMPLES["watch.jsonl"])))


@pytest.mark.parametrize("dump", DUMPS)
def test_lists_between_the_warnings_of_kubectl(save, dump):
    assert counts(save(WARNINGS + dump(FIRST) + WARNINGS + dump(SECOND) + WARNINGS)) == (4, 0)


def test_a_yaml_list_that_is_cut_at_any_line_says_so(save):
    text = yaml.safe_dump(listing(*PODS))
    for end in range(text.index("api-1"), text.index("kind: List")):
        if text[end] == "\n":
            facts = read(save(text[: end + 1]))
            assert all(each.object.status.phase == "Running" for each in only(Seen, facts))
            assert ["cut off" in each.reason for each in only(Skipped, facts)] == [True]
