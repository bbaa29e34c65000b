import pytest

from tests.support.bodies import deployment, thing
from tests.support.custom import custom
from tests.support.field_bodies import backend, grades, webhook
from tests.support.story import Story, assert_survives_disguise, merged, seconds, stamp

RULE = "competing-writers"
OVEN = "Oven.bakery.example/shop/main"


def written(body, generation, **managers):
    fields = [{"manager": name, "time": stamp(at)} for name, at in managers.items()]
    return merged(body, {"metadata": {"managedFields": fields, "generation": generation}})


def bundle_fight(rounds=3):
    """A write that only removes a field leaves no time in managedFields."""
    bare, filled = webhook("gate", "guard/warden"), webhook("gate", "guard/warden", caBundle="Q0E=")
    story = Story(*backend("guard/warden"), written(filled, 1, applier=-900, injector=-900))
    for turn in range(rounds):
        at = 200 * turn
        story.at(at).apply(written(bare, 2 * turn + 2, applier=at))
        story.at(at + 1).apply(written(filled, 2 * turn + 3, applier=at, injector=at + 1))
    return story


def taking_turns(first, second, writers, answer=2, period=60, given=()):
    story, times = Story(second, *given), {}
    for turn in range(8):
        times[writers[turn % 2]] = at = period * (turn // 2) + answer * (turn % 2)
        story.at(at).apply(written((first, second)[turn % 2], turn + 2, **times))
    return story


def scaled(replicas):
    return merged(deployment("shop/api", ready=replicas, updated=replicas), {"spec": {"replicas": replicas}})


def test_an_applier_clears_what_an_injector_puts_back():
    [finding] = bundle_fight().findings(until=500)
    assert grades(finding) == (RULE, "warning", "will-not-heal", "observed")
    assert (finding.subject, seconds(finding.since)) == ("ValidatingWebhookConfiguration/gate", 0)
    assert "applier and injector" in finding.summary


def test_it_is_over_once_the_writes_stop():
    [finding] = bundle_fight().findings(until=3600)
    assert (finding.outcome, seconds(finding.until)) == ("healed", 401)


def test_two_rounds_or_a_snapshot_show_no_fight():
    assert bundle_fight(rounds=2).findings(until=500) == []
    assert bundle_fight().snapshot(at=500).findings() == []


def test_two_copies_of_one_operator_are_named():
    old, new = (deployment("shop/store", kind="StatefulSet", image=image) for image in ("store:1", "store:2"))
    copies = [deployment(f"{each}/operator", image=f"example.com/store-operator:{each}") for each in ("ops", "stray")]
    [finding] = taking_turns(old, new, ("StoreOperator",) * 2, given=copies).findings(until=300)
    assert (finding.rule, finding.certainty) == (RULE, "inferred")
    assert finding.objects == ("StatefulSet/shop/store", "Deployment/ops/operator", "Deployment/stray/operator")


@pytest.mark.parametrize(("namespaces", "found"), [(["ops", "stray"], 1), (["ops"], 0)])
def test_two_copies_can_fight_over_a_field_that_is_not_read(namespaces, found):
    store = deployment("shop/store", kind="StatefulSet")
    store["metadata"]["labels"] = {"app.kubernetes.io/managed-by": "store-operator"}
    turns = (merged(store, {"spec": {"minReadySeconds": each}}) for each in (1, 2))
    copies = [deployment(f"{each}/operator", image="example.com/store-operator:1") for each in namespaces]
    assert len(taking_turns(*turns, ("manager",) * 2, given=copies).findings(until=300, rule=RULE)) == found


def test_an_applier_that_resets_the_autoscalers_replicas_fights_it():
    assert taking_turns(scaled(5), scaled(2), ("autoscaler", "gitops")).findings(until=300, rule=RULE)


def test_an_autoscaler_alone_does_not_fight():
    assert taking_turns(scaled(5), scaled(2), ("autoscaler",) * 2).findings(until=300) == []


def test_a_person_who_rolls_forward_and_back_does_not_fight():
    old, new = deployment("shop/api"), deployment("shop/api", image="app:2")
    assert taking_turns(new, old, ("helm", "kubectl"), answer=120, period=300).findings(until=1200) == []


def test_two_managers_that_write_different_keys_of_a_configmap_do_not_fight():
    config = thing("ConfigMap/shop/status")
    story = Story(config)
    for turn in range(10):
        story.at(turn).apply(written(config, 0, left=turn - turn % 2, right=turn - 1 + turn % 2))
    assert story.findings(until=60) == []


def test_it_survives_disguise():
    assert_survives_disguise(bundle_fight(), 500, {"gate": "door", "injector": "signer"})


def slow(first, second, writers):
    return taking_turns(first, second, writers, answer=1100, period=2400).findings(until=9000, rule=RULE)


def test_two_programs_that_undo_each_other_at_each_resync_fight():
    [finding] = slow(deployment("shop/api", image="app:2"), deployment("shop/api"), ("old-addons", "new-addons"))
    assert grades(finding) == (RULE, "warning", "will-not-heal", "observed")
    assert "the image from 2 to 1" in finding.summary


def test_a_slow_fight_can_be_over_a_custom_resource_whose_other_fields_move_on():
    story, times = Story(custom(OVEN, spec={"replicas": 1})), {}
    for turn in range(5):
        times[("left", "right")[turn % 2]] = at = 3000 * turn
        story.at(at).apply(written(custom(OVEN, spec={"replicas": 2 - turn % 2, "secretName": f"s{turn}"}), 0, **times))
    assert [each.subject for each in story.findings(until=12100)] == [OVEN]


def test_an_autoscaler_between_releases_is_no_slow_fight():
    assert not slow(scaled(5), scaled(2), ("kube-controller-manager", "helm"))


def test_nor_is_one_that_answers_each_of_several_quick_releases():
    story, times = Story(scaled(5)), {}
    for turn in range(10):
        times[("gitops", "kube-controller-manager")[turn % 2]] = at = 300 * (turn // 2) + 15 * (turn % 2)
        body = merged(deployment("shop/api", image=f"app:{turn // 2 + 2}"), {"spec": {"replicas": (2, 5)[turn % 2]}})
        story.at(at).apply(written(body, 0, **times))
    assert story.findings(until=1300, rule=RULE) == []


def test_resyncs_of_a_few_minutes_need_no_more_rounds_than_those_of_hours():
    old, new = deployment("shop/api"), deployment("shop/api", image="app:2")
    assert taking_turns(new, old, ("left", "right"), answer=120, period=240).findings(until=400, rule=RULE)
