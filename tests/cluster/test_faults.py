"""Whatever happens to the connection, the picture ends up right, and says where it was blind."""

import json
import secrets
import time
from collections import Counter
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest
from msgspec.structs import replace

from models.facts import ChangeType, GapOpened, Listed, Unwatched
from models.kinds import KINDS
from models.refs import Ref
from streamer.engine import Engine
from streamer.sources.cluster.connection import Connection, Limits
from streamer.sources.decode import fact_of
from streamer.sources.observation import Observation
from tests.cluster.harness import crds
from tests.cluster.harness.control_plane import ControlPlane
from tests.cluster.harness.objects import named
from tests.cluster.harness.olm import Package
from tests.cluster.harness.plugin import Plugin
from tests.cluster.harness.proxy import FaultyProxy
from tests.cluster.harness.tail import Tail

# A loaded machine must not look like a fault of its own.
LIMITS = Limits(longest_pause=1, late=20)
COMPARED = ("ServiceAccount", "ConfigMap", "Deployment", "ClusterServiceVersion")


@contextmanager
def plane_with_olm(*flags):
    with ControlPlane(*flags) as plane:
        crds.install(plane.admin, *(crds.definition_of(KINDS[k]) for k in ("Subscription", "ClusterServiceVersion")))
        yield plane


@pytest.fixture(scope="module")
def plane():
    """This module's own, as its tests restart it and change its kinds."""
    with plane_with_olm() as plane:
        yield plane


@pytest.fixture(scope="module")
def uncached_plane():
    """With no cache in between, what etcd has compacted is gone at once."""
    with plane_with_olm("--watch-cache=false") as plane:
        yield plane


@pytest.fixture
def proxy(plane):
    with FaultyProxy(plane) as proxy:
        yield proxy


@pytest.fixture
def shop(plane):
    return Shop(plane.admin)


class Shop:
    """A namespace in which something is changed, deleted and created, and an operator has a near miss."""

    def __init__(self, admin):
        self.admin = admin
        self.package = Package(admin, "till", f"shop-{secrets.token_hex(4)}")
        self.namespace = self.package.namespace
        self.package.install("1.0.0")
        self.package.offer("1.1.0")
        for name in ("changed", "deleted"):
            self.create(name)

    def create(self, name, **metadata):
        self.admin.create(named("ServiceAccount", name, self.namespace, metadata=metadata))

    def change(self):
        self.package.roll()
        self.admin.patch("ServiceAccount", "changed", {"metadata": {"labels": {"torn": "here"}}}, self.namespace)
        self.admin.delete("ServiceAccount", "deleted", self.namespace)
        self.create("created")
        time.sleep(0.3)
        self.package.hand_over_account()

    def tail(self, kubeconfig, **limits):
        return Tail(Connection(kubeconfig=kubeconfig, namespaces=(self.namespace,)), replace(LIMITS, **limits))

    def caught_up(self, tail, kinds=COMPARED):
        """Wait until the engine's state equals a fresh list's and no gap is open, and give its report."""
        listed = {
            Ref(kind, self.namespace, each["metadata"]["name"]): each["metadata"]["resourceVersion"]
            for kind in kinds
            for each in self.admin.list(kind, self.namespace)
        }

        def agreeing():
            engine = engine_after(tail.records)
            entries = [entry for kind in kinds for entry in engine.store.of_kind(kind)]
            held = {entry.ref: entry.object.metadata.resource_version for entry in entries}
            return held == listed and not engine.store.coverage.open_gaps and engine

        report = tail.wait(agreeing, "the state to equal a fresh list").report()
        changes = Counter((fact.ref, fact.object.metadata.resource_version) for fact in watched(tail))
        assert max(changes.values(), default=1) == 1
        return report

    def assert_recovered(self, tail, reason=""):
        """After a fault that hid all of `change`."""
        report = self.caught_up(tail)
        assert any(not gap.kinds or "ServiceAccount" in gap.kinds for gap in report.coverage.gaps)
        assert any(reason in each.reason for each in tail.records if isinstance(each, GapOpened))
        assert report.findings == ()
        assert report.coverage.unwatched == {}


def engine_after(records):
    engine = Engine()
    for record in list(records):
        engine.feed(fact_of(record))
    engine.finish()
    return engine


def watched(tail):
    return [
        fact_of(each) for each in tail.records if isinstance(each, Observation) and each.how is not ChangeType.LISTED
    ]


