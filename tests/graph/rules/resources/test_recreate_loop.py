from tests.support.bodies import deployment, pod, thing
from tests.support.custom import custom
from tests.support.delivery import of_helm
from tests.support.story import Story, assert_survives_disguise, merged, ref_of, seconds

TRAY, OVEN = "Tray.bakery.example/shop/left", "Oven.bakery.example/shop/main"


def loop(rounds=3, make=lambda turn: custom(TRAY, spec={"replicas": 1}, owner=OVEN)):
    story = Story(make(0))
    for turn in range(1, rounds + 1):
        story.at(100 * turn).delete(TRAY).at(100 * turn + 2).apply(make(turn))
    return story


def test_a_new_uid_does_not_restart_the_clock():
    [finding] = loop(9).findings(950)
    assert (finding.rule, finding.objects, seconds(finding.since)) == ("recreate-loop", (TRAY, OVEN), 100)
    assert "about every 1 min 40 s" in finding.summary


def test_it_is_over_once_the_object_stays():
    assert seconds(loop().findings(2000)[0].until) == 302


def test_two_rounds_a_changing_object_a_hook_and_a_snapshot_are_no_loop():
    hook = {"metadata": {"annotations": {"helm.sh/hook": "pre-upgrade"}}}
    changing = loop(5, lambda turn: custom(TRAY, spec={"replicas": turn}))
    for story in (loop(2), changing, loop(5, lambda turn: merged(custom(TRAY), hook)), loop(5).snapshot(550)):
        assert story.findings(550) == []


def test_it_survives_disguise():
    assert_survives_disguise(loop(), 350, {"Tray": "Shelf", "left": "top"})


def test_what_comes_and_goes_with_its_namespace_or_its_owner_is_no_loop():
    for holder in (thing("Namespace/shop"), thing("Pod/shop/db-0")):
        name = str(ref_of(holder))
        tray = custom(TRAY, owner=name if holder["kind"] == "Pod" else None)
        story = Story(holder, tray)
        for turn in range(1, 6):
            story.at(300 * turn).delete(TRAY, name).at(300 * turn + 30).apply(holder, tray)
        assert story.findings(1600) == []


def test_a_release_that_is_installed_again_and_a_renewed_secret_are_no_loop():
    assert loop(5, lambda turn: of_helm(custom(TRAY))).findings(550) == []
    story = Story(thing("Secret/shop/pull"))
    for turn in range(1, 6):
        story.at(100 * turn).delete("Secret/shop/pull").apply(thing("Secret/shop/pull"))
    assert story.findings(550) == []


def test_pods_that_never_get_ready_and_the_loop_are_one_chain():
    story = Story(thing("ServiceAccount/shop/default"))
    for turn in range(5):
        if turn:
            story.at(600 * turn).delete("DaemonSet/shop/agent", f"Pod/shop/agent-{turn - 1}")
        story.at(600 * turn + 1).apply(deployment("shop/agent", 0, kind="DaemonSet"))
        story.apply(pod(f"shop/agent-{turn}", "DaemonSet/shop/agent", ready=False))
    root, symptom = story.findings(2800)
    assert (root.rule, symptom.rule, symptom.caused_by) == ("stalled-rollout", "recreate-loop", (root.id,))
