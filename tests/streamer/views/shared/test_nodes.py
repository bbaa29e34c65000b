from streamer.views.live.nodes import NodeLines, node_rows
from streamer.views.shared import nodes
from streamer.views.text.nodes import write_nodes
from streamer.views.text.sheet import Sheet
from tests.support.bodies import cluster_version, pod
from tests.support.nodes import configured, pool, update_node
from tests.support.story import Story


def rolling():
    story = Story(pool(nodes=4, updated=1), *(configured(f"w-{n}") for n in range(4)), pod("shop/api", node="w-1"))
    update_node(update_node(story, "w-0", 0), "w-1", 360, drain=900)
    return story.at(400).apply(configured("w-2", desired="b", state="Degraded", reason="disk full \x1b[31m"))


def test_the_text_has_a_tally_and_a_lane_for_each_node():
    report, sheet = rolling().report(until=600), Sheet(False)
    write_nodes(sheet, report, False)
    tally, done, draining, pods, failed, words, _, pending = str(sheet).splitlines()
    assert pending.startswith("  worker, pending: w-")
    assert tally == "Nodes worker: 1 failed, 1 draining, 1 done, 1 pending; 1 at a time"
    assert list(dict.fromkeys(done.split()[1])) == ["░", "▒", "█", "─"]
    assert draining.endswith("draining for 4 min") and pods.strip() == "1 pod left: shop/api"
    assert failed.endswith("failed for 3 min 20 s") and "disk full" in words and "\x1b" not in words


def test_the_screen_puts_a_failed_node_first_and_keeps_to_its_height():
    report = rolling().report(until=600)
    assert [row.plain.split()[:2] for row in node_rows(report, 2)] == [["w-2", "failed"], ["w-1", "draining"]]
    assert len(node_rows(report, 1)) == 1


def test_each_step_is_told_once():
    story, lines = rolling(), NodeLines()
    told = [[text for _, text in lines.new(story.report(until))] for until in (130, 140, 200)]
    assert told == [["node w-0: draining", "node w-0: updating"], [], ["node w-0: rebooting"]]


def test_a_paused_pool_is_mentioned_from_the_start_of_an_update():
    story = Story(pool(paused=True))
    assert nodes.paused(story.report()) == ""
    assert nodes.paused(story.at(0).apply(cluster_version()).report()).startswith("Pool worker is paused: 2 nodes")
