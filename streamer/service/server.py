"""The routes, and the server that answers them."""

import ipaddress
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import structlog
from aiohttp import web
from aiohttp.typedefs import Handler

from models.errors import InputError
from streamer.live.follower import Follower
from streamer.service.address import Address
from streamer.service.live_page import LivePage
from streamer.service.metrics import metrics_text
from streamer.service.staleness import staleness
from streamer.views.formats.json import as_json
from streamer.views.html import Alarm, Live

_PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8"


def application(follower: Follower, page: LivePage) -> web.Application:
    async def alive(_: web.Request) -> web.Response:
        return web.Response(text="ok\n")

    async def ready(_: web.Request) -> web.Response:
        if follower.synced and follower.cluster.health.connected:
            return web.Response(text="ok\n")
        return web.Response(status=503, text="the API server is away\n" if follower.synced else "still listing\n")

    async def metrics(_: web.Request) -> web.Response:
        text = metrics_text(follower.reports.recent(), follower.cluster.health)
        return web.Response(body=text, headers={"Content-Type": _PROMETHEUS_TEXT})

    async def report(_: web.Request) -> web.Response:
        return web.Response(body=as_json(follower.reports.recent(), -1).encode(), content_type="application/json")

    async def home(_: web.Request) -> web.Response:
        cluster = follower.cluster
        alarm = staleness(page.open_gaps, cluster.health, cluster.now())
        if follower.synced and not alarm and (error := cluster.namespace_error()):
            alarm = Alarm("Nothing to watch", str(error))
        html = await page.html(Live(follower.synced, alarm))
        return web.Response(body=html.encode(errors="replace"), content_type="text/html", charset="utf-8")

    app = web.Application()
    routes = {"/": home, "/healthz": alive, "/readyz": ready, "/metrics": metrics, "/report.json": report}
    app.add_routes(web.get(path, handler) for path, handler in routes.items())
    return app


@asynccontextmanager
async def serving(app: web.Application, address: Address) -> AsyncIterator[None]:
    if _is_loopback(address.host):
        app.middlewares.append(_local_names_only)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, *address).start()
        except (OSError, UnicodeError) as error:
            number = getattr(error, "errno", None) or 0
            reason = os.strerror(number).lower() if number > 0 else "there is no such host"
            raise InputError(f"cannot listen on {address}: {reason}") from None
        structlog.get_logger().info("listening", url=f"http://{Address(*runner.addresses[0][:2])}/")
        yield
    finally:
        await runner.cleanup()


@web.middleware
async def _local_names_only(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Otherwise a web page could read the report, by pointing its own host name at the loopback address."""
    name = request.host if request.host.endswith("]") else request.host.rsplit(":", 1)[0]
    if not _is_loopback(name.strip("[]")):
        raise web.HTTPForbidden(text="this service answers only to localhost\n")
    return await handler(request)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
