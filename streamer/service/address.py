"""Where the service listens."""

import re
from typing import NamedTuple

from models.errors import InputError

_SPELLING = re.compile(r"(?:(?P<host>[\w.-]*):|\[(?P<ipv6>[\w:.%]+)\]:)?(?P<port>[0-9]{1,5})")


class Address(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def parse_address(text: str) -> Address:
    """Read `[HOST:]PORT`. Only a host that is spelled out opens the service to other machines."""
    spelled = _SPELLING.fullmatch(text.strip())
    if not spelled or int(spelled["port"]) > 65535:
        raise InputError(f"{text!r} is not [HOST:]PORT; write it like 8080, 0.0.0.0:8080 or [::1]:8080")
    return Address(spelled["host"] or spelled["ipv6"] or "127.0.0.1", int(spelled["port"]))
