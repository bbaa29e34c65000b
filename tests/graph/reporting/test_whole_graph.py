from graph.reporting.whole_graph import whole_graph
from models.refs import Ref
from tests.support.bodies import deployment, thing
from tests.support.story import Story


def test_a_part_of_the_graph_has_the_edges_into_the_objects_asked_for_and_into_those_of_findings():
    story = Story(thing("ServiceAccount/shop/default"), thing("Secret/shop/tls"))
    story.given(deployment("shop/api", secret="tls"), deployment("shop/web"), deployment("shop/idle"))
    engine = story.at(10).delete("Secret/shop/tls").engine(until=900)
    whole, part = (
        engine.graph(),
        whole_graph(engine.state, engine.report().findings, [Ref("Deployment", "shop", "web")]),
    )
    assert {edge.then for edge in part.edges} == {"Deployment/shop/api", "Deployment/shop/web"}
    assert list(part.edges) == [edge for edge in whole.edges if edge.then != "Deployment/shop/idle"]
    assert set(part.nodes) < set(whole.nodes)


def test_two_objects_that_share_edges_have_one_entry_with_every_reason():
    secret = thing("Secret/shop/tls")
    story = Story(thing("ServiceAccount/shop/default"), secret)
    story.given(deployment("shop/api", secret="tls", owner="Secret/shop/tls"))
    [edge] = [each for each in story.engine(until=10).graph().edges if each.first == "Secret/shop/tls"]
    assert (edge.why, edge.blocking, edge.also) == ("volume", True, ("owns",))
