"""Kubernetes' kinds other than workloads and Events."""

from msgspec import field

from models.objects.meta import Condition, Dated, Named, Part, Selector, Status, Tagged
from models.objects.quantities import Amounts
from models.objects.times import Time

SERVICE_NAME = "kubernetes.io/service-name"  # the label of an EndpointSlice
CONTROL_PLANE_LABELS = frozenset({"node-role.kubernetes.io/master", "node-role.kubernetes.io/control-plane"})
ACCOUNT_USER_PREFIX = "system:serviceaccount:"
_IMPAIRMENTS = ("NetworkUnavailable", "DiskPressure", "MemoryPressure", "PIDPressure")


class ServiceAccount(Tagged, frozen=True):
    secrets: tuple[Named, ...] = ()
    image_pull_secrets: tuple[Named, ...] = ()


class Subject(Named, frozen=True):
    kind: str = ""


class Grant(Part, frozen=True):
    api_groups: tuple[str, ...] = ()
    resources: tuple[str, ...] = ()
    verbs: tuple[str, ...] = ()


class Role(Tagged, frozen=True):
    rules: tuple[Grant, ...] | None = None


class ClusterRole(Role, frozen=True):
    pass


class RoleBinding(Tagged, frozen=True):
    role_ref: Subject = Subject()
    subjects: tuple[Subject, ...] = ()

    @property
    def accounts(self) -> list[Named]:
        """The ServiceAccounts that it names, as such or as users. Groups are left out."""
        accounts: list[Named] = []
        for subject in self.subjects:
            if subject.kind == "ServiceAccount":
                accounts.append(subject)
            elif subject.name.startswith(ACCOUNT_USER_PREFIX):
                namespace, _, name = subject.name.removeprefix(ACCOUNT_USER_PREFIX).partition(":")
                accounts.append(Named(name, namespace))
        return accounts


class ClusterRoleBinding(RoleBinding, frozen=True):
    pass


class Taint(Dated, frozen=True):
    key: str = ""
    value: str = ""
    effect: str = ""
    time_added: Time | None = None


class NodeSpec(Part, frozen=True):
    unschedulable: bool = False
    taints: tuple[Taint, ...] = ()


class NodeInfo(Part, frozen=True):
    kubelet_version: str = ""
    os_image: str = ""
    container_runtime_version: str = ""
    boot_id: str = field(default="", name="bootID")


class NodeStatus(Status, frozen=True):
    node_info: NodeInfo = NodeInfo()
    allocatable: Amounts | None = None


class Node(Tagged, frozen=True):
    spec: NodeSpec = NodeSpec()
    status: NodeStatus = NodeStatus()

    @property
    def down(self) -> Condition | None:
        """Its Ready condition, if that is False or Unknown."""
        ready = self.condition("Ready")
        return ready if ready and ready.status != "True" else None

    @property
    def fault(self) -> Condition | None:
        """The condition that keeps pods from running on it. With DiskPressure, for example, it is still Ready."""
        impairments = (each for each in self.status.conditions if each.type in _IMPAIRMENTS and each.status == "True")
        return self.down or next(impairments, None)

    @property
    def has_new_config(self) -> bool:
        """OpenShift's machine-config operator has told it to take another configuration or OS image."""
        notes = self.metadata.annotations
        differs = (notes.current_config, notes.current_image) != (notes.desired_config, notes.desired_image)
        return bool(notes.current_config) and differs

    @property
    def config_has_failed(self) -> bool:
        """OpenShift's machine-config daemon cannot apply its configuration."""
        return self.metadata.annotations.config_state in ("Degraded", "Unreconcilable")


class ServiceSpec(Part, frozen=True):
    type: str = ""
    selector: dict[str, str] = {}


class Service(Tagged, frozen=True):
    spec: ServiceSpec = field(default_factory=ServiceSpec)


class EndpointConditions(Part, frozen=True):
    ready: bool | None = None  # the API says to take unknown as ready


class Endpoint(Part, frozen=True):
    conditions: EndpointConditions = EndpointConditions()
    target_ref: Subject | None = None


class EndpointSlice(Tagged, frozen=True):
    endpoints: tuple[Endpoint, ...] | None = None


class BudgetSpec(Part, frozen=True):
    selector: Selector | None = None
    unhealthy_pod_eviction_policy: str = ""


class BudgetStatus(Status, frozen=True):
    disruptions_allowed: int = 0
    expected_pods: int = 0
    current_healthy: int = 0
    desired_healthy: int = 0


class PodDisruptionBudget(Tagged, frozen=True):
    spec: BudgetSpec = BudgetSpec()
    status: BudgetStatus = BudgetStatus()


class ClientConfig(Part, frozen=True):
    service: Named | None = None
    ca_bundle: str = ""  # public certificates, and the field that writers most often fight over


class APIService(Tagged, frozen=True):
    spec: ClientConfig = ClientConfig()


class WebhookRule(Part, frozen=True):
    api_groups: tuple[str, ...] = ()
    operations: tuple[str, ...] = ()
    resources: tuple[str, ...] = ()


class Webhook(Part, frozen=True):
    name: str = ""
    failure_policy: str = "Fail"
    client_config: ClientConfig = ClientConfig()
    rules: tuple[WebhookRule, ...] = ()
    namespace_selector: Selector | None = None
    object_selector: Selector | None = None


class WebhookConfiguration(Tagged, frozen=True):
    webhooks: tuple[Webhook, ...] = ()


class MutatingWebhookConfiguration(WebhookConfiguration, frozen=True):
    pass


class ValidatingWebhookConfiguration(WebhookConfiguration, frozen=True):
    pass


class ConversionWebhook(Part, frozen=True):
    client_config: ClientConfig = ClientConfig()


class Conversion(Part, frozen=True):
    strategy: str = ""
    webhook: ConversionWebhook = ConversionWebhook()


class DefinedNames(Part, frozen=True):
    kind: str = ""
    plural: str = ""
    short_names: tuple[str, ...] = ()


class Subresources(Part, frozen=True):
    status: Part | None = None


class DefinedVersion(Part, frozen=True):
    name: str = ""
    subresources: Subresources | None = None


class DefinitionSpec(Part, frozen=True):
    group: str = ""
    scope: str = ""
    names: DefinedNames = DefinedNames()
    versions: tuple[DefinedVersion, ...] = ()
    conversion: Conversion = Conversion()


class DefinitionStatus(Status, frozen=True):
    stored_versions: tuple[str, ...] = ()


class CustomResourceDefinition(Tagged, frozen=True):
    spec: DefinitionSpec = DefinitionSpec()
    status: DefinitionStatus = DefinitionStatus()

    @property
    def has_status(self) -> bool:
        return any(each.subresources and each.subresources.status is not None for each in self.spec.versions)
