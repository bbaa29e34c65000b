"""GET requests, with credentials that are kept fresh. There is no other verb: rolltrace only reads."""

import asyncio
import os
import ssl
import tempfile
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, TypeVar

import aiohttp
import msgspec
from kubernetes_asyncio.client import Configuration
from kubernetes_asyncio.client.rest import RESTClientObject
from msgspec.structs import replace
from multidict import CIMultiDict
from yarl import URL

from models.errors import InputError
from streamer.sources.cluster.access.clock import ServerClock
from streamer.sources.cluster.access.credentials import Credentials, Tls, obtain
from streamer.sources.cluster.access.failures import Failure, as_failures, refusal
from streamer.sources.cluster.access.kubeconfig import find_target
from streamer.sources.cluster.access.proxies import proxy_for
from streamer.sources.cluster.connection import Connection, Limits

T = TypeVar("T")
JSON = "application/json"
_RENEWAL_PAUSE = 2  # seconds; forty watches that are refused together run a plugin once
_LIST_SILENCE = 75  # seconds; the server gives up on a list after 60


class Client:
    def __init__(self, connection: Connection, limits: Limits) -> None:
        self.limits = limits
        self.clock = ServerClock()
        self._target = find_target(connection)
        # `kubectl config use-context` in another terminal must not move a running watch.
        self._connection = replace(connection, context=self._target.context)
        self._url = _server_url(self._target.cluster.server)
        self.server = str(self._url).rstrip("/")
        self._proxy = proxy_for(self._url, self._target.cluster.proxy_url, os.environ)
        self._credentials = Credentials([], expires=0)
        self._transports: dict[Tls, RESTClientObject] = {}
        self._renewal = asyncio.Lock()
        self._renewed = -float("inf")

    async def log_in(self) -> None:
        credentials = await obtain(self._target)
        if credentials.tls not in self._transports:
            self._transports[credentials.tls] = self._transport(credentials.tls)
        self._credentials = credentials
        # Older sessions can be closed: their watches have ended by the time two more certificates were issued.
        for tls in list(self._transports)[:-3]:
            if tls != credentials.tls:
                await self._transports.pop(tls).close()

    async def close(self) -> None:
        for transport in self._transports.values():
            await transport.close()

    async def get(self, path: str, shape: type[T], query: Mapping[str, str] = {}, accept: str = JSON) -> T:
        patience = _LIST_SILENCE if "labelSelector" in query or "limit" in query else self.limits.answer
        async with self.open(path, query, accept, answer=patience, silence=patience) as body:
            return msgspec.json.decode(await body.read(), type=shape)

    @asynccontextmanager
    async def open(
        self, path: str, query: Mapping[str, str], accept: str, *, answer: float, silence: float
    ) -> AsyncIterator[aiohttp.StreamReader]:
        """The body of a successful answer. Whatever goes wrong, while it is read too, is raised as a Failure."""
        if self._credentials.expires <= time.time():
            await self._renew()
        credentials = self._credentials
        headers: Any = CIMultiDict([*credentials.headers, ("Accept", accept), ("User-Agent", "rolltrace")])
        timeout = aiohttp.ClientTimeout(connect=self.limits.answer, sock_read=silence)
        with as_failures():
            sent = time.time()
            async with asyncio.timeout(answer):
                response: Any = await self._transports[credentials.tls].request(
                    "GET", self.server + path, {**query}, headers, _preload_content=False, _request_timeout=timeout
                )
            async with response:
                if response.status == 401:
                    credentials.expires = 0
                if response.status != 200:
                    wait = response.headers.get("Retry-After", "")
                    raise refusal(response.status, float(wait) if wait.isdecimal() else 0)
                self.clock.compare(response.headers.get("Date", ""), sent, time.time())
                yield response.content

    async def _renew(self) -> None:
        async with self._renewal:
            if self._credentials.expires > time.time() or time.monotonic() - self._renewed < _RENEWAL_PAUSE:
                return
            try:
                # Read again, so that a new `oc login` restores a watch whose token has expired.
                target = find_target(self._connection)
                if target.cluster.server == self._target.cluster.server:
                    self._target = target
                await self.log_in()
            except InputError as error:
                raise Failure(str(error)) from None
            finally:
                self._renewed = time.monotonic()

    def _transport(self, tls: Tls) -> RESTClientObject:
        cluster = self._target.cluster
        settings: Any = Configuration(host=self.server)
        settings.verify_ssl = not cluster.insecure_skip_tls_verify
        settings.tls_server_name = cluster.tls_server_name or None
        settings.disable_strict_ssl_verification = True  # Go accepts the older authorities that Python 3.13 does not
        settings.connection_pool_maxsize = 0  # no limit: each watch holds a connection
        settings.proxy = self._proxy
        settings.trust_env = False  # it would also bring in ~/.netrc
        # OpenSSL reads keys from files only. These last no longer than it takes to read them.
        with tempfile.TemporaryDirectory() as directory:
            for name, pem in (("ssl_ca_cert", tls.authority), ("cert_file", tls.certificate), ("key_file", tls.key)):
                if pem:
                    Path(directory, name).write_bytes(pem)
                    setattr(settings, name, str(Path(directory, name)))
            try:
                return RESTClientObject(settings)
            except ssl.SSLError:
                raise InputError("a certificate or key in the kubeconfig is not valid PEM, or they differ") from None


def _server_url(server: str) -> URL:
    try:
        url = URL(server if "://" in server else f"https://{server}")
        if url.host and url.scheme in ("http", "https"):
            return url.with_user(None)
    except ValueError:
        pass
    raise InputError("the kubeconfig's server is not an HTTP or HTTPS URL")
