"""An object's own controller says that it has failed, or does not get to it."""

from datetime import timedelta

from graph.engine.rule import Explanation
from models.settings import Threshold

ABOUT = Explanation(
    name="resource-failed",
    title="A custom resource has failed, according to its own status",
    mechanism="""For example, a Kafka or a Certificate stays Ready=False. The rule reads the conditions, phase or state
    of a custom resource of any kind, and quotes the controller's message. It also reports a spec change that the
    controller has not seen (`observedGeneration` stays behind), and an object that finalizers keep in Terminating.
    If the status only says Pending, a Warning Event that keeps coming counts as the failure. Pausing a failed resource
    does not end the finding, until its status recovers. Namespaces, CRDs and PersistentVolumeClaims are checked in the
    same way. It skips an object that another rule already reports, and OpenShift's own resources, whose ClusterOperator
    reports for them.""",
    evidence="""The resource's own status, read by Kubernetes' API conventions. No CRD is needed.""",
    remedy="""Fix what the controller's message names. If the status does not change, check that the controller
    runs.""",
    false_alarms="""Some controllers write Ready=False while they are only waiting. So the longer `not_ready_after`
    applies, unless the reason names a failure. A new resource gets `error_after` if its controller gives the condition
    the severity Warning, as Cluster API does while it provisions. So does one whose controller is at work, such as a
    Certificate that is being issued, and it is then a warning. A resource that records one run, such as a backup,
    stays failed until it is deleted.""",
)
GAVE_UP = Threshold("stalled_after", timedelta(seconds=20), "Stalled=True for this long is an error")
FAILING = Threshold("failed_after", timedelta(minutes=2), "a status that names a failure for this long is a warning")
NOT_READY_FOR = Threshold(
    "not_ready_after", timedelta(minutes=5), "a status that only says not ready for this long is a warning"
)
UNANSWERED = Threshold(
    "unanswered_after", timedelta(minutes=10), "an unseen spec change, or Terminating, for this long is a warning"
)
ERROR = Threshold("error_after", timedelta(minutes=20), "Ready=False or Available=False for this long is an error")
