"""A webhook or an APIService is registered, has no ready backend, and requests fail on it."""

from datetime import timedelta

from graph.engine.rule import Explanation
from models.settings import Threshold

ABOUT = Explanation(
    name="backend-not-serving",
    title="Requests fail because a webhook or APIService has no ready pod",
    mechanism="""The typical error is "failed calling webhook ... no endpoints available for service". The API server
    calls a Service for each admission webhook, CRD conversion webhook and aggregated API. If that webhook or APIService
    exists before its pods are ready, or after they are gone, every request that needs it fails. Pods are refused, Helm
    releases and InstallPlans fail, and namespaces stay in Terminating.""",
    evidence="""A failure that names the webhook or API, while its Service had no backend. No failure is needed if an
    APIService stays without a backend. Nor is one needed if a conversion webhook, or one that fails closed, has no
    Service or no workload.""",
    remedy="""Bring the backend up, or delete the registration if its component is gone. Then retry what failed. Next
    time, wait for the backend before you apply what it checks.""",
    false_alarms="""A failure with ready endpoints is a network or certificate problem, and gives no finding. A short
    outage of OpenShift's own backends is `info`.""",
)
ERROR = Threshold("error_after", timedelta(minutes=5), "requests failing for this long are an error")
GONE = Threshold("gone_after", timedelta(seconds=20), "a webhook whose Service was deleted this long ago is a warning")
