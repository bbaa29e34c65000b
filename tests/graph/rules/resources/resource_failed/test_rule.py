from tests.support.bodies import cluster_operator, thing
from tests.support.custom import condition, custom
from tests.support.story import Story, assert_survives_disguise, seconds, stamp

OVEN, TRAY = "Oven.bakery.example/shop/main", "Tray.bakery.example/shop/left"
CLAIM = "PersistentVolumeClaim/shop/data"
WELL = condition("Ready", "True")
BROKEN = condition("Ready", "False", "IgnitionFailed", "the gas tap is shut")


def broken():
    return Story(custom(OVEN, WELL)).at(10).apply(custom(OVEN, BROKEN))


def test_it_quotes_the_controller_of_a_kind_that_nobody_described():
    report = broken().report(200)
    [finding] = report.findings
    assert (finding.rule, finding.subject, seconds(finding.since)) == ("resource-failed", OVEN, 10)
    assert "Ready=False (IgnitionFailed): the gas tap is shut" in finding.summary
    assert [(each.object, each.status, each.reason) for each in report.resources] == [
        (OVEN, "failed", "IgnitionFailed")
    ]
    assert not report.not_ready


def test_a_short_failure_is_quiet_and_a_long_one_heals():
    assert not broken().at(60).apply(custom(OVEN, WELL)).findings(600)
    [finding] = broken().at(300).apply(custom(OVEN, WELL)).findings(600)
    assert (finding.ended, seconds(finding.until)) == ("healed", 300)


def test_deleting_it_is_not_healing():
    assert broken().at(300).delete(OVEN).findings(600)[0].ended == "removed"


def test_a_young_failure_counts_when_the_evidence_ends_but_mere_waiting_is_only_named():
    assert broken().findings(20)
    report = Story().at(10).apply(custom(OVEN, condition("Ready", "False", "Provisioning"))).report(3000)
    assert (report.findings, [each.object for each in report.not_ready]) == ((), [OVEN])


def test_a_controller_that_gave_up_is_an_error_that_will_not_heal():
    [finding] = Story().at(0).apply(custom(OVEN, BROKEN, condition("Stalled", "True", "RetriesExceeded"))).findings(30)
    assert (finding.severity, finding.outcome) == ("error", "will-not-heal")


def test_a_new_generation_that_stays_unanswered():
    story = Story(custom(OVEN, WELL, observedGeneration=1)).at(0).patch(OVEN, spec={"replicas": 2})
    assert not story.findings(500)
    assert "unanswered" in story.findings(700)[0].summary


def test_a_deletion_that_a_finalizer_holds():
    held = {"deletionTimestamp": stamp(0), "finalizers": ["bakery.example/cool-down"]}
    [finding] = Story(custom(OVEN, WELL)).at(0).patch(OVEN, metadata=held).findings(700)
    assert "bakery.example/cool-down" in finding.summary


def test_what_it_owns_or_names_is_the_root():
    owned = Story(custom(OVEN, BROKEN), custom(TRAY, condition("Ready", "False", "Failed", "bent"), owner=OVEN))
    blaming = condition("Ready", "False", "Failed", 'Tray "left" is not ready')
    named = Story(custom(OVEN, blaming), custom(TRAY, BROKEN))
    for story in (owned, named):
        root, symptom = story.findings(0)
        assert (root.subject, symptom.subject, symptom.caused_by) == (TRAY, OVEN, (root.id,))


def test_many_with_the_same_words_are_one_finding():
    [finding] = Story(*(custom(f"{OVEN}-{each}", BROKEN) for each in range(70))).findings(0)
    assert finding.victims == 70
    assert "69 more Ovens" in finding.summary


def test_a_cluster_operator_speaks_for_its_own_resources():
    related = [{"group": "bakery.example", "resource": "ovens", "namespace": "shop", "name": "main"}]
    operator = cluster_operator("bakery")
    operator["status"]["relatedObjects"] = related
    report = Story(operator, custom(OVEN, BROKEN)).report(0)
    assert (report.findings, [each.object for each in report.not_ready]) == ((), [OVEN])


def test_it_survives_disguise():
    assert_survives_disguise(broken(), 400, {"Oven": "Kiln", "bakery": "pottery", "main": "big"})


def test_a_reworded_failure_is_the_same_finding():
    [finding] = broken().at(200).apply(custom(OVEN, condition("Ready", "False", "Error", "retry 2"))).findings(400)
    assert (seconds(finding.since), finding.until) == (10, None)


def test_it_may_wait_longer_for_a_resource_that_is_on_its_way():
    waits = custom(OVEN, condition("Ready", "False", "DependencyNotReady", 'Tray "left" is not ready'))
    story = Story().at(0).apply(waits, custom(TRAY, condition("Ready", "False", "Creating")))
    assert not story.findings(900)
    assert story.findings(1300)
    assert Story().at(0).apply(waits, custom(TRAY, WELL)).findings(900)


def test_an_error_that_says_not_yet_gets_its_full_time():
    story = Story().at(0).apply(custom(OVEN, condition("Synced", "False", "Error", "the tray may not yet be ready")))
    assert not story.findings(30)
    assert story.findings(200)


