"""Records, and ways to write them."""

import asyncio
import json
import math
from datetime import UTC, datetime, timedelta

from models import facts
from models.facts import ChangeType, SourceType
from models.objects.meta import Condition
from models.refs import Ref
from streamer.recording.lines import redacted
from streamer.recording.writer import open_recorder
from streamer.sources.observation import Observation

START = datetime(2031, 3, 4, 10, 0, tzinfo=UTC)


def at(seconds):
    return START + timedelta(seconds=seconds)


def seen(seconds, how, name, kind="ServiceAccount", namespace="shop", **labels):
    metadata = {"name": name, "namespace": namespace, "uid": f"uid-{name}", "labels": labels}
    body = json.dumps({"apiVersion": "v1", "kind": kind, "metadata": metadata}).encode()
    return redacted(Observation(at(seconds), how, body))


def opened(seconds=0):
    return facts.Opened(at(seconds), "https://api.example:6443", "cluster", SourceType.STREAM, announces_kinds=True)


def one_of_each():
    ref = Ref("ClusterOperator", "", "dns")
    return [
        opened(),
        seen(1, ChangeType.LISTED, "api"),
        facts.Listed(at(2), "ServiceAccount", "shop", began=at(0)),
        facts.Unwatched(at(3), "Secret", "forbidden"),
        Observation(at(4.000001), ChangeType.CREATED, seen(4, ChangeType.CREATED, "web").body, precision=math.inf),
        seen(5, ChangeType.CHANGED, "web", colour="grün"),
        seen(6, ChangeType.DELETED, "web"),
        facts.GapOpened(at(8), "", at(7), "connection lost"),
        facts.GapClosed(at(9), ""),
        facts.Written(at(10), ref, ChangeType.CREATED, "installer", math.inf),
        facts.Refused(at(11), ref, "create", 403, "no", "installer", Ref("ServiceAccount", "shop", "api")),
        facts.Applied(at(12), ref, done=True),
        facts.ConditionChanged(at(13), ref, Condition("Degraded", "True", "Down", "two\nlines", at(13))),
        facts.VersionReported(at(14), ref, "operator", "1", "2"),
        facts.LogFound(at(15), Ref("Pod", "shop", "api"), "app", "pods/api/current.log"),
        facts.Skipped(at(16), "line 3", "it is damaged"),
        facts.Notice(at(17), "The year is a guess."),
        facts.Counted(at(18), 40),
        facts.Tick(at(19)),
    ]


def added_since_version_1():
    pod = Ref("Pod", "shop", "api")
    return [
        facts.Alerted(at(20), "KubePodCrashLooping", "warning", "It restarts.", at(1), pod),
        facts.Disrupted(at(21), "kube-api-new-connections", at(22), "EOF"),
        facts.LogFound(at(23), pod, "app", "pods/api/previous.log", cause="panic: no config"),
    ]


async def flush_each(recorder, records):
    for each in records:
        recorder.add(each)
        await recorder.flush()


def record(path, records, cluster="cluster-a", namespaces=(), forget=None):
    """Write a batch for each record."""

    async def write():
        async with open_recorder(path, cluster, namespaces) as recorder:
            await flush_each(recorder, records)
            if forget:
                await recorder.forget(forget)

    asyncio.run(write())
    return path
