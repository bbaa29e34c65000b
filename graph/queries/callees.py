"""What the API server calls out to, as its errors name it and as objects register it."""

import re
from collections.abc import Iterator

from models.objects.cluster import APIService, CustomResourceDefinition, WebhookConfiguration
from models.objects.meta import Named, Object
from models.refs import Ref

REGISTERING_KINDS = frozenset(
    {"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", "APIService", "CustomResourceDefinition"}
)

_WEBHOOK = re.compile(r'failed calling (?:admission )?webhook \\?"([^"\\]{1,253})')
_CONVERSION = re.compile(r"conversion webhook for ([\w.-]{1,253})/\w{1,63}, Kind=(\w{1,63}) failed")
_ADDRESS = re.compile(r"https://([a-z0-9-]{1,63})\.([a-z0-9-]{1,63})\.svc\b")
_DISCOVERY = "unable to retrieve the complete list of server APIs"
_GROUP_VERSION = re.compile(r"[:,] ([a-z0-9.-]{1,253})/(v\d\w{0,20})(?=: )")
_NO_BACKEND = re.compile(r'no endpoints available for service|service \\?"[^"]{1,64}" not found')


def callees_in(message: str) -> list[Ref]:
    """A Service where the message gives its address. Otherwise a name that `registered_by` also gives."""
    if _DISCOVERY in message:
        named = _GROUP_VERSION.findall(message.partition(_DISCOVERY)[2])
        return [Ref("APIService", "", f"{version}.{group}") for group, version in dict.fromkeys(named)]
    if "webhook" not in message:
        return []
    if found := _WEBHOOK.search(message):
        callee = Ref("webhook", "", found[1])
    elif found := _CONVERSION.search(message):
        callee = Ref("conversion", found[1], found[2])
    else:
        return []
    address = _ADDRESS.search(message, found.end())
    return [Ref("Service", address[2], address[1]) if address else callee]


def says_no_backend(message: str) -> bool:
    return _NO_BACKEND.search(message) is not None


def registered_by(ref: Ref, body: Object) -> Iterator[tuple[Ref, Ref]]:
    """Each callee that an object registers, with its Service."""
    calls: list[tuple[Ref, Named | None]] = []
    match body:
        case WebhookConfiguration():
            calls = [(Ref("webhook", "", each.name), each.client_config.service) for each in body.webhooks]
        case APIService():
            calls = [(ref, body.spec.service)]
        case CustomResourceDefinition(spec=spec):
            calls = [(Ref("conversion", spec.group, spec.names.kind), spec.conversion.webhook.client_config.service)]
    return ((callee, Ref("Service", service.namespace, service.name)) for callee, service in calls if service)
