from tests.support.bodies import deployment, replica_set, thing
from tests.support.custom import condition, custom
from tests.support.story import Story, merged, seconds, stamp

OVEN = "Oven.bakery.example/shop/main"
BROKEN = condition("Ready", "False", "Failed", "no gas")


def by(manager, at, body):
    return merged(body, {"metadata": {"managedFields": [{"manager": manager, "time": stamp(at)}]}})


def oven(*conditions, replicas=1):
    return custom(OVEN, *conditions, spec={"replicas": replicas, "gasSecretName": "gas"})


def test_it_names_the_author_the_fields_and_what_was_written_with_them():
    story = Story(oven(condition("Ready", "True")), thing("Secret/shop/gas"))
    story.at(100).apply(by("helm", 100, thing("Secret/shop/gas")))
    story.at(101).apply(by("helm", 101, oven(condition("Ready", "True"), replicas=3)))
    trigger = story.at(105).patch(OVEN, status={"conditions": [BROKEN]}).findings(400)[0].trigger
    assert trigger.summary == "helm changed replicas from 1 to 3 and wrote Secret/shop/gas; the fault began 4 s later"
    assert (seconds(trigger.at), trigger.actor, trigger.object) == (101, "helm", OVEN)
    assert [(each.field, each.old, each.new) for each in trigger.fields] == [("spec.replicas", "1", "3")]


def test_a_write_long_before_or_after_is_no_trigger():
    story = Story(oven(condition("Ready", "True")), thing("Secret/shop/gas"))
    story.at(0).apply(by("helm", 0, oven(condition("Ready", "True"), replicas=3)))
    story.at(2000).patch(OVEN, status={"conditions": [BROKEN]})
    assert story.at(2030).apply(by("helm", 2030, thing("Secret/shop/gas"))).findings(2400)[0].trigger is None


def test_a_snapshot_compares_the_new_replica_set_with_the_old():
    def revision(number, image):
        template = {"spec": {"containers": [{"name": "api", "image": f"images.example/api:{image}"}]}}
        metadata = {"name": f"api-{number}", "annotations": {"deployment.kubernetes.io/revision": str(number)}}
        return merged(replica_set("shop/api"), {"metadata": metadata, "spec": {"template": template}})

    story = Story(revision(1, "1.1"), thing("ServiceAccount/shop/default"))
    story.at(0).apply(by("kubectl-set", 0, deployment("shop/api", account="clerk", updated=0)), revision(2, "1.4"))
    story.event("ReplicaSet/shop/api-2", "FailedCreate", 'serviceaccount "clerk" not found')
    assert story.snapshot(400).findings(400)[0].trigger.summary == "kubectl-set changed the image from 1.1 to 1.4"
