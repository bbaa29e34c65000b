import gzip
import io
import json
import zipfile
from functools import partial

import pytest
import yaml

from models.facts import Applied, Listed, LogFound, Notice, Opened, Seen, Skipped
from tests.streamer.sources.evidence import (
    SAMPLES,
    as_bytes,
    at,
    body,
    cluster_version,
    indented,
    lines,
    listing,
    only,
    operator,
    read,
    stamp,
    tar,
)

POD, OTHER_POD = body("Pod/shop/api-1"), body("Pod/shop/api-2")
KINDLESS = {"metadata": POD["metadata"]}
LOG = "namespaces/shop/pods/api-1/app/app/logs/current.log"
MUST_GATHER = {
    "timestamp": "2024-05-14 12:00:00.5 +0200 CEST m=+1.6\n2024-05-14 12:02:00 +0200 CEST m=+121.6\n",
    "namespaces/shop/core/pods.yaml": yaml.safe_dump(listing(POD, OTHER_POD, kind="PodList")),
    "namespaces/shop/core/secrets.yaml": "apiVersion: v1\nitems: null\nkind: SecretList\n",
    "namespaces/shop/pods/api-1/api-1.yaml": "---\n" + yaml.safe_dump(POD),
    LOG: "".join(f"line {number}\n" for number in range(100_000)),
}


def refs(facts):
    return [str(each.ref) for each in only(Seen, facts)]


def complete(facts):
    return [(each.kind, each.namespace) for each in only(Listed, facts)]


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


@pytest.mark.parametrize("pack", [dict, tar, zipped, lambda files: gzip.compress(tar(files))])
def test_a_must_gather(save, pack):
    facts = read(save(pack({f"gather/quay-io-sha256-0a/{path}": data for path, data in MUST_GATHER.items()})))
    assert (facts[0].format, facts[0].at) == ("must-gather", at(120))
    assert refs(facts) == ["Pod/shop/api-1", "Pod/shop/api-2"]
    assert complete(facts) == [("Pod", "shop"), ("Secret", "shop")]
    [log] = only(LogFound, facts)
    assert (str(log.ref), log.container, log.tail) == ("Pod/shop/api-1", "app", ())


def test_logs_are_quoted_only_on_request(save):
    [log] = only(LogFound, read(save(MUST_GATHER), logs=True))
    assert (len(log.tail), log.tail[-1]) == (20, "line 99999")


def test_the_later_copy_of_an_object_wins(save):
    later = "---\n" + yaml.safe_dump(body("Pod/shop/api-1", revision=7))
    facts = read(save(MUST_GATHER | {"namespaces/shop/pods/api-1/api-1.yaml": later}))
    assert only(Seen, facts)[0].object.metadata.resource_version == "7"


def test_audit_and_cvo_logs_in_a_must_gather_are_found(save):
    cvo = f"namespaces/openshift-cluster-version/pods/cvo-1/{'cluster-version-operator/' * 2}logs/current.log"
    logs = {
        cvo: SAMPLES["cvo.log"],
        "audit_logs/kube-apiserver/a-audit.log.gz": gzip.compress(SAMPLES["audit.log"].encode()),
    }
    facts = read(save(tar(MUST_GATHER | logs)))
    assert {each.format for each in only(Opened, facts)} == {"must-gather", "CVO log", "audit log"}
    assert only(Applied, facts)[0].at.year == 2024
    assert not only(Notice, facts)


@pytest.mark.parametrize("dump", [yaml.safe_dump, indented, json.dumps])
def test_a_cut_off_list_gives_its_first_items_and_proves_no_absence(save, dump):
    text = dump(listing(POD, OTHER_POD, kind="PodList"))
    facts = read(save({"namespaces/shop/core/pods.yaml": text[: text.rindex("creationTimestamp") + 24]}))
    assert (refs(facts), complete(facts), len(only(Skipped, facts))) == (["Pod/shop/api-1"], [], 1)


def test_one_page_of_a_list_proves_no_absence(save):
    page = listing(POD, kind="PodList") | {"metadata": {"continue": "abc"}}
    assert complete(read(save({"namespaces/shop/core/pods.yaml": yaml.safe_dump(page)}))) == []


@pytest.mark.parametrize(
    "dump", [partial(yaml.dump, Dumper=yaml.CSafeDumper), indented, json.dumps, lambda whole: json.dumps(whole)[:-40]]
)
def test_a_long_list(save, dump):
    items = [body(f"ConfigMap/a/c{number}", data={"k": "é" * 20_000}) for number in range(40)]
    assert len(refs(read(save(dump(listing(*items, body("Secret/a/b"))))))) in (40, 41)


def test_a_cut_off_archive_gives_the_files_before_the_cut(save):
    facts = read(save(tar(MUST_GATHER)[:20_000]))
    assert (len(refs(facts)), only(Skipped, facts)[-1].reason) == (2, "the archive is cut off or damaged")


def test_dumps_given_together_are_one_moment(save):
    facts = read(save(yaml.safe_dump(POD), "a"), save(operator("dns", False, 5), "b"))
    assert [each.at for each in only(Opened, facts)] == [at(5)]
    assert (len(refs(facts)), only(Notice, facts)) == (2, [])