def lists_of(tail, kind):
    return sum(isinstance(each, Listed) and each.kind == kind for each in tail.records)


def tries(proxy, plural, since):
    return [each.at for each in proxy.requests if each.path.endswith(f"/{plural}") and each.at > since]


def test_without_a_fault_the_race_is_seen_and_there_is_no_gap(shop, proxy):
    with shop.tail(proxy.kubeconfig) as tail:
        shop.change()
        report = shop.caught_up(tail)
    assert [each.rule for each in report.findings] == ["stale-prerequisite"]
    assert report.coverage.gaps == ()
    assert {each.method for each in proxy.requests} == {"GET"}


def test_renewing_watches_opens_no_gap_and_lists_nothing_again(shop, proxy):
    with shop.tail(proxy.kubeconfig, term=2) as tail:
        synced = time.monotonic()
        tail.wait(lambda: len(tries(proxy, "serviceaccounts", synced)) >= 3, "renewals")
        shop.change()
        assert shop.caught_up(tail).coverage.gaps == ()
    assert lists_of(tail, "ServiceAccount") == 1


def test_api_server_restart(plane, shop, proxy):
    with shop.tail(proxy.kubeconfig) as tail:
        plane.stop_api_server()
        tail.wait(lambda: not tail.health.connected, "the outage to show")
        proxy.refuse(503)  # until the changes are made
        plane.start_api_server()
        shop.change()
        proxy.mend()
        shop.assert_recovered(tail)
        assert tail.health.reconnects > 0


def test_api_server_restart_with_nothing_in_between(plane, shop):
    with shop.tail(plane.kubeconfig) as tail:
        plane.restart_api_server()
        shop.change()
        assert shop.caught_up(tail).coverage.gaps


def test_compaction_forces_a_relist_that_finds_the_deletion(uncached_plane):
    shop = Shop(uncached_plane.admin)
    with FaultyProxy(uncached_plane) as proxy, shop.tail(proxy.kubeconfig) as tail:
        proxy.refuse(503)
        shop.change()
        uncached_plane.compact()
        proxy.mend()
        shop.assert_recovered(tail)
    assert lists_of(tail, "ServiceAccount") == 2
    assert not any(fact.how is ChangeType.DELETED for fact in watched(tail))


def test_a_paged_list_whose_token_expires(uncached_plane):
    shop = Shop(uncached_plane.admin)
    expired = []

    def expire_the_token(request):
        if "continue" in request.query and request.path.endswith("/serviceaccounts") and not expired:
            expired.append(request)
            shop.admin.delete("ServiceAccount", "changed", shop.namespace)  # it was on the first page
            uncached_plane.compact()

    with FaultyProxy(uncached_plane) as proxy:
        proxy.answer = expire_the_token
        with shop.tail(proxy.kubeconfig, page=2) as tail:
            shop.caught_up(tail)
    assert expired
    assert any(each.query.get("limit") == "0" for each in proxy.requests)


def test_a_connection_that_goes_silent(shop, proxy):
    with shop.tail(proxy.kubeconfig, term=2, answer=3) as tail:
        proxy.silence()
        silenced = datetime.now(UTC)
        shop.change()
        shop.assert_recovered(tail, "silent")
    gap = next(each for each in tail.records if isinstance(each, GapOpened) and each.kind == "ServiceAccount")
    assert gap.since <= silenced


def test_a_cut_in_mid_line(shop, proxy):
    with shop.tail(proxy.kubeconfig) as tail:
        proxy.tear_at = b'"torn"'
        shop.change()
        report = shop.caught_up(tail)
    assert proxy.tear_at is None
    assert [gap.kinds for gap in report.coverage.gaps] == [("ServiceAccount",)]
    assert report.coverage.skipped == ()
    assert report.findings == ()
    assert lists_of(tail, "ServiceAccount") == 1


def test_retry_after_is_obeyed(shop, proxy):
    with shop.tail(proxy.kubeconfig) as tail:
        proxy.refuse(429, {"Retry-After": "3"})
        refused = time.monotonic()
        shop.change()
        first = tail.wait(lambda: tries(proxy, "serviceaccounts", refused), "a refused request")[0]
        proxy.mend()
        shop.assert_recovered(tail)
    assert tries(proxy, "serviceaccounts", first)[0] - first >= 3


