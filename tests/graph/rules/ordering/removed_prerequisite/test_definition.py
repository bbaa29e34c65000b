from tests.support.bodies import deployment, thing
from tests.support.field_bodies import binding, definition, grades
from tests.support.story import Story, assert_survives_disguise, merged, seconds

DEFINITION = "CustomResourceDefinition/certificates.cert-manager.io"
INSTANCE = "Certificate.cert-manager.io/shop/tls"
RELEASE = {"app.kubernetes.io/instance": "issuer"}
RIGHTS = (
    thing("ClusterRole/manager", rules=[{"apiGroups": ["cert-manager.io"], "resources": ["certificates/status"]}]),
    binding("signer", "pki/signer"),
)


def pruned(*given):
    controller = merged(deployment("pki/signer", account="signer"), {"metadata": {"labels": RELEASE}})
    story = Story(definition("Certificate", "cert-manager.io", labels=RELEASE), controller, *given)
    return story.at(0).delete(*{INSTANCE} & story.objects.keys()).at(1).delete(DEFINITION)


def test_an_upgrade_that_prunes_a_definition_takes_its_objects_along():
    [finding] = pruned(thing(INSTANCE)).findings(until=60)
    assert grades(finding) == ("removed-prerequisite", "error", "will-not-heal", "observed")
    assert (finding.objects, seconds(finding.since)) == ((DEFINITION, "Deployment/pki/signer", INSTANCE), 1)


def test_where_its_objects_are_not_watched_the_controllers_rights_tell():
    [finding] = pruned(*RIGHTS).findings(until=200)
    assert (finding.severity, finding.certainty) == ("warning", "inferred")


def test_a_controller_that_is_named_after_the_group_needs_no_label():
    story = pruned(thing(INSTANCE), deployment("pki/cert-manager")).at(2).delete("Deployment/pki/signer")
    assert [each.objects[1] for each in story.findings(until=60)] == ["Deployment/pki/cert-manager"]


def test_it_stops_without_either():
    assert pruned().findings(until=200) == []


def test_an_uninstall_is_no_fault():
    assert pruned(thing(INSTANCE), *RIGHTS).at(5).delete("Deployment/pki/signer").findings(until=200) == []


def test_nor_is_a_kind_that_the_new_version_retires():
    assert pruned(*RIGHTS).at(5).apply(thing("ClusterRole/manager", rules=[])).findings(until=200) == []


def test_it_survives_disguise():
    assert_survives_disguise(pruned(thing(INSTANCE), *RIGHTS), 200, {"signer": "notary", "shop": "depot"})


def test_a_role_for_the_whole_group_does_not_show_that_an_unused_kind_is_needed():
    for resource, found in (("*", 0), ("vats/status", 1)):
        role = thing("ClusterRole/manager", rules=[{"apiGroups": ["brew.example.com"], "resources": [resource]}])
        story = Story(definition("Vat", "brew.example.com"), role, binding("b", "brew/default"), deployment("brew/x"))
        story.given(thing("ServiceAccount/brew/default")).at(0).delete("CustomResourceDefinition/vats.brew.example.com")
        assert len(story.findings(until=600)) == found
