"""What every object has: metadata and conditions."""

from typing import Any

from msgspec import Struct, field

from models.objects.times import Time, is_odd, settle_times
from models.scrubbing import scrub_on_creation


class Part(Struct, frozen=True, rename="camel", omit_defaults=True, gc=False):
    """A piece of an object. Parts form trees, so the garbage collector need not track them."""

    def __init_subclass__(cls) -> None:
        scrub_on_creation(cls)


class Dated(Part, frozen=True):
    """A part that has timestamps. They are put in UTC when it is created."""

    def __post_init__(self) -> None:
        settle_times(self)


class Named(Part, frozen=True):
    name: str = ""
    namespace: str = ""


class Owner(Part, frozen=True):
    api_version: str = ""
    kind: str = ""
    name: str = ""
    uid: str = ""
    controller: bool = False


class Manager(Part, frozen=True):
    """One entry of managedFields: who wrote, and when they last changed something."""

    manager: str = ""
    time: Time | None = None
    subresource: str = ""


class Annotations(Part, frozen=True):
    """An allow-list, because other annotations can hold a Secret's value."""

    revision: str = field(default="", name="deployment.kubernetes.io/revision")
    restarted_at: str = field(default="", name="kubectl.kubernetes.io/restartedAt")
    release_version: str = field(default="", name="release.openshift.io/version")
    rendered_for: str = field(default="", name="machineconfiguration.openshift.io/release-image-version")
    service_account: str = field(default="", name="kubernetes.io/service-account.name")
    helm_hook: str = field(default="", name="helm.sh/hook")
    helm_release: str = field(default="", name="meta.helm.sh/release-name")
    helm_namespace: str = field(default="", name="meta.helm.sh/release-namespace")
    hook_weight: str = field(default="", name="helm.sh/hook-weight")
    sync_wave: str = field(default="", name="argocd.argoproj.io/sync-wave")
    argo_hook: str = field(default="", name="argocd.argoproj.io/hook")
    scc: str = field(default="", name="openshift.io/scc")
    aws_role: str = field(default="", name="eks.amazonaws.com/role-arn")
    serving_cert: str = field(default="", name="service.beta.openshift.io/serving-cert-secret-name")
    minted_for: str = field(default="", name="cloudcredential.openshift.io/credentials-request")
    current_config: str = field(default="", name="machineconfiguration.openshift.io/currentConfig")
    desired_config: str = field(default="", name="machineconfiguration.openshift.io/desiredConfig")
    config_state: str = field(default="", name="machineconfiguration.openshift.io/state")
    config_reason: str = field(default="", name="machineconfiguration.openshift.io/reason")
    config_action: str = field(default="", name="machineconfiguration.openshift.io/post-config-action")
    current_image: str = field(default="", name="machineconfiguration.openshift.io/currentImage")
    desired_image: str = field(default="", name="machineconfiguration.openshift.io/desiredImage")
    desired_drain: str = field(default="", name="machineconfiguration.openshift.io/desiredDrain")
    applied_drain: str = field(default="", name="machineconfiguration.openshift.io/lastAppliedDrain")


class Metadata(Part, frozen=True):
    name: str = ""
    namespace: str = ""
    uid: str = ""
    resource_version: str = ""
    generation: int = 0
    creation_timestamp: Time | None = None
    deletion_timestamp: Time | None = None
    finalizers: tuple[str, ...] = ()
    labels: dict[str, str] = {}
    annotations: Annotations = Annotations()
    owner_references: tuple[Owner, ...] = ()
    managed_fields: tuple[Manager, ...] = ()


class Condition(Part, frozen=True):
    type: str = ""
    status: str = ""
    reason: str = ""
    message: str = ""
    last_transition_time: Time | None = None

    @property
    def words(self) -> str:
        """Such as "Available=False: 0 of 3 pods are ready"."""
        return ": ".join(filter(None, (f"{self.type}={self.status}", self.message or self.reason)))


class Status(Part, frozen=True):
    conditions: tuple[Condition, ...] = ()
    observed_generation: int = 0


class Object(Part, frozen=True):
    """Any object. Subclasses are tagged by `kind`, so that one pass over the JSON picks the struct."""

    api_version: str = ""
    metadata: Metadata = field(default_factory=Metadata)
    status: Status = Status()

    def settle_shared_times(self) -> None:
        """Call after decoding, to put the times in UTC.

        `Dated` parts do that themselves, but for these it would be too slow.
        """
        metadata = self.metadata
        born, ending = metadata.creation_timestamp, metadata.deletion_timestamp
        if (born and is_odd(born)) or (ending and is_odd(ending)):
            for part in (metadata, *metadata.managed_fields):
                settle_times(part)
        for condition in self.status.conditions:
            if condition.last_transition_time and is_odd(condition.last_transition_time):
                settle_times(condition)

    def condition(self, type: str, status: str | None = None) -> Condition | None:
        """The condition of this type; if `status` is given, only while it has that status."""
        for condition in self.status.conditions:
            if condition.type == type:
                return condition if status in (None, condition.status) else None
        return None


class Tagged(Object, frozen=True, tag_field="kind", tag=True):
    pass


class Other(Object, frozen=True):
    """An object that is read by convention: any custom resource, and the built-in kinds without a struct."""

    kind: str = ""
    kept: dict[str, Any] = {}  # its spec and status, cut down to what health and references read


class Undecoded(Part, frozen=True):
    """An object of any kind as it arrives, before its spec and status are cut down. It is never stored."""

    api_version: str = ""
    kind: str = ""
    metadata: Metadata = field(default_factory=Metadata)
    spec: Any = None
    status: Any = None


class Requirement(Part, frozen=True):
    key: str = ""
    operator: str = ""
    values: tuple[str, ...] = ()


class Selector(Part, frozen=True):
    match_labels: dict[str, str] = {}
    match_expressions: tuple[Requirement, ...] = ()

    def matches(self, labels: dict[str, str]) -> bool:
        return self.match_labels.items() <= labels.items() and all(
            (labels.get(each.key) in each.values if each.operator in ("In", "NotIn") else each.key in labels)
            == (each.operator in ("In", "Exists"))
            for each in self.match_expressions
        )