@pytest.mark.parametrize("dump", [yaml.safe_dump, indented, lines])
def test_dumps_appended_to_one_file(save, dump):
    assert len(refs(read(save(dump(listing(POD)) + dump(listing(OTHER_POD)))))) == 2


def test_the_bare_signs_that_go_writes(save):
    assert refs(read(save(yaml.safe_dump(POD) + "x:\n- =\n- <<\ny: =\n"))) == ["Pod/shop/api-1"]


def test_an_insights_archive(save):
    files = {
        "config/version.json": {"metadata": cluster_version("a")["metadata"]},
        "config/clusteroperator/dns.json": operator("dns", False, 0),
        "config/clusteroperator/operator.openshift.io/dns/default.json": {"metadata": {"name": "default"}},
        "config/pod/shop/api-1.json": KINDLESS,
        "events/shop.json": {"items": [{"namespace": "shop", "lastTimestamp": stamp(30), "reason": "Pulled"}]},
    }
    facts = read(save(tar(files)))
    assert (facts[0].format, facts[0].at) == ("Insights archive", at(30))
    assert (refs(facts), complete(facts)) == (["ClusterVersion/version", "ClusterOperator/dns", "Pod/shop/api-1"], [])


@pytest.mark.parametrize(
    ("format", "files", "namespace"),
    [
        (
            "support bundle",
            {"b/cluster-resources/pods/shop.json": [KINDLESS], "b/cluster-resources/pods/logs/shop/api-1/app.log": ""},
            "shop",
        ),
        (
            "cluster-info dump",
            {
                "d/shop/pods.json": listing(KINDLESS, kind="PodList"),
                "d/shop/replication-controllers.json": "",
                "d/shop/api-1/logs.txt": "",
            },
            "shop",
        ),
        (
            "gather-extra",
            {
                "pods.json.gz": gzip.compress(as_bytes(listing(POD))),
                "oc_cmds/pods": "NAME  READY",
                "pods/shop_api-1_app_previous.log": "",
            },
            "",
        ),
    ],
)
def test_other_collectors(save, format, files, namespace):
    facts = read(save(tar(files)))
    assert (facts[0].format, refs(facts), complete(facts)) == (format, ["Pod/shop/api-1"], [("Pod", namespace)])
    assert [str(each.ref) for each in only(LogFound, facts)] == ["Pod/shop/api-1"]


def test_a_file_name_alone_proves_no_absence(save):
    assert complete(read(save({"shop/pods.json": listing(POD)}))) == []


def test_cluster_info_dump_as_one_file(save):
    of = "logs for container app of pod shop/api-1 ====\n"
    facts = read(
        save(
            indented(listing(KINDLESS, kind="PodList"))
            + f"==== START {of}{SAMPLES['audit.log']}==== END {of}"
            + indented(listing(OTHER_POD))
        )
    )
    assert (refs(facts), only(Skipped, facts)) == (["Pod/shop/api-1", "Pod/shop/api-2"], [])


@pytest.mark.parametrize("outer", [dict, tar, zipped])
@pytest.mark.parametrize("inner", [zipped, lambda files: gzip.compress(tar(files))])
def test_an_archive_in_an_archive(save, outer, inner):
    chart = inner({"pod.yaml": "kind: Pod\nmetadata:\n  name: a\n"})
    facts = read(save(outer({"case/attachment": inner(MUST_GATHER), "chart": chart, "notes.txt": "it broke"})))
    assert (facts[0].format, facts[0].at, facts[0].name[-15:]) == ("must-gather", at(120), "case/attachment")
    assert (refs(facts), only(Skipped | Notice, facts)) == (["Pod/shop/api-1", "Pod/shop/api-2"], [])


def test_two_must_gathers_in_one_archive_are_two_moments(save):
    later = MUST_GATHER | {"timestamp": "2024-05-14 11:00:00 +0000 UTC"}
    facts = read(save(tar({"after.tar": tar(later), "before.tar": tar(MUST_GATHER)})))
    assert [each.at for each in only(Opened, facts)] == [at(120), at(3600)]


def test_what_a_collector_packed_for_itself_is_left_alone(save):
    facts = read(save(tar({"a.tar": tar({"old.json": body("Pod/shop/old")})} | MUST_GATHER)))
    assert refs(facts) == ["Pod/shop/api-1", "Pod/shop/api-2"]


def test_the_cause_of_death_comes_from_the_previous_run(save):
    logs = {LOG: "ERROR still waiting for the lock", LOG.replace("current", "previous"): "panic: no lock"}
    assert [each.cause for each in only(LogFound, read(save(MUST_GATHER | logs), logs=True))] == ["", "panic: no lock"]
    assert not any(each.cause for each in only(LogFound, read(save(MUST_GATHER | logs))))


@pytest.mark.parametrize("in_folder", [True, False])
def test_each_container_of_a_dumped_log_has_its_own_cause(save, in_folder):
    of = "logs for container {} of pod shop/api-1 ====\n".format
    logs = f"==== START {of('app')}panic: no lock==== END {of('app')}==== START {of('proxy')}up\n==== END {of('proxy')}"
    pods = indented(listing(POD))
    facts = read(save({"shop/pods.json": pods, "shop/api-1/logs.txt": logs} if in_folder else pods + logs), logs=True)
    assert [(each.container, each.cause) for each in only(LogFound, facts)] == [
        ("app", "panic: no lock"),
        ("proxy", ""),
    ]
