"""Why a request failed, in our own words, because a server's or a library's message can quote a credential."""

import asyncio
import os
import random
import socket
import ssl
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from http.client import responses
from typing import TypeVar

import aiohttp
import msgspec

T = TypeVar("T")
_ATTEMPTS = 5


class Failure(Exception):
    """A failed request, which may succeed on a retry. `status` is the HTTP status, or 0 if there was none."""

    def __init__(self, reason: str, status: int = 0, retry_after: float = 0.0) -> None:
        super().__init__(reason)
        self.status = status
        self.retry_after = retry_after


class Cut(Failure):
    """The other end closed the connection, so everything that it had sent until then has arrived."""


class Ended(Cut):
    """The server ended a watch before its time: it is stopping, or the kind's CRD changed or was deleted."""

    def __init__(self) -> None:
        super().__init__("the server ended the watch")


class Unreadable(Failure):
    """The answer cannot be read, and asking for the same again would not help."""


class TooMany(Failure):
    """A kind that nobody asked for has more objects than the limit."""


def refusal(status: int, retry_after: float = 0.0) -> Failure:
    return Failure(f"the server answered {status} {responses.get(status, '')}".strip(), status, retry_after)


def pause_after(failure: Failure, attempt: int, longest: float) -> float:
    """Seconds before the next try. The jitter keeps the watches from all returning to a new server at once."""
    return min(failure.retry_after, 300) + min(0.25 * 2.0 ** min(attempt, 16), longest) * random.uniform(0.5, 1)


async def with_retries(request: Callable[[], Awaitable[T]], retry_on: tuple[int, ...]) -> T:
    """Retry for a few seconds while the server is busy, or while its error may be temporary."""
    for attempt in range(_ATTEMPTS - 1):
        try:
            return await request()
        except Failure as failure:
            if isinstance(failure, TooMany) or (failure.status < 500 and failure.status not in (429, *retry_on)):
                raise
            await asyncio.sleep(pause_after(failure, attempt, longest=2))
    return await request()


@contextmanager
def as_failures() -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise Failure("the server went silent") from None
    except aiohttp.ClientConnectorCertificateError as error:
        detail = getattr(error.certificate_error, "verify_message", "")
        raise Failure(f"the server's certificate is not trusted ({detail})") from None
    except aiohttp.ClientHttpProxyError as error:
        raise Failure(f"the proxy answered {error.status}") from None
    except aiohttp.ClientProxyConnectionError as error:
        raise Failure(f"the proxy cannot be reached ({_cause(error.os_error)})") from None
    except aiohttp.ClientConnectorError as error:
        raise Failure(_cause(error.os_error)) from None
    except (aiohttp.ClientPayloadError, aiohttp.ServerDisconnectedError):
        raise Cut("the connection was cut") from None
    except (aiohttp.ClientError, OSError):
        raise Failure("the connection broke") from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise Unreadable("the answer is not that of a Kubernetes API server") from None


def _cause(error: OSError) -> str:
    if isinstance(error, socket.gaierror):
        return "the host name does not resolve"
    if isinstance(error, ssl.SSLError):
        return "the TLS handshake failed"
    return os.strerror(error.errno).lower() if error.errno else "the connection failed"