def test_a_run_that_failed_days_ago_is_only_context():
    story = Story().given(custom(OVEN, condition("Succeeded", "False", "Failed")), created=-200_000)
    assert [each.severity for each in story.report(60).findings] == ["info"]


def test_a_deletion_that_its_controller_works_on_gets_longer():
    held = {"deletionTimestamp": stamp(0), "finalizers": ["bakery.example/cool-down"]}
    story = Story(custom(OVEN, condition("Ready", "False", "Deleting"))).at(0).patch(OVEN, metadata=held)
    assert not story.findings(700)
    assert story.findings(1300)


def test_a_retry_neither_restarts_the_clock_nor_heals_it():
    story = Story()
    for turn in range(40):
        story.at(30 * turn).apply(custom(OVEN, BROKEN))
        story.at(30 * turn + 27).apply(custom(OVEN, condition("Ready", "Unknown", "Progressing")))
    for until in (1190, 1199):
        [finding] = story.findings(until)
        assert (seconds(finding.since), finding.until, finding.times) == (0, None, 1)
        assert "the gas tap is shut" in finding.summary


def test_a_short_failure_before_a_long_start_is_quiet():
    story = broken().at(30).apply(custom(OVEN, condition("Ready", "False", "Provisioning")))
    assert not story.at(600).apply(custom(OVEN, BROKEN)).at(610).apply(custom(OVEN, WELL)).findings(900)


def test_a_phase_that_was_seen_to_begin_has_a_time():
    [pending] = Story().at(0).apply(custom(OVEN, phase="Pending")).report(7200).not_ready
    assert seconds(pending.since) == 0


def test_pausing_it_is_not_healing():
    story = broken().at(300).patch(OVEN, spec={"suspend": True})
    [finding] = story.findings(900)
    assert (finding.until, finding.outcome, "paused" in finding.remedy) == (None, "will-not-heal", True)
    [finding] = story.at(1000).apply(custom(OVEN, BROKEN)).at(1500).apply(custom(OVEN, WELL)).findings(1600)
    assert (finding.ended, finding.times, seconds(finding.until)) == ("healed", 1, 1500)


def test_a_pause_after_a_moment_of_failure_is_quiet():
    assert not broken().at(30).patch(OVEN, spec={"suspend": True}).findings(900)


def test_a_failure_graded_as_a_warning_gets_longer_only_while_the_object_is_new():
    graded = custom(OVEN, BROKEN | {"severity": "Warning"})
    assert not Story().at(0).apply(graded).findings(900)
    assert Story().at(0).apply(graded).findings(1300)
    assert Story().at(0).apply(custom(OVEN, WELL)).at(10).apply(graded).findings(200)


def pending_claim(reason, until):
    story = Story().at(0).apply(thing(CLAIM, spec={"storageClassName": "fast"}, status={"phase": "Pending"}))
    for at in range(5, until, 60):
        story.at(at).event(CLAIM, reason, "rpc error: the pool is full")
    return story


def test_a_warning_that_keeps_coming_is_the_failure_of_what_only_says_pending():
    [finding] = pending_claim("ProvisioningFailed", 400).findings(400)
    assert (finding.subject, seconds(finding.since)) == (CLAIM, 5)
    assert "ProvisioningFailed: rpc error: the pool is full" in finding.summary
    assert not pending_claim("ProvisioningFailed", 400).without("Event").findings(400)
    assert not pending_claim("ProvisioningFailed", 100).findings(400)
    assert not pending_claim("ExternalProvisioning", 400).findings(400)


def test_work_on_what_it_lacks_may_be_slow_but_not_endless():
    lacks = condition("Ready", "False", "DoesNotExist", "Building the tray as the tray does not exist")
    tray = custom(TRAY, owner=OVEN, state="pending", reason="Waiting for the smith")
    story = Story().at(0).apply(custom(OVEN, lacks), tray)
    assert not story.findings(600)
    [finding] = story.findings(1300)
    assert (finding.subject, finding.severity) == (OVEN, "warning")
    assert (TRAY, "state=pending: Waiting for the smith") in [(each.object, each.fact) for each in finding.evidence]


def test_a_paused_resource_that_becomes_ready_has_healed():
    story = broken().at(300).patch(OVEN, spec={"paused": True}).at(400).apply(custom(OVEN, WELL, spec={"paused": True}))
    [finding] = story.findings(900)
    assert (finding.ended, seconds(finding.until)) == ("healed", 400)


def test_a_canary_step_after_a_fix_is_not_a_paused_failure():
    def outcome(*phases):
        story = Story(custom(OVEN, phase="Healthy")).at(10).apply(custom(OVEN, phase="Degraded"))
        for number, phase in enumerate(phases):
            story.at(400 + 30 * number).apply(custom(OVEN, phase=phase))
        return story.findings(900)[0].outcome

    assert (outcome("Progressing", "Paused"), outcome("Paused")) == ("healed", "will-not-heal")
