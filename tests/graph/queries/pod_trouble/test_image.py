import pytest

from tests.support.bodies import deployment, replica_set, thing
from tests.support.story import assert_survives_disguise
from tests.support.stuck_pods import OTHER_NAMES, POD, new_pod, only_finding, rolled_out_with

IMAGE = "images.example/denied-parties:2"
BACKING_OFF = ("ImagePullBackOff", f'Back-off pulling image "{IMAGE}"')
NO_HOST = "dial tcp: lookup images.example on 10.0.0.2:53: no such host"


def pulling(error, *given, tries=1, **spec):
    story = rolled_out_with(new_pod(image=IMAGE, waiting=BACKING_OFF, **spec), *given)
    for turn in range(tries):
        story.at(1 + 30 * turn).event(POD, "Failed", f'Failed to pull image "{IMAGE}": {error}')
        story.event(POD, "Failed", "Error: ErrImagePull").at(2 + 30 * turn).event(
            POD, "Failed", "Error: ImagePullBackOff"
        )
    return story


@pytest.mark.parametrize(
    ("error", "said"),
    [
        (f"rpc error: code = NotFound desc = {IMAGE}: not found", f"the image {IMAGE} does not exist"),
        ("reading manifest 2 in images.example/denied-parties: manifest unknown", "does not exist"),
        (NO_HOST, "DNS does not resolve its registry images.example"),
        ("unexpected status: 401 Unauthorized", "denies access to the image"),
        ("pull access denied, repository does not exist or may require authorization", "or that repository does not"),
        ("tls: failed to verify certificate: x509: certificate signed by unknown authority", "does not trust"),
        ("no match for platform in manifest: not found", "not built for the platform of Node/node-a"),
    ],
)
def test_the_registrys_answer_is_found_behind_the_later_back_off_events(error, said):
    story = pulling(error)
    assert (said in only_finding(story).summary, only_finding(story).outcome) == (True, "will-not-heal")
    assert story.without("Event").findings(until=200) == []
    assert_survives_disguise(story, 30, OTHER_NAMES)


def test_a_newer_kubelet_puts_the_answer_into_the_status():
    waiting = ("ImagePullBackOff", f"{BACKING_OFF[1]}: ErrImagePull: {NO_HOST}")
    assert "DNS" in only_finding(rolled_out_with(new_pod(image=IMAGE, waiting=waiting))).summary


@pytest.mark.parametrize(
    ("given", "said"), [([], "Secret/shop/pull does not exist"), ([thing("Secret/shop/pull")], "holds no credentials")]
)
def test_credentials_are_missing_or_refused(given, said):
    story = pulling("403 Forbidden", *given, imagePullSecrets=[{"name": "pull"}])
    assert said in story.findings(25, "stalled-rollout")[0].summary


def test_a_registry_that_does_not_answer_counts_after_three_tries():
    story = pulling("dial tcp 10.1.1.1:443: i/o timeout", tries=3)
    assert story.findings(until=55) == []
    assert "images.example does not answer (i/o timeout)" in only_finding(story, 65).summary


def test_one_registry_is_one_finding():
    other = new_pod("cart", image="images.example/cart:1", waiting=("ErrImagePull", NO_HOST))
    story = pulling(NO_HOST).apply(deployment("shop/cart", ready=0), replica_set("shop/cart"), other)
    assert only_finding(story, 30).victims == 2


def test_only_the_pods_in_the_named_state_are_counted():
    story = pulling("not found").apply(*(new_pod(number=each, ready=False) for each in (1, 2)))
    assert only_finding(story, 400).summary.startswith("1 pod of Deployment/shop/api has been unable to start")


def test_the_healed_finding_keeps_its_cause():
    story = pulling("not found").at(400).apply(new_pod(waiting=("ContainerCreating", "")))
    finding = only_finding(story.at(410).apply(new_pod(ready=False)).at(420).apply(new_pod()), 500)
    assert (finding.outcome, "does not exist" in finding.summary) == ("healed", True)


def slow_pull():
    story = rolled_out_with(new_pod(waiting=("ContainerCreating", "")))
    return story.at(1).event(POD, "Pulling", 'Pulling image "app:1"', "Normal")


def test_a_large_image_gets_longer_and_its_container_then_gets_its_own_time():
    story = slow_pull().at(420).event(POD, "Pulled", 'Successfully pulled image "app:1"', "Normal")
    story.at(422).apply(new_pod(ready=False))
    assert story.findings(700) == []
    assert "unready" in only_finding(story, 800).summary


def test_a_pull_that_never_ends_is_named():
    assert 'still pulling image "app:1"' in only_finding(slow_pull(), 2000).summary
