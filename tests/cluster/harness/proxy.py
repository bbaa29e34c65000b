"""Proxies in front of a test's own API server: one that misbehaves on request, and a plain CONNECT tunnel."""

import asyncio
import select
import socket
import socketserver
import ssl
import threading
import time
from contextlib import suppress
from typing import NamedTuple

import aiohttp
from aiohttp import web


class Request(NamedTuple):
    at: float
    method: str
    path: str
    query: dict[str, str]
    headers: dict[str, str]


class FaultyProxy:
    """It ends TLS, so it passes tokens on, but no client certificate.

    `answer(request)` may return a status, or a status and headers, to send in the server's place.
    """

    def __init__(self, plane):
        self.answer = lambda request: None
        self.requests = []
        self.tear_at = None  # bytes; the first chunk that has them is cut off there, with its connection
        self._plane = plane
        self._transports = set()
        self._silenced = set()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self):
        self._thread.start()
        self._call(self._start())
        self.kubeconfig = self._plane.write_kubeconfig(server=self.url)
        return self

    def __exit__(self, *_):
        self._call(self._stop())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def cut(self):
        """Drop every connection."""
        self._call(self._abort())

    def silence(self):
        """The present connections stay open and carry nothing more, as after a load balancer's failover."""
        self._silenced |= self._transports

    def refuse(self, status, headers=None):
        self.answer = lambda request: (status, headers)
        self.cut()

    def mend(self):
        self.answer = lambda request: None

    def _call(self, work):
        asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _start(self):
        trust = ssl.create_default_context(cafile=self._plane.authority.own.certificate)
        self._upstream = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(ssl=trust, limit=0), timeout=aiohttp.ClientTimeout()
        )
        serving = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        serving.load_cert_chain(*self._plane.serving)
        self._runner = web.ServerRunner(web.Server(self._handle, handler_cancellation=True), shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, ssl_context=serving).start()
        self.url = f"https://127.0.0.1:{self._runner.addresses[0][1]}"

    async def _abort(self):
        while self._transports:
            self._transports.pop().abort()

    async def _stop(self):
        await self._abort()
        await self._runner.cleanup()
        await self._upstream.close()

    async def _handle(self, incoming):
        transport = incoming.transport
        self._transports.add(transport)
        request = Request(time.monotonic(), incoming.method, incoming.path, {**incoming.query}, {**incoming.headers})
        self.requests.append(request)
        await self._unless_silenced(transport)
        if answer := self.answer(request):
            status, headers = answer if isinstance(answer, tuple) else (answer, None)
            return web.Response(status=status, headers=headers, text="not JSON, as a load balancer would put it")
        response = web.StreamResponse()
        try:
            async with self._upstream.get(self._plane.url + incoming.raw_path, headers=incoming.headers) as upstream:
                response.set_status(upstream.status)
                await response.prepare(incoming)
                async for chunk in upstream.content.iter_any():
                    await self._unless_silenced(transport)
                    if self.tear_at and self.tear_at in chunk:
                        await response.write(chunk.partition(self.tear_at)[0])
                        self.tear_at = None
                        transport.close()
                        break
                    await response.write(chunk)
            await self._unless_silenced(transport)
        except (aiohttp.ClientError, ConnectionError):
            transport.abort()
        return response

    async def _unless_silenced(self, transport):
        if transport in self._silenced:
            await asyncio.Event().wait()


class Tunnel(socketserver.ThreadingTCPServer):
    """An HTTP proxy that joins every CONNECT to the test's API server, whichever host it names."""

    daemon_threads = True
    request_queue_size = 64

    def __init__(self, plane):
        super().__init__(("127.0.0.1", 0), _Join)
        self.port = plane.port
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.asked = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Join(socketserver.StreamRequestHandler):
    def handle(self):
        self.server.asked.append(self.rfile.readline().decode().split()[1])
        while self.rfile.readline().strip():
            pass
        with socket.create_connection(("127.0.0.1", self.server.port)) as upstream, suppress(OSError):
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            other = {self.connection: upstream, upstream: self.connection}
            while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                other[ready].sendall(data)
