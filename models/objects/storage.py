"""Claims, volumes and their classes. A volume's source and a class's parameters are not read: they can hold secrets."""

from msgspec import field

from models.objects.meta import Named, Other, Part, Selector, Status, Tagged
from models.objects.placement import NodeSelector
from models.objects.pods import Resources
from models.objects.quantities import Amounts


class Phased(Status, frozen=True):
    phase: str = ""


class ClaimSpec(Part, frozen=True):
    storage_class_name: str | None = None  # None takes the default class, and "" takes none
    volume_name: str = ""
    volume_mode: str = "Filesystem"
    access_modes: tuple[str, ...] = ()
    resources: Resources | None = None
    selector: Selector | None = None


class PersistentVolumeClaim(Other, frozen=True):
    spec: ClaimSpec = ClaimSpec()
    status: Phased = Phased()


class VolumeAffinity(Part, frozen=True):
    required: NodeSelector | None = None


class VolumeSpec(Part, frozen=True):
    storage_class_name: str = ""
    volume_mode: str = "Filesystem"
    access_modes: tuple[str, ...] = ()
    capacity: Amounts = {}
    claim_ref: Named | None = None
    node_affinity: VolumeAffinity = VolumeAffinity()


class PersistentVolume(Tagged, frozen=True):
    spec: VolumeSpec = field(default_factory=VolumeSpec)
    status: Phased = Phased()


class StorageClass(Tagged, frozen=True):
    provisioner: str = ""
    volume_binding_mode: str = ""
