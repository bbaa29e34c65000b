"""Why no volume binds a pod's claim, or why a volume does not attach or mount."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from graph.engine.claims import evidence
from graph.queries.messages import missing_object
from graph.queries.pod_trouble.cause import Cause, Wait, quoted, warnings_of
from graph.queries.pod_trouble.quotas import claim_quota_cause
from graph.queries.pod_trouble.selectors import spell_selector
from models.objects.pods import Pod
from models.objects.quantities import amount
from models.objects.storage import PersistentVolume, PersistentVolumeClaim, StorageClass
from models.refs import Ref
from models.state.store import ObjectStore
from models.words import gist, listing

_NO_PROVISIONER = "kubernetes.io/no-provisioner"
_ABOUT_VOLUMES = re.compile(r"(?i)PersistentVolumeClaim|persistent volumes|free storage|VolumeBinding")
_NO_CLASS = re.compile(r'storageclass\S* "[^"]*" not found')
_WILL_NOT_MOUNT = re.compile(
    r"hostPath type check failed|non-existent \w+ key|access denied|[Pp]ermission denied|wrong fs type|bad option"
    r"|path \"[^\"]*\" does not exist|reason given by server"
)
_MOST_COMPARED = 100


def claims_of(ref: Ref, pod: Pod) -> Iterator[Ref]:
    for volume in pod.spec.volumes:
        if volume.persistent_volume_claim:
            yield Ref("PersistentVolumeClaim", ref.namespace, volume.persistent_volume_claim.claim_name)
        elif volume.ephemeral:
            yield Ref("PersistentVolumeClaim", ref.namespace, f"{ref.name}-{volume.name}")


def bound_volumes(store: ObjectStore, ref: Ref, pod: Pod) -> Iterator[tuple[Ref, PersistentVolume]]:
    claims = (store.get(each, PersistentVolumeClaim) for each in claims_of(ref, pod))
    refs = (Ref("PersistentVolume", "", each.spec.volume_name) for each in claims if each)
    return ((each, volume) for each in refs if (volume := store.get(each, PersistentVolume)))


def claim_cause(store: ObjectStore, ref: Ref, pod: Pod, message: str) -> Cause | None:
    """`message` is the scheduler's. It has none while it waits for a volume to be made for the node that it chose."""
    for claim_ref in claims_of(ref, pod):
        claim = store.get(claim_ref, PersistentVolumeClaim)
        if claim is None:
            if store.absent(claim_ref) and (cause := claim_quota_cause(store, claim_ref)):
                return cause
        elif claim.metadata.deletion_timestamp:
            remedy = "Save the volume's data if you need it. Then let the deletion finish, and create the claim again."
            return _of_claim(claim_ref, f"{claim_ref} is being deleted", remedy)
        elif claim.status.phase == "Lost":
            words = f"{claim_ref} has lost its volume {claim.spec.volume_name}"
            return _of_claim(claim_ref, words, "Create that PersistentVolume again, for the same storage.")
        elif claim.status.phase != "Bound" and _is_waited_for(store, claim_ref, message):
            return _unbound(store, claim_ref, claim)
    return None


def mount_cause(store: ObjectStore, ref: Ref) -> Cause | None:
    """Healthy pods wait minutes for a volume to move between nodes, so only a few errors prove a fault."""
    events = warnings_of(store, ref, "FailedAttachVolume", "FailedMount", "FailedMapVolume")
    # This one only says that another error has lasted.
    event = min(events, key=lambda each: "Unable to attach or mount" in each.message, default=None)
    if event is None:
        return None
    proven = _WILL_NOT_MOUNT.search(event.message) is not None
    remedy = "Correct the volume's source in the pod template or the PersistentVolume." if proven else ""
    if "Multi-Attach" in event.message:
        remedy = "The volume can be used on one node at a time. Stop the pod that holds it, or use ReadWriteMany."
    verb = "attached" if event.reason == "FailedAttachVolume" else "mounted"
    return Cause(
        "mount",
        f"a volume cannot be {verb}: {gist(event.message)}",
        remedy,
        Wait.PROVEN if proven else Wait.UNPROVEN,
        needs_action=proven,
        shared=missing_object(event.message, ref.namespace),
        evidence=quoted(event),
    )


def _is_waited_for(store: ObjectStore, ref: Ref, message: str) -> bool:
    """Whether the pod waits for the claim. With WaitForFirstConsumer, the claim may instead be waiting for the pod."""
    if message:
        return _ABOUT_VOLUMES.search(message) is not None
    return _is_being_provisioned(store, ref)


def _is_being_provisioned(store: ObjectStore, ref: Ref) -> bool:
    return any("Provisioning" in reason for reason in store.events.about(ref))


def waits_for_consumer(store: ObjectStore, ref: Ref, claim: PersistentVolumeClaim) -> bool:
    """Its class makes a volume only once a pod uses the claim, so staying Pending is no fault."""
    storage_class = store.get(Ref("StorageClass", "", claim.spec.storage_class_name or ""), StorageClass)
    modes = (storage_class and storage_class.volume_binding_mode, *store.events.about(ref))
    return claim.status.phase == "Pending" and "WaitForFirstConsumer" in modes and not _is_being_provisioned(store, ref)


