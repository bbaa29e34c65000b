import pytest

from tests.support.bodies import condition, thing
from tests.support.field_bodies import grades
from tests.support.story import Story, assert_survives_disguise, seconds

SECRET = "Secret/cranes/cloud"


def request(name, provider="AWSProviderSpec", **fields):
    spec = {"secretRef": {"namespace": "cranes", "name": "cloud"}, "providerSpec": {"kind": provider}}
    return thing(f"CredentialsRequest/mint/{name}", spec=spec, **fields)


def minted_for(name):
    return thing(SECRET, metadata={"annotations": {"cloudcredential.openshift.io/credentials-request": f"mint/{name}"}})


def certificate(name):
    return thing(f"Certificate.cert-manager.io/cranes/{name}", spec={"secretName": "cloud"})


def external(name, policy="Owner"):
    target = {"name": "cloud", "creationPolicy": policy}
    return thing(f"ExternalSecret.external-secrets.io/cranes/{name}", spec={"target": target})


def renamed_request():
    story = Story(request("hoist"), minted_for("hoist"))
    story.at(0).apply(request("hoist-aws"))
    for turn in range(4):
        story.at(1 + 20 * turn).apply(minted_for("hoist" if turn % 2 else "hoist-aws"))
    return story


def test_a_renamed_request_fights_the_old_one():
    [finding] = renamed_request().findings(until=100)
    assert grades(finding) == ("competing-writers", "error", "will-not-heal", "observed")
    assert finding.objects == (SECRET, "CredentialsRequest/mint/hoist", "CredentialsRequest/mint/hoist-aws")
    assert seconds(finding.since) == 0
    assert "hoist is the older" in finding.summary
    assert f"deleting one also deletes {SECRET}" in finding.remedy


def test_the_secret_need_not_be_readable_and_a_snapshot_will_do():
    for story in (renamed_request().without("Secret"), renamed_request().snapshot(at=100)):
        assert [each.severity for each in story.findings(until=100)] == ["warning"]


def test_it_stops_without_the_requests():
    assert renamed_request().without("CredentialsRequest").findings(until=100) == []


def test_removing_one_heals_it():
    [finding] = renamed_request().at(200).delete("CredentialsRequest/mint/hoist").findings(until=300)
    assert (finding.outcome, seconds(finding.until)) == ("healed", 200)


@pytest.mark.parametrize(
    ("pair", "found"),
    [
        ((certificate("a"), certificate("b")), 1),
        ((external("a"), external("b")), 1),
        ((certificate("a"), external("b")), 1),
        ((external("a"), external("b", "Merge")), 0),
        ((request("a"), request("b", "GCPProviderSpec")), 0),
        ((request("a"), request("b", status={"conditions": [condition("Ignored", True)]})), 0),
    ],
)
def test_which_owners_compete(pair, found):
    assert len(Story(*pair).findings(until=100)) == found


def test_the_overlap_of_a_rename_is_no_fault():
    story = Story(certificate("a")).at(0).apply(certificate("b"))
    assert story.at(5).delete("Certificate.cert-manager.io/cranes/a").findings(until=100) == []


def test_it_survives_disguise():
    assert_survives_disguise(renamed_request(), 100, {"hoist": "winch", "cranes": "docks"})