@pytest.mark.parametrize("status", [403, 404, 500, 503])
def test_a_passing_refusal(shop, proxy, status):
    with shop.tail(proxy.kubeconfig) as tail:
        proxy.refuse(status)
        refused = time.monotonic()
        shop.change()
        tail.wait(lambda: len(tries(proxy, "serviceaccounts", refused)) >= 2, "refused requests")
        proxy.mend()
        shop.assert_recovered(tail)
    assert not any(isinstance(each, Unwatched) for each in tail.records)


def test_retries_back_off_with_jitter(shop, proxy):
    with shop.tail(proxy.kubeconfig, longest_pause=10) as tail:
        proxy.refuse(503)
        refused = time.monotonic()
        plurals = ("pods", "secrets", "services", "nodes", "roles", "jobs", "events", "deployments")
        tail.wait(lambda: all(len(tries(proxy, each, refused)) >= 4 for each in plurals), "four tries")
    pauses = [[b - a for a, b in pairwise(tries(proxy, each, refused)[:4])] for each in plurals]
    assert all(pause >= least for each in pauses for pause, least in zip(each, (0.25, 0.5, 1), strict=True))
    last = [each[-1] for each in pauses]
    assert max(last) - min(last) > 0.1


def revocable_token(shop, name):
    shop.create(name)
    subject = {"kind": "ServiceAccount", "name": name, "namespace": shop.namespace}
    role = {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "cluster-admin"}
    shop.admin.create(named("ClusterRoleBinding", f"{shop.namespace}-{name}", subjects=[subject], roleRef=role))
    return shop.admin.token(name, shop.namespace)


@pytest.mark.parametrize("way", ["token", "tokenFile", "exec"])
def test_a_credential_that_stops_working_is_renewed(plane, shop, proxy, tmp_path, way):
    plugin, kubeconfig = Plugin(tmp_path), tmp_path / "kubeconfig"

    def log_in(token):
        plugin.issue(token=token)
        (tmp_path / "token").write_text(token)
        user = {"token": {"token": token}, "tokenFile": {"tokenFile": "token"}, "exec": plugin.user()}[way]
        plane.write_kubeconfig(user, server=proxy.url).replace(kubeconfig)

    first = revocable_token(shop, "reader")
    log_in(first)
    with shop.tail(kubeconfig) as tail:
        # The server remembers a token for ten seconds after its account is gone, so the proxy answers for it.
        proxy.answer = lambda request: 401 if first in request.headers["Authorization"] else None
        proxy.cut()
        refused = time.monotonic()
        shop.change()
        tail.wait(lambda: tries(proxy, "serviceaccounts", refused), "a refused request")
        log_in(plane.token)
        shop.assert_recovered(tail)


def test_an_exec_credential_is_renewed_when_it_expires(plane, shop, proxy, tmp_path):
    plugin = Plugin(tmp_path)
    expiry = datetime.now(UTC) + timedelta(seconds=3)
    plugin.issue(token=revocable_token(shop, "reader"), expirationTimestamp=expiry.isoformat())
    with shop.tail(plane.write_kubeconfig(plugin.user(), server=proxy.url), term=2) as tail:
        plugin.issue(token=plane.token)
        tail.wait(lambda: plane.token in proxy.requests[-1].headers["Authorization"], "the new token")
        shop.change()
        assert shop.caught_up(tail).coverage.gaps == ()
    assert len(plugin.requests) < 10  # and not once for each watch


def test_a_definition_that_appears_changes_and_goes(plane, shop):
    admin, known = plane.admin, KINDS["InstallPlan"]
    definition = crds.definition_of(known)

    def plans():
        return sorted(entry.ref.name for entry in engine_after(tail.records).store.of_kind("InstallPlan"))

    with shop.tail(plane.kubeconfig, grace=2) as tail:
        assert lists_of(tail, "InstallPlan") == 0
        crds.install(admin, definition)
        admin.create(named("InstallPlan", "first", shop.namespace))
        tail.wait(lambda: plans() == ["first"], "the new kind")

        old = definition["spec"]["versions"][0]
        definition["spec"]["versions"] = [old | {"name": "v2"}, old | {"served": False, "storage": False}]
        crds.install(admin, definition)
        second = named("InstallPlan", "second", apiVersion=f"{known.group}/v2")
        admin.request("POST", f"/apis/{known.group}/v2/namespaces/{shop.namespace}/{known.plural}", second)
        tail.wait(lambda: plans() == ["first", "second"], "the kind's new version")

        admin.delete("CustomResourceDefinition", definition["metadata"]["name"])
        tail.wait(lambda: plans() == [], "the kind to go")
        report = shop.caught_up(tail)
    assert any("InstallPlan" in gap.kinds for gap in report.coverage.gaps)


