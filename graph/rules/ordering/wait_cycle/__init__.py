"""A waits for B, which waits for A. Each module here finds one way in which that comes about."""

from datetime import timedelta

from graph.engine.rule import Explanation
from models.settings import Threshold

ABOUT = Explanation(
    name="wait-cycle",
    title="A deadlock: A waits for B, which waits for A",
    mechanism="""Each object in the cycle waits for the next one. Waiting and retrying do not help: someone has to break
    the cycle. These are the cycles that rolltrace finds.""",
    evidence="""Every step of the cycle, each held up now. A cycle through a release needs `--release`; without it, you
    get `late-prerequisite`.""",
    remedy="""Break the cycle by hand, as the finding says. Then remove one of its edges, or the next rollout will stop
    too. Deleting the last ready pod stops the service until the new one is ready.""",
    false_alarms="""What an old pod holds is inferred: the new pod may be stuck for another reason. A pod that waits for
    an autoscaler's node is not deadlocked.""",
)
HELD = Threshold("held_after", timedelta(seconds=30), "a cycle that has been blocked for this long is reported")
