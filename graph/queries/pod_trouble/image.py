"""Why an image cannot be pulled. No object holds the registry's answer, so this reads the runtime's message."""

import re
from dataclasses import replace

from graph.queries.pod_trouble.cause import Cause, Wait, is_current, quoted, warnings_of
from models.objects.pods import Pod, Waiting
from models.refs import Ref
from models.state.store import ObjectStore
from models.words import gist, listing

PULL_FAILURES = frozenset({"ErrImagePull", "ImagePullBackOff", "RegistryUnavailable", "SignatureValidationFailed"})

# In the words of containerd, CRI-O and Docker.
_NO_HOST = re.compile(r"no such host|lookup \S+ .{0,120}(?:server misbehaving|name resolution|i/o timeout|Try again)")
_LIMITED = re.compile(r"(?i)toomanyrequests|Too Many Requests|rate limit|pull QPS exceeded")
_DENIED = re.compile(
    r"(?i)unauthorized|forbidden|denied|authentication required|authorization failed|no basic auth credentials"
    r"|invalid username|insufficient_scope"
)
_NO_PLATFORM = re.compile(r"no match(?:ing manifest)? for|no image found in (?:manifest list|image index)")
_NOT_FOUND = re.compile(r"(?i)not ?found|manifest unknown|name unknown|does not exist")
_UNTRUSTED = re.compile(r"x509: [^:]*|server gave HTTP response to HTTPS client")
_NO_ANSWER = re.compile(
    r"connection refused|i/o timeout|no route to host|network is unreachable|handshake timeout|Client\.Timeout"
    r"|connection reset|\b50[0234] [A-Z][A-Za-z ]+"
)
_BARE_BACK_OFF = re.compile(r'Back-off pulling image "[^"]*"')
_REPEATED = 3  # pulls, which take the kubelet about 45 s


def image_cause(store: ObjectStore, ref: Ref, pod: Pod, container: str, waiting: Waiting) -> Cause:
    image = pod.spec.container(container).image
    failures = [each for each in warnings_of(store, ref, "Failed") if "pull image" in each.message]
    event = next((each for each in failures if image in each.message), failures[0] if failures else None)
    error = _BARE_BACK_OFF.sub("", waiting.message) or (event.message if event else "")
    cause = _by_error(store, ref, pod, image, error, repeated=sum(each.count for each in failures) >= _REPEATED)
    return replace(cause, evidence=quoted(event))


def pull_cause(store: ObjectStore, ref: Ref) -> Cause | None:
    """The kubelet's last Event on the pod says that it pulls an image. A large one takes many minutes."""
    said = store.events.about(ref)
    pulling = said.get("Pulling")
    if pulling is None or not is_current(store, pulling):
        return None
    ends = [each for reason in ("Pulled", "Failed") if (each := said.get(reason))]
    if any(each.last > pulling.last or (each.last == pulling.last and each.count >= pulling.count) for each in ends):
        return None
    words = f"the kubelet is still {pulling.message[:1].lower()}{pulling.message[1:]}"
    remedy = "Check the image's size, and the speed of the registry and of the node's network."
    return Cause("pulling", words, remedy, Wait.MAINTENANCE, evidence=quoted(pulling))


def registry_of(image: str) -> str:
    host, slash, _ = image.partition("/")
    return host if slash and ("." in host or ":" in host or host == "localhost") else "docker.io"


def _by_error(store: ObjectStore, ref: Ref, pod: Pod, image: str, error: str, repeated: bool) -> Cause:
    registry, failed = registry_of(image), f"the image {image} cannot be pulled"
    repository = re.split("[:@]", image.removeprefix(f"{registry}/"))[0]
    text = error.replace(f"/{repository}", "")  # its name could hold any of the words below
    if _NO_HOST.search(text):
        certain = "no such host" in text or repeated
        words = f"{failed}, as DNS does not resolve its registry {registry}"
        remedy = "Correct the registry's name in the image, or the nodes' DNS."
        return Cause("image", words, remedy, Wait.PROVEN if certain else Wait.UNPROVEN, certain, ("dns", registry))
    if limited := _LIMITED.search(text):
        words, remedy = (
            f"{failed}, as pulls from {registry} are rate-limited ({limited[0]})",
            "Log in, or use a mirror.",
        )
        return Cause("image", words, remedy, shared=("limit", registry))
    if _NO_PLATFORM.search(text):
        words = f"the image {image} is not built for the platform of Node/{pod.spec.node_name}"
        return Cause("image", words, "Build it for that platform, or select other nodes.", Wait.PROVEN, True, image)
    if _DENIED.search(text):
        return _denied(store, ref, pod, image, may_not_exist="does not exist" in text)
    if _NOT_FOUND.search(text):
        remedy = "Correct the image's name or tag in the pod template, or push that image."
        return Cause("image", f"the image {image} does not exist in its registry", remedy, Wait.PROVEN, True, image)
    if untrusted := _UNTRUSTED.search(text):
        words = f"{failed}, as the node does not trust {registry}: {untrusted[0].strip()}"
        remedy = "Give the registry a valid certificate, or add its CA to the nodes."
        return Cause("image", words, remedy, Wait.PROVEN, True, ("tls", registry))
    if silent := _NO_ANSWER.search(text):
        words = f"{failed}, as its registry {registry} does not answer ({silent[0].strip()})"
        remedy = f"Check {registry}, and the proxy and firewall between it and the nodes."
        return Cause("image", words, remedy, Wait.PROVEN if repeated else Wait.UNPROVEN, shared=("down", registry))
    return Cause("image", f"{failed}: {gist(error, 200)}" if error else failed, shared=image)


def _denied(store: ObjectStore, ref: Ref, pod: Pod, image: str, may_not_exist: bool) -> Cause:
    registry = registry_of(image)
    secrets = [Ref("Secret", ref.namespace, each.name) for each in pod.spec.image_pull_secrets]
    told = " ".join(each.message for each in warnings_of(store, ref, "FailedToRetrieveImagePullSecret"))
    missing = [each for each in secrets if store.absent(each) or each.name in re.findall(r"[a-z0-9.-]+", told)]
    if missing:
        why, remedy = f"the pull secret {listing(missing)} does not exist", f"Create {missing[0]} for {registry}."
    elif secrets:
        why = f"{listing(secrets)} holds no credentials that it accepts"
        remedy = f"Renew the credentials for {registry} in {secrets[0]}."
    else:
        why = "the pod has no pull secret"
        remedy = f"Add a Secret with credentials for {registry} to the pod template's imagePullSecrets."
    words = f"{registry} denies access to the image {image}, and {why}"
    if may_not_exist:  # Docker Hub gives one answer for both
        words, remedy = (
            f"{words}; or that repository does not exist",
            f"Check the image's name. If it is right: {remedy}",
        )
    shared = (registry, ref.namespace, why, image if may_not_exist else "")
    return Cause("image", words, remedy, Wait.PROVEN, True, shared, upstream=tuple(secrets))