def test_deleting_a_definition_opens_no_gap_and_its_return_is_followed(plane, shop):
    admin, definition = plane.admin, crds.definition_of(KINDS["MachineConfigPool"])
    crds.install(admin, definition)
    admin.create(named("MachineConfigPool", "worker"))

    with shop.tail(plane.kubeconfig) as tail:
        admin.delete("CustomResourceDefinition", definition["metadata"]["name"])
        tail.wait(lambda: lists_of(tail, "MachineConfigPool") == 2, "the kind to go")
        assert not [each for each in tail.records if isinstance(each, GapOpened) and each.kind]

        crds.install(admin, definition)
        admin.create(named("MachineConfigPool", "infra"))
        pools = tail.wait(lambda: list(engine_after(tail.records).store.of_kind("MachineConfigPool")), "its return")
    assert [each.ref.name for each in pools] == ["infra"]


def test_an_object_of_several_mebibytes(plane, shop):
    # etcd holds a built-in kind as protobuf, and JSON spells each of these characters in six bytes.
    variable = {"name": "LARGE", "value": "<" * 1_000_000}
    large = {"spec": {"template": {"spec": {"containers": [{"name": "a", "image": "a", "env": [variable]}]}}}}
    with shop.tail(plane.kubeconfig) as tail:
        shop.admin.patch("Deployment", shop.package.workload, large, shop.namespace)
        assert shop.caught_up(tail).coverage.gaps == ()
    with shop.tail(plane.kubeconfig) as listing:
        shop.caught_up(listing)
    for records in (tail.records, listing.records):
        assert max(len(each.body) for each in records if isinstance(each, Observation)) > 5 * 2**20


def test_a_consumer_slower_than_the_stream(plane, shop):
    with shop.tail(plane.kubeconfig, queue_bytes=200_000) as tail:
        tail.reading.clear()
        time.sleep(0.5)
        for number in range(60):
            shop.create(f"filler-{number}", annotations={"padding": "x" * 20_000})
        shop.change()
        assert tail.cluster._feed._bytes < 600_000
        tail.reading.set()
        shop.assert_recovered(tail, "fell behind")
    assert sum(fact.ref.name.startswith("filler") for fact in watched(tail)) == 60


def test_a_forbidden_kind_turns_off_only_the_rules_that_need_it(plane, shop):
    def idle_rules(kubeconfig):
        with shop.tail(kubeconfig) as tail:
            coverage = shop.caught_up(tail, ("Deployment",)).coverage
        return coverage.unwatched, {each.rule: each.reason for each in coverage.rules_not_run}

    allowed = [kind.plural for kind in KINDS.values() if kind.name != "ServiceAccount"]
    rule = {"apiGroups": ["*"], "resources": allowed, "verbs": ["get", "list", "watch"]}
    role = {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": shop.namespace}
    subject = {"kind": "ServiceAccount", "name": "default", "namespace": shop.namespace}
    shop.admin.create(named("ClusterRole", shop.namespace, rules=[rule]))
    shop.admin.create(named("ClusterRoleBinding", shop.namespace, subjects=[subject], roleRef=role))

    _, idle_anyway = idle_rules(plane.kubeconfig)
    unwatched, idle = idle_rules(plane.kubeconfig_of("default", shop.namespace))
    assert list(unwatched) == ["ServiceAccount"]
    turned_off = {name: why for name, why in idle.items() if name not in idle_anyway}
    assert "stale-prerequisite" in turned_off
    assert all("ServiceAccount" in why and "forbidden" in why for why in turned_off.values())


def test_only_the_metadata_of_a_secret_is_fetched(plane, shop):
    shop.admin.create(named("Secret", "listed", shop.namespace, stringData={"password": "canary"}))
    with shop.tail(plane.kubeconfig) as tail:
        shop.admin.create(named("Secret", "watched", shop.namespace, stringData={"password": "canary"}))
        shop.caught_up(tail, ("Secret",))
    bodies = [json.loads(each.body) for each in tail.records if isinstance(each, Observation)]
    assert [sorted(each) for each in bodies if each["kind"] == "Secret"] == [["apiVersion", "kind", "metadata"]] * 2
