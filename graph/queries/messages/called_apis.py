"""The webhooks and aggregated APIs that the API server calls: how errors name them, and which Service each uses."""

import re

from models.kinds import WEBHOOK_KINDS, kind_label
from models.objects.cluster import APIService, CustomResourceDefinition, WebhookConfiguration
from models.objects.meta import Named, Object
from models.refs import Ref
from models.state.store import ObjectStore

REGISTERING_KINDS = frozenset({*WEBHOOK_KINDS, "APIService", "CustomResourceDefinition"})

_WEBHOOK = re.compile(r'failed calling (?:admission )?webhook \\?"([^"\\]{1,253})')
_CONVERSION = re.compile(r"conversion webhook for ([\w.-]{1,253})/\w{1,63}, Kind=(\w{1,63}) failed")
_ADDRESS = re.compile(r"https://([a-z0-9-]{1,63})\.([a-z0-9-]{1,63})\.svc\b")
_DISCOVERY = "unable to retrieve the complete list of server APIs"
_GROUP_VERSION = re.compile(r"[:,] ([a-z0-9.-]{1,253})/(v\d\w{0,20})(?=: )")
_NO_BACKEND = re.compile(r'no endpoints available for service|service \\?"[^"]{1,64}" not found')


def callees_in(message: str) -> list[Ref]:
    """What an error says could not be called: the Service at its address, or else the APIService or webhook."""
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


def webhook_in(message: str) -> str:
    """The name of the admission webhook that an error says could not be called."""
    return found[1] if (found := _WEBHOOK.search(message)) else ""


def says_no_backend(message: str) -> bool:
    return _NO_BACKEND.search(message) is not None


def service_of(store: ObjectStore, callee: Ref) -> Ref | None:
    """The Service behind what `callees_in` gives."""
    called: Named | None = None
    if callee.kind == "Service":
        return callee
    if callee.kind == "webhook":
        configurations = (body for kind in WEBHOOK_KINDS for _, body in store.all(kind, WebhookConfiguration))
        hooks = (hook for body in configurations for hook in body.webhooks if hook.name == callee.name)
        called = next((hook.client_config.service for hook in hooks), None)
    elif callee.kind == "conversion":
        ref = store.catalog.definitions.get(kind_label(f"{callee.namespace}/", callee.name))
        definition = store.get(ref, CustomResourceDefinition) if ref else None
        called = definition.spec.conversion.webhook.client_config.service if definition else None
    elif api := store.get(callee, APIService):
        called = api.spec.service
    return Ref("Service", called.namespace, called.name) if called else None


def fails_closed(registration: Object, service: Ref) -> bool:
    """Whether the object has a webhook on this Service that makes requests fail when it is down."""
    if isinstance(registration, CustomResourceDefinition):
        return len({*(each.name for each in registration.spec.versions), *registration.status.stored_versions}) > 1
    hooks = registration.webhooks if isinstance(registration, WebhookConfiguration) else ()
    called = Named(service.name, service.namespace)
    return any(
        each.client_config.service == called and each.failure_policy != "Ignore" and each.rules for each in hooks
    )
