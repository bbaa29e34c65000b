import pytest

from models.refs import ref_named
from tests.support.bodies import deployment, thing
from tests.support.custom import condition, custom, definition
from tests.support.story import Story, merged, seconds

OVEN = "Oven.bakery.example/shop/main"


def edges(story, name):
    found = story.engine(100).state.graph.into(ref_named(name))
    return [(str(each.first), each.relation, seconds(each.since), seconds(each.until)) for each in found]


def test_an_unknown_spec_names_objects_by_convention_even_before_their_kinds_are_known():
    spec = {"tls": {"secretName": "key"}, "supplierRef": {"name": "gas"}, "dependsOn": [{"name": "first"}]}
    story = Story(
        custom(OVEN, spec=spec | {"spareRef": {"name": "x", "kind": "Secret", "optional": True}}),
        definition("Oven.bakery.example", "ovens"),
        definition("Supplier.bakery.example", "suppliers"),
    )
    assert sorted(each[:2] for each in edges(story, OVEN)) == [
        ("CustomResourceDefinition/ovens.bakery.example", "defines"),
        ("Oven.bakery.example/shop/first", "dependsOn"),
        ("Secret/shop/key", "refers to"),
        ("Supplier.bakery.example/shop/gas", "refers to"),
    ]


def test_an_edge_can_end_and_begin_again_but_its_periods_are_bounded():
    story = Story(custom(OVEN))
    for at in range(0, 80, 10):
        story.at(at).apply(custom(OVEN, spec={"secretName": "key"})).at(at + 5).apply(custom(OVEN))
    assert [each[2:] for each in edges(story, OVEN)] == [(40, 45), (50, 55), (60, 65), (70, 75)]


def test_the_graph_has_bindings_selectors_and_controllers():
    grant = {"apiGroups": ["bakery.example"], "resources": ["ovens/status"], "verbs": ["update"]}
    subjects = [{"kind": "ServiceAccount", "namespace": "shop", "name": "baker"}]
    labels = {"spec": {"template": {"metadata": {"labels": {"job": "bake"}}}}}
    story = Story(
        custom(OVEN, condition("Ready", "True")),
        thing("ClusterRole/bake") | {"rules": [grant]},
        thing("ClusterRoleBinding/bake") | {"roleRef": {"kind": "ClusterRole", "name": "bake"}, "subjects": subjects},
        merged(deployment("shop/baker", account="baker"), labels),
        thing("Service/shop/door") | {"spec": {"selector": {"job": "bake"}}},
    )
    assert {(each.first, each.why, each.then) for each in story.engine(0).graph().edges} >= {
        ("ClusterRole/bake", "binds", "ClusterRoleBinding/bake"),
        ("ClusterRoleBinding/bake", "grants", "ServiceAccount/shop/baker"),
        ("Deployment/shop/baker", "manages", OVEN),
        ("Deployment/shop/baker", "selects", "Service/shop/door"),
    }


@pytest.mark.parametrize(
    ("stated", "store"),
    [
        ({}, "SecretStore.external-secrets.io/shop/vault"),
        ({"kind": "SecretStore"}, "SecretStore.external-secrets.io/shop/vault"),
        ({"kind": "ClusterSecretStore"}, "ClusterSecretStore.external-secrets.io/vault"),
    ],
)
def test_an_external_secret_needs_its_store_even_if_the_cluster_has_none(stated, store):
    name = "ExternalSecret.external-secrets.io/shop/db"
    failed = condition("Ready", "False", "SecretSyncedError", "could not get secret data from provider")
    story = Story().at(0).apply(custom(name, failed, spec={"secretStoreRef": {"name": "vault"} | stated}))
    assert [each[0] for each in edges(story, name)] == [store]
    assert [each.cause for each in story.findings(100, "late-prerequisite")] == [store]
