"""Something was updated ahead of what must come first. Each module here knows one source of that order."""

from datetime import timedelta

from graph.engine.rule import Explanation
from models.settings import Threshold

ABOUT = Explanation(
    name="order-violation",
    title="Something was updated ahead of what must come first",
    mechanism="""A new version ran against an old one that it was never meant to meet. Once the other has caught up
    the finding has healed, but whatever happened in between stays done.""",
    evidence="""The moment at which the one moved, and the state of the other then. The release's order needs
    `--release`. The version skew policy needs Nodes, and the API servers' pods or their ClusterOperator; or
    Cluster API's objects.""",
    remedy="""Let what was overtaken finish, and check what ran in between, such as an application against a schema
    that was not yet migrated. Then find what skipped the wait: an edit by hand, a stale Ready condition, or a script
    that upgrades nodes before the whole control plane.""",
    false_alarms="""A control-plane node whose kubelet is no newer than its own API server is `info` unless pods there
    fail, since tools that replace whole nodes pass through that state. A managed control plane shows no pods, so its
    version is not known and the skew policy is not checked.""",
)
LEAD = Threshold("warn_after", timedelta(seconds=10), "a lead of this long is a warning; a shorter one proves nothing")


def may_trail(kubelet_minor: int) -> int:
    """How many minor versions a kubelet or kube-proxy may be behind the API server."""
    return 3 if kubelet_minor >= 25 else 2
