import json

import pytest
import yaml

from models.errors import InputError
from models.facts import Seen, Skipped
from tests.streamer.sources.evidence import SAMPLES, at, body, lines, listing, only, read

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
    "colour": lambda text: "".join(f"\x1b[1;34m{line}\x1b[0m\n" for line in text.splitlines()),
    "zsh": lambda text: "me@laptop ~ % oc get everything\n" + text + "^C\n",
    "ticket": lambda text: "{noformat}\n" + text + "{noformat}\n",
    "code fence": lambda text: "```\n" + text + "```\n",
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("name", SAMPLES)
def test_a_file_as_people_save_it_reads_the_same(save, name, way):
    clean = read(save(SAMPLES[name]), year=2024)
    assert len(clean) > 2
    assert read(save(WAYS[way](SAMPLES[name])), year=2024) == clean


@pytest.mark.parametrize("name", ["dump.yaml", "dump.json", "kubectl.json", "e2e-events.json"])
def test_no_break_spaces_as_a_web_page_has_them(save, name):
    clean = read(save(SAMPLES[name]))
    assert read(save(SAMPLES[name].replace(" ", "\xa0"))) == clean


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("name", ["watch.jsonl", "resourcewatch.json", "kubectl-events.json", "audit.log"])
def test_lines_wrapped_in_an_array(save, name, indent):
    clean = read(save(SAMPLES[name]))
    assert read(save(json.dumps(list(map(json.loads, SAMPLES[name].splitlines())), indent=indent))) == clean


@pytest.mark.parametrize("dump", [yaml.safe_dump, lambda each: json.dumps(each, indent=4) + "\n"])
def test_a_transcript_of_several_commands(save, dump):
    facts = read(save("".join(f"$ oc get {name}\n" + dump(listing(body(name))) for name in ("Pod/a/b", "Job/a/b"))))
    assert ([each.ref.kind for each in only(Seen, facts)], only(Skipped, facts)) == (["Pod", "Job"], [])


@pytest.mark.parametrize(
    "prefix", ["master-0 ", "[pod/a/b] 2024-05-14T10:00:00Z ", "2024-05-14T10:00:00Z\tk8s-audit\t"]
)
@pytest.mark.parametrize("name", ["audit.log", "events.log"])
def test_what_log_tools_put_before_each_line(save, name, prefix):
    clean = read(save(SAMPLES[name]))
    assert read(save("".join(prefix + line for line in SAMPLES[name].splitlines(keepends=True)))) == clean


def test_a_first_line_that_lost_its_beginning_is_no_title(save):
    [skip] = only(Skipped, read(save(SAMPLES["watch.jsonl"][30:])))
    assert skip.where.endswith("line 1")


def test_damaged_yaml_is_named_by_its_line_in_the_file(save):
    text = "Two pods\n" + yaml.safe_dump(listing(body("Pod/a/b"), body("Pod/a/c"))).replace("    name: c", "\tname: c")
    [skip] = only(Skipped, read(save(text)))
    assert skip.reason == f"it is not valid YAML (line {text.splitlines().index(chr(9) + 'name: c') + 1})"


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


def test_a_local_time_of_arrival_becomes_utc(save):
    line = {"observedAt": "2024-05-14T15:30:05+05:30", "type": "ADDED", "object": body("Secret/a/b")}
    assert {each.at.isoformat() for each in read(save(lines(line)))} == {"2024-05-14T10:00:05+00:00"}


@pytest.mark.parametrize("spelled", ["01/02/2024 10:00:05", "10:00:05", "14 May 2024 10:00:05 CST"])
def test_an_ambiguous_time_is_named(save, spelled):
    with pytest.raises(InputError, match="line 1: its observedAt is missing or ambiguous"):
        read(save(lines({"observedAt": spelled, "type": "ADDED", "object": body("Secret/a/b")})))


def test_an_ambiguous_time_in_an_object_is_not_dropped_in_silence(save):
    with pytest.raises(InputError, match="its creationTimestamp is missing or ambiguous"):
        read(save(body("Secret/a/b", metadata={"creationTimestamp": "01/02/2024 10:00:05"})))
