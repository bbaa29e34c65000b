import pytest

from models.errors import InputError
from models.facts import Seen
from tests.streamer.sources.evidence import SAMPLES, at, body, lines, only, read

WAYS = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "blank lines": lambda text: "\n\n" + text.replace("\n", "\n\n"),
    "no last line feed": str.rstrip,
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "indented": lambda text: "".join("    " + line for line in text.splitlines(keepends=True)),
    "prompt": lambda text: "[me@bastion ~]$ oc get everything\n" + text,
    "prompt below": lambda text: text + "[me@bastion ~]$ \n",
    "warning": lambda text: "Warning: v1 Endpoints is deprecated\n" + text,
    "title": lambda text: "Evidence for the outage\n\n" + text,
    "code fence": lambda text: "```\n" + text + "```\n",
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("name", SAMPLES)
def test_a_file_as_people_save_it_reads_the_same(save, name, way):
    clean = read(save(SAMPLES[name]), year=2024)
    assert len(clean) > 2
    assert read(save(WAYS[way](SAMPLES[name])), year=2024) == clean


@pytest.mark.parametrize(
    "spelled",
    [
        "2024-05-14 10:00:05",
        "2024-05-14t12:00:05+02:00",
        "2024-05-14 10:00:05 +0000 UTC",
        "14 May 2024 10:00:05 GMT",
        "5/14/2024 10:00:05 AM",
        1715680805,
        1715680805000,
    ],
)
def test_other_spellings_of_a_time(save, spelled):
    changed = body("Secret/a/b", metadata={"creationTimestamp": spelled})
    [seen] = only(Seen, read(save(lines({"observedAt": spelled, "type": "modified", "object": changed}))))
    assert seen.at == seen.object.metadata.creation_timestamp == at(5)


@pytest.mark.parametrize("spelled", ["01/02/2024 10:00:05", "10:00:05", "14 May 2024 10:00:05 CST"])
def test_an_ambiguous_time_is_named(save, spelled):
    with pytest.raises(InputError, match="line 1: its observedAt is missing or ambiguous"):
        read(save(lines({"observedAt": spelled, "type": "ADDED", "object": body("Secret/a/b")})))


def test_an_ambiguous_time_in_an_object_is_not_dropped_in_silence(save):
    with pytest.raises(InputError, match="its creationTimestamp is missing or ambiguous"):
        read(save(body("Secret/a/b", metadata={"creationTimestamp": "01/02/2024 10:00:05"})))
