"""A waits for B, which waits for A. Each module here finds one way in which that comes about."""

from datetime import timedelta

from graph.engine.rule import Explanation
from models.settings import Threshold

ABOUT = Explanation(
    name="wait-cycle",
    title="A waits for B, which waits for A",
    mechanism="""Each object in a ring cannot go on until the next one has. Waiting does not help, and neither do
    retries: someone has to break the ring.""",
    evidence="""Every step of the ring, and that its members are held up now. A ring that runs through a release
    needs `--release`; without it, the same fault is a `late-prerequisite` that is still waiting.""",
    remedy="""Break the ring once by hand, as the finding says: create the missing object, delete the old pod, or
    exempt the webhook's own pods. Then remove one of its edges for good, or the next rollout will stop there too.
    If the old pod is the last ready one, deleting it stops the service until the new one is ready.""",
    false_alarms="""A ring whose members are all working is not reported. What an old pod holds is inferred: a new
    pod can be kept off a node by other pods, or be unready for a reason other than the lock. A pod for which an
    autoscaler is bringing a node is not deadlocked.""",
)
HELD = Threshold("held_after", timedelta(seconds=30), "a ring that has stood for this long is reported")