def _unbound(store: ObjectStore, ref: Ref, claim: PersistentVolumeClaim) -> Cause:
    name = claim.spec.storage_class_name
    class_ref = Ref("StorageClass", "", name or "")
    storage_class = store.get(class_ref, StorageClass)
    failure = next(iter(warnings_of(store, ref, "ProvisioningFailed")), None)
    no_class = (
        name and not storage_class and (store.absent(class_ref) or (failure and _NO_CLASS.search(failure.message)))
    )
    static = not name or claim.spec.volume_name or (storage_class and storage_class.provisioner == _NO_PROVISIONER)
    if no_class and not any(
        each.spec.storage_class_name == name for _, each in store.all("PersistentVolume", PersistentVolume)
    ):
        others = sorted(each.ref.name for each in store.of_kind("StorageClass"))
        return Cause(
            "claim",
            f"{ref} asks for the storage class {name}, which does not exist"
            + (f" (the cluster has {listing(others)})" if others else ""),
            f"Create {class_ref}, or create the claim again with a class that exists; it holds no data yet.",
            Wait.PROVEN,
            needs_action=True,
            shared=class_ref,
            object=ref,
            evidence=quoted(failure),
        )
    if (static or no_class) and store.coverage.has_state("PersistentVolume"):
        return _no_volume_fits(store, ref, claim)
    if failure:
        words = f"no volume can be made for {ref}: {gist(failure.message)}"
        proven = failure.count >= 3 and not re.search("(?i)deadline|timed? ?out|in progress|Aborted", failure.message)
        remedy = f"Correct {class_ref} or the claim, or repair the provisioner."
        wait = Wait.PROVEN if proven else Wait.UNPROVEN
        return Cause("claim", words, remedy, wait, shared=class_ref, object=ref, evidence=quoted(failure))
    if static:
        return Cause("claim", f"{ref} is not bound, and no storage class makes a volume for it", object=ref)
    maker = f"the provisioner {storage_class.provisioner}" if storage_class else f"the provisioner of {class_ref}"
    remedy = f"Check that {maker} is installed and running."
    return Cause("claim", f"{maker} has not made a volume for {ref}", remedy, shared=class_ref, object=ref)


def _no_volume_fits(store: ObjectStore, ref: Ref, claim: PersistentVolumeClaim) -> Cause:
    """Name the PersistentVolume that is closest to fitting the claim. On a tie, prefer one that is not bound."""
    named = claim.spec.volume_name
    volumes = [each for each in store.all("PersistentVolume", PersistentVolume) if named in ("", each[0].name)]
    free = islice((each for each in volumes if each[1].spec.claim_ref is None), _MOST_COMPARED)
    held = islice((each for each in volumes if each[1].spec.claim_ref), _MOST_COMPARED)
    compared = [(list(_mismatches(ref, claim, volume)), name, volume) for name, volume in chain(free, held)]
    if not compared:
        words = f"asks for the volume {named}, which does not exist" if named else "has no PersistentVolume to bind"
        words += "" if named or claim.spec.storage_class_name else ", and no storage class to make one"
        return _of_claim(ref, f"{ref} {words}", "Create a PersistentVolume for it, or use a class with a provisioner.")
    compared.sort(key=lambda each: (len(each[0]), each[2].spec.claim_ref is not None, each[2].status.phase, each[1]))
    mismatches, closest, volume = compared[0]
    if not mismatches:
        words = f"{ref} is not bound, although {closest} fits it"
        return Cause("claim", words, f"Check that the pod may run where {closest}'s node affinity says.", object=ref)
    remedy = "Create a PersistentVolume that fits the claim, or create the claim again to fit a volume."
    if volume.spec.claim_ref and volume.status.phase == "Released":
        remedy += f" Removing claimRef from {closest} frees it, and hands its old data to this claim."
    facts = tuple(evidence(None, name, " and ".join(each)) for each, name, _ in compared[:3] if each)
    words = f"no volume can bind {ref}: {closest} {' and '.join(mismatches)}"
    return Cause("claim", words, remedy, Wait.PROVEN, needs_action=True, shared=ref, object=ref, evidence=facts)


def _mismatches(ref: Ref, claim: PersistentVolumeClaim, volume: PersistentVolume) -> Iterator[str]:
    wants, has = claim.spec, volume.spec
    if has.claim_ref:
        holder = Ref("PersistentVolumeClaim", has.claim_ref.namespace, has.claim_ref.name)
        if volume.status.phase == "Released":
            yield f"is Released, and still held by the deleted claim {holder.namespace}/{holder.name}"
        elif holder != ref:
            yield f"is already bound to another claim, {holder.namespace}/{holder.name}"
    if has.storage_class_name != (wants.storage_class_name or ""):
        yield f'has the storage class "{has.storage_class_name}", not "{wants.storage_class_name or ""}"'
    asked = ((wants.resources and wants.resources.requests) or {}).get("storage", 0)
    if amount(capacity := has.capacity.get("storage", asked)) < amount(asked):
        yield f"has a capacity of only {capacity}, and the claim asks for {asked}"
    if lacking := [each for each in wants.access_modes if each not in has.access_modes]:
        yield f"has the access mode {listing(has.access_modes)}, and the claim asks for {listing(lacking)}"
    if wants.selector and not wants.selector.matches(volume.metadata.labels):
        yield f"has no labels that match the claim's selector {spell_selector(wants.selector)}"
    if has.volume_mode != wants.volume_mode:
        yield f"has the volume mode {has.volume_mode}, not {wants.volume_mode}"


def _of_claim(ref: Ref, words: str, remedy: str) -> Cause:
    return Cause("claim", words, remedy, Wait.PROVEN, needs_action=True, shared=ref, object=ref)
