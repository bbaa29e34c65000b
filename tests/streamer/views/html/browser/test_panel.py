"""Long messages, the search's order, and what the panel says of a change."""

import pytest
from playwright.sync_api import expect

from tests.streamer.views.html.browser.looking import ETCD, entries, lanes, row
from tests.streamer.views.page_stories import ACCOUNT, OPERATOR, SET, late_update, refusal, result_of
from tests.support.bodies import cluster_operator, pod, settled_version, thing
from tests.support.story import Story, stamp

PREAMBLE = "\n".join(f"Check{number}Degraded: the quorum is not safe yet" for number in range(20))
MEMBERS = [f"node-{number}" for number in range(40)]


def complaint(member):
    return f"{PREAMBLE}\nMembersDegraded: {member} is unhealthy"


@pytest.fixture(scope="module")
def degraded(saved):
    """Every ten seconds etcd blames another member, at the end of a long message."""
    story = Story(settled_version(), cluster_operator("apiserver"), cluster_operator("etcd"))
    story.given(pod("openshift-apiserver/api-1"), pod("openshift-etcd/guard-1"))
    story.at(1).event("Pod/openshift-apiserver/api-1", "Unhealthy", f"{'x' * 500} cannot reach etcd in time")
    for number, member in enumerate(MEMBERS):
        story.at(10 * number).apply(cluster_operator("etcd", degraded=complaint(member)))
    return saved(result_of(story, until=600))


def test_a_long_message_shows_its_start_and_the_whole_on_request(visit, degraded):
    page = visit(degraded)
    for place in (page.locator(".card .evidence li").first, page.locator("#inspector .fact").first):
        if not place.count():
            page.keyboard.press("n")
        assert "Check0Degraded" in place.inner_text()
        assert "is unhealthy" not in place.inner_text()
        place.get_by_role("button", name="Show all").click()
        assert "is unhealthy" in place.inner_text()


def test_a_change_far_into_a_message_shows_the_part_that_differs(visit, degraded):
    page = visit(f"{degraded}#lane={ETCD}")
    assert entries(page)[-1] == "Degraded now says “MembersDegraded: node-39 is unhealthy”"
    page.locator("#inspector .entry .choice").last.click()
    changed = page.get_by_label("What changed")
    assert [each.strip() for each in changed.locator("mark").all_inner_texts()] == ["node-38", "node-39"]
    assert "Check3Degraded" not in changed.inner_text()
    changed.get_by_role("button", name="Show all").click()
    assert changed.inner_text().count("Check3Degraded") == 2
    expect(page.locator("#inspector h2")).to_have_text(ETCD)
    expect(page.locator("#inspector h2")).to_be_in_viewport(ratio=1)


def test_a_search_puts_the_name_first_and_says_why_the_rest_match(visit, degraded):
    page = visit(degraded)
    assert lanes(page).index("ClusterOperator/apiserver") < lanes(page).index(ETCD)
    page.get_by_role("searchbox").fill("etcd")
    assert page.locator("#rows .row").first.get_attribute("data-id") == ETCD
    expect(row(page, "Pod/openshift-etcd/guard-1").locator(".reason")).to_have_text("in the namespace openshift-etcd")
    expect(row(page, "Pod/openshift-apiserver/api-1").locator(".reason mark")).to_be_in_viewport()


def test_the_panel_and_the_step_keys_keep_to_the_period_in_view(visit, degraded):
    page = visit(f"{degraded}#lane={ETCD}&from={stamp(95)}&to={stamp(125)}")
    assert [each.split()[-3] for each in entries(page)] == MEMBERS[10:13]
    axis = page.locator("#axis .tick").all_inner_texts()
    for keys, member in ((".", "node-10"), ("....", "node-12"), (",,,,,", "node-10")):
        for key in keys:
            page.keyboard.press(key)
        expect(page.locator("#inspector [aria-current=true]")).to_contain_text(member)
    assert page.locator("#axis .tick").all_inner_texts() == axis
    page.get_by_role("button", name="Zoom out to all").click()
    assert len(entries(page)) > len(MEMBERS)


def test_the_way_back_stays_in_sight_at_the_end_of_a_long_list(visit, degraded):
    page = visit(degraded)
    page.keyboard.press("n")
    row(page, ETCD).locator(".name").click()
    page.locator("#inspector .entry .choice").last.click()
    back = page.get_by_role("button", name="‹ operator-unhealthy")
    expect(back).to_be_in_viewport(ratio=1)
    back.click()
    expect(page.locator("#inspector h2")).to_contain_text("operator-unhealthy")


def test_evidence_opens_its_own_change_and_a_new_incarnation_shows_both_owners(visit, saved):
    story = late_update().at(60).event(SET, "Noise", "in the same second", "Normal")
    story.at(60.2).event(SET, "MoreNoise", "and after it", "Normal")
    story.at(130).apply(thing(ACCOUNT, "ConfigMap/openshift-dns/old")).at(135).delete(ACCOUNT)
    story.at(140).apply(thing(ACCOUNT, "ConfigMap/openshift-dns/new"))
    page = visit(saved(result_of(story, until=150)))
    card = page.locator(".card", has_text=f"{OPERATOR} rolled 40 s before")
    card.evaluate("node => { node.open = true; }")
    card.locator(".proof").get_by_role("link", name=SET).click()
    expect(page.locator("#inspector [aria-current=true]")).to_contain_text(refusal("openshift-dns", "runner"))

    page.keyboard.press("0")
    row(page, ACCOUNT).locator(".name").click()
    page.get_by_role("button", name="created again").click()
    changed = page.get_by_label("What changed")
    assert changed.locator("dt").all_inner_texts()[:2] == ["owner", "UID"]
    old, new = (changed.locator(tag).all_inner_texts()[:2] for tag in ("del", "ins"))
    assert (old[0], new[0]) == ("ConfigMap/old", "ConfigMap/new")
    assert old[1] != new[1] == story.objects[ACCOUNT]["metadata"]["uid"]
