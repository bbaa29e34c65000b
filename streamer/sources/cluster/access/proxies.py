"""Choose a proxy by Go's rules. Python's know no CIDR ranges, which clusters' NO_PROXY lists are full of."""

from collections.abc import Mapping
from ipaddress import ip_address, ip_network

from yarl import URL

from models.errors import InputError


def proxy_for(server: URL, configured: str, environment: Mapping[str, str]) -> URL | None:
    def variable(name: str) -> str:
        return environment.get(name.upper()) or environment.get(name, "")

    exempt = ["localhost", "127.0.0.0/8", "::1", *variable("no_proxy").lower().split(",")]
    if not configured and any(_covers(entry.strip(), server) for entry in exempt):
        return None
    address = configured or variable(f"{server.scheme}_proxy")
    if not address:
        return None
    try:
        proxy = URL(address if "://" in address else f"http://{address}")
    except ValueError:
        raise InputError("the proxy's address is not a URL") from None
    if proxy.scheme not in ("http", "https"):
        raise InputError("only HTTP and HTTPS proxies are supported; `kubectl proxy` can bridge to another sort")
    return proxy


def _covers(entry: str, server: URL) -> bool:
    host = server.host or ""
    entry = entry.removesuffix(f":{server.port}")
    try:
        return entry == "*" or ip_address(host) in ip_network(entry.strip("[]"), strict=False)
    except ValueError:
        domain = entry.removeprefix("*")
        return bool(domain) and (host == domain or host.endswith(f".{domain.removeprefix('.')}"))
