"""Turn a kubeconfig's user into what a request carries."""

import asyncio
import math
import os
import time
from base64 import b64decode, b64encode
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import msgspec
from msgspec import Struct

from models.errors import InputError
from models.objects.times import Time
from streamer.sources.cluster.access.kubeconfig import Plugin, Server, Target, User

_REREAD_FILE = 60  # seconds; the kubelet replaces a pod's token well before it expires
_PLUGIN_LIMIT = 300  # seconds, enough to log in through a browser


class Tls(Struct, frozen=True):
    """PEM, or empty."""

    authority: bytes = b""
    certificate: bytes = b""
    key: bytes = b""


class Credentials(Struct):
    headers: list[tuple[str, str]]
    tls: Tls = Tls()
    expires: float = math.inf


class _Issued(Struct, rename="camel"):
    token: str = ""
    client_certificate_data: str = ""
    client_key_data: str = ""
    expiration_timestamp: Time | None = None


class _ExecCredential(Struct):
    status: _Issued


async def obtain(target: Target) -> Credentials:
    cluster, user = target.cluster, target.user
    headers = _impersonation(user)
    if cluster.server.startswith("http://"):  # kubectl sends no credentials in the clear
        return Credentials(headers)
    authority = _pem(cluster.certificate_authority_data, cluster.certificate_authority, "certificate-authority")
    if authority and cluster.insecure_skip_tls_verify:
        raise InputError("the kubeconfig gives both a certificate-authority and insecure-skip-tls-verify; drop one")
    certificate = _pem(user.client_certificate_data, user.client_certificate, "client-certificate")
    key = _pem(user.client_key_data, user.client_key, "client-key")
    token, expires = user.token, math.inf
    if user.token_file and (not token or os.access(user.token_file, os.R_OK)):
        token, expires = _file(user.token_file, "tokenFile").decode(errors="replace"), time.time() + _REREAD_FILE
    elif user.auth_provider and not token:
        if user.auth_provider.name != "oidc":
            raise InputError("the kubeconfig uses an auth-provider that kubectl has dropped; use an exec plugin")
        token, expires = user.auth_provider.config.get("id-token", ""), time.time() + _REREAD_FILE
    elif user.exec and not (token or certificate or user.username):
        issued = await _run(user.exec, cluster, authority)
        token, certificate, key = issued.token, issued.client_certificate_data.encode(), issued.client_key_data.encode()
        expires = issued.expiration_timestamp.timestamp() if issued.expiration_timestamp else math.inf
    if token:
        headers.append(("Authorization", f"Bearer {token.strip()}"))
    elif user.username:
        headers.append(("Authorization", f"Basic {b64encode(f'{user.username}:{user.password}'.encode()).decode()}"))
    if not all(value.isprintable() for _, value in headers):
        raise InputError("the token, or the name to impersonate, holds a line break or another control character")
    return Credentials(headers, Tls(authority, certificate, key), expires)


def _impersonation(user: User) -> list[tuple[str, str]]:
    headers = [("Impersonate-User", user.as_user), ("Impersonate-Uid", user.as_uid)]
    headers += [("Impersonate-Group", group) for group in user.as_groups]
    for key, values in user.as_user_extra.items():
        headers += [(f"Impersonate-Extra-{quote(key, safe='')}", value) for value in values]
    return [(name, value) for name, value in headers if value]


def _pem(data: str, path: str, field: str) -> bytes:
    try:
        return b64decode(data) if data or not path else _file(path, field)
    except ValueError:
        raise InputError(f"the kubeconfig's {field}-data is not base64") from None


def _file(path: str, field: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        # The message leaves out the path, because it may be a secret that was pasted into the wrong field.
        raise InputError(f"cannot read the file that the kubeconfig gives as {field}: {error.strerror}") from None


async def _run(plugin: Plugin, cluster: Server, authority: bytes) -> _Issued:
    """kubernetes_asyncio's runner hides a plugin's prompts, gives it no cluster, and cannot be cancelled."""
    interactive = plugin.interactive_mode != "Never" and os.isatty(0)
    spec: dict[str, object] = {"interactive": interactive}
    if plugin.provide_cluster_info:
        config = next((e.extension for e in cluster.extensions if e.name == "client.authentication.k8s.io/exec"), None)
        shown = msgspec.structs.replace(cluster, certificate_authority="", extensions=())
        spec["cluster"] = msgspec.to_builtins(shown) | {"certificate-authority-data": authority, "config": config}
    request = msgspec.json.encode({"apiVersion": plugin.api_version, "kind": "ExecCredential", "spec": spec})
    variables = {each.name: each.value for each in plugin.env} | {"KUBERNETES_EXEC_INFO": request.decode()}
    name = f"the kubeconfig's credential plugin {Path(plugin.command).name}"
    try:
        process = await asyncio.create_subprocess_exec(
            plugin.command,
            *plugin.args,
            env=os.environ | variables,
            stdin=None if interactive else asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
        )
    except OSError as error:
        raise InputError(f"cannot run {name}: {error.strerror}") from None
    try:
        output, _ = await asyncio.wait_for(process.communicate(), _PLUGIN_LIMIT)
    except TimeoutError:
        raise InputError(f"{name} gave no answer in {_PLUGIN_LIMIT} s") from None
    finally:
        with suppress(ProcessLookupError):
            process.kill()
    if process.returncode:
        raise InputError(f"{name} failed with exit status {process.returncode}")
    try:
        return msgspec.json.decode(output, type=_ExecCredential).status
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise InputError(f"{name} did not print an ExecCredential") from None
