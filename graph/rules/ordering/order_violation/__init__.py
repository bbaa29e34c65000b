"""Something was updated ahead of what must come first. Each module here knows one source of that order."""

from datetime import timedelta

from graph.engine.rule import Explanation
from models.settings import Threshold

ABOUT = Explanation(
    name="order-violation",
    title="Something was updated before the thing that must be updated first",
    mechanism="""For example, an application was upgraded while its database was still being migrated. The new version
    then ran against an old one that it was not made for. The finding heals when the other has caught up, but any damage
    from that time remains. The required order comes from one of four places.""",
    evidence="""When one moved, and the state of the other then. A release's order needs `--release`. Version skew needs
    Nodes, and the API servers' pods or ClusterOperator.""",
    remedy="""Let the slower one finish, and check what ran in between, such as an application against an old schema.
    Then find what skipped the wait: a manual edit, an old Ready condition, or a script.""",
    false_alarms="""Tools that replace control-plane nodes pass through a skew. That is `info` unless pods there fail. A
    managed control plane is not checked.""",
)
LEAD = Threshold("warn_after", timedelta(seconds=10), "being ahead for this long is a warning; less is not reported")


def may_trail(kubelet_minor: int) -> int:
    """How many minor versions a kubelet or kube-proxy may be behind the API server."""
    return 3 if kubelet_minor >= 25 else 2
