import pytest

from models.health import health
from streamer.sources.decode import convert
from tests.support.custom import condition, custom
from tests.support.story import stamp

OVEN = "Oven.bakery.example/shop/main"


def health_of(body, generation=0):
    body["metadata"]["generation"] = generation
    ref, decoded = convert(body)
    return health(ref.kind, decoded)


CASES = {
    "ready": [
        custom(OVEN, condition("Ready", "True")),
        custom(OVEN, condition("Ready", "True"), condition("BackupsEnabled", "False", "Disabled")),
        custom(OVEN, condition("Available", "True"), condition("Progressing", "True", "RolloutComplete")),
        custom(OVEN, condition("StepRunning", "False"), condition("StepCompleted", "True")),
        custom(OVEN, condition("Degraded", "False"), condition("Warm", "True")),
        custom(OVEN, phase="Running"),
        custom(OVEN, condition("Ready", "False", "PodCompleted"), phase="Succeeded"),
        custom(OVEN, condition("UpdateAvailable", "False", "UpToDate"), condition("Reconciled", "True")),
        custom(OVEN, condition("BadFuelUpgradeable", "True", "NoBadFuel"), condition("DoorAvailable", "True")),
        custom(OVEN, spec={"replicas": 2}, readyReplicas=2),
        custom(OVEN, phase="Ready", trays={"left": {"errorMessage": "was cold once"}}),
        custom(OVEN, phase="Ready", parts=[{"kind": "Tray", "conditions": [condition("Ready", "False", "Failed")]}]),
    ],
    "progressing": [
        custom(OVEN, condition("Ready", "Unknown")),
        custom(OVEN, condition("Ready", "False", "Provisioning")),
        custom(OVEN, condition("Ready", "False", message="waiting for the gas")),
        custom(OVEN, condition("Ready", "False"), phase="Upgrading"),
        custom(OVEN, condition("Ready", "True"), condition("Reconciling", "True")),
        custom(OVEN, condition("Ready", "False", "PilotLight") | {"severity": "Info"}),
        custom(OVEN, members=3, readyMembers=1),
        custom(OVEN, condition("Ready", "False", "DoesNotExist", "Issuing a flame as the flame does not exist")),
        custom(OVEN, conditions=[]),
    ],
    "failed": [
        custom(OVEN, condition("Ready", "False", "IgnitionFailed")),
        custom(OVEN, condition("Ready", "False", "Heating", "Error: no gas")),
        custom(OVEN, condition("NotReady", "True", "Timeout")),
        custom(OVEN, condition("Ready", "True"), condition("Stalled", "True")),
        custom(OVEN, health={"status": "Degraded"}),
        custom(OVEN, condition("Ready", "False"), condition("BackupReady", "False", "Disabled")),
        custom(OVEN, error={"message": "no gas"}),
        custom(OVEN, parents=[{"conditions": [condition("Accepted", "False", "NotAllowed")]}]),
    ],
    "paused": [
        custom(OVEN, condition("Ready", "False"), spec={"suspend": True}),
        custom(OVEN, phase="Hibernated"),
        custom(OVEN, condition("Ready", "False", "ScaledToZero")),
        custom(OVEN, condition("Ready", "False", "NoTraffic")),
        custom(OVEN, condition("Ready", "False", "NoInstance"), printableStatus="Stopped"),
    ],
    "unknown": [
        custom(OVEN),
        custom(OVEN, condition("Dangling", "False", "Found", "its level is there")),
        custom(OVEN, phase="Purple"),
    ],
}


@pytest.mark.parametrize(("status", "body"), [(status, body) for status, bodies in CASES.items() for body in bodies])
def test_a_kind_that_nobody_described_has_a_status(status, body):
    assert health_of(body).status == status


def test_it_quotes_the_controller():
    said = health_of(custom(OVEN, condition("Synced", "True"), condition("Ready", "False", "NoGas", "the tap is shut")))
    assert said.words == "Ready=False (NoGas): the tap is shut"


def test_ready_from_an_earlier_generation_is_not_ready():
    body = custom(OVEN, condition("Ready", "True"), observedGeneration=1)
    assert (health_of(body, 1).status, health_of(body, 2).reason) == ("ready", "GenerationNotObserved")


def test_progressing_counts_against_available_only_if_it_began_later():
    available = condition("Available", "True") | {"lastTransitionTime": stamp(50)}
    working = [condition("Progressing", "True", "Updating") | {"lastTransitionTime": stamp(at)} for at in (0, 90)]
    assert [health_of(custom(OVEN, available, each)).status for each in working] == ["ready", "progressing"]


def test_detached_is_a_pause_only_as_the_whole_state():
    assert health_of(custom(OVEN, state="detached")).status == "paused"
    assert health_of(custom(OVEN, condition("Ready", "False", "VolumeDetached"))).status == "failed"
