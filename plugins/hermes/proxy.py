"""Which proxy leads to Chorus, by the rules of `src/network/proxy.ts`."""

from __future__ import annotations

import os
import re
from base64 import b64encode
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import NamedTuple
from urllib.parse import SplitResult, unquote_to_bytes, urlsplit

from .errors import ChorusError


class Proxy(NamedTuple):
    # Without user and password.
    url: SplitResult
    variable: str
    headers: dict[str, str]

    def __str__(self) -> str:
        return f"the proxy {self.url.scheme}://{self.url.netloc} in {self.variable}"

    def remedy(self, status: int, host: str) -> str:
        """For an answer that is the proxy's own."""
        remedies = {
            403: f" Have the proxy allow {host}, or add {host} to NO_PROXY.",
            407: f" Put the user and password in {self.variable}, percent-encoded.",
        }
        return remedies.get(status, "")


def port_of(url: SplitResult) -> int:
    return url.port or (443 if url.scheme == "https" else 80)


def _look_up(name: str) -> tuple[str, str]:
    """The variable and its value. Lower case wins, and an empty one counts as unset."""
    spelling = name if os.environ.get(name, "").strip() else name.upper()
    return spelling, os.environ.get(spelling, "").strip()


def _bare(host: str) -> str:
    return re.sub(r"^\*?\.|\.$|[\[\]]", "", host.lower())


def _as_address(host: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None


def _is_this_machine(host: str) -> bool:
    address = _as_address(host)
    if address is None:
        return f".{host}".endswith(".localhost")
    mapped = address.ipv4_mapped if isinstance(address, IPv6Address) else None
    return address.is_unspecified or (mapped or address).is_loopback


def _covers(entry: str, host: str, port: int) -> bool:
    if entry == "*":
        return True
    with_port = re.fullmatch(r"(\[.*\]|[^:]*):([0-9]+)", entry)
    if with_port and int(with_port[2]) != port:
        return False
    pattern, address = _bare(with_port[1] if with_port else entry), _as_address(host)
    if address is None:
        return f".{host}".endswith(f".{pattern}")
    try:
        return address in ip_network(pattern, strict=False)
    except ValueError:
        return False


def _parse(variable: str, value: str) -> Proxy:
    address = f"http://{value}" if "://" not in value and re.search(r":[0-9]+/?$", value) else value
    parts = re.fullmatch(r"(https?)://(?:([^/?#]+)@)?((?:[\w.-]+|\[[\w:.]+\])(?::([0-9]+))?)/?", address, re.I)
    if not parts or int(parts[4] or 0) > 65535:
        # The value is never quoted: where it is miswritten, any part may be the password.
        raise ChorusError(
            f"{variable} is not the address of an HTTP proxy. Set it to http://host:port or "
            "http://user:password@host:port, with the password percent-encoded, or add the host to NO_PROXY."
        )
    headers = {}
    if login := parts[2]:
        credentials = unquote_to_bytes(login if ":" in login else f"{login}:")
        headers["Proxy-Authorization"] = f"Basic {b64encode(credentials).decode()}"
    return Proxy(urlsplit(f"{parts[1]}://{parts[3]}"), variable, headers)


def proxy_for(url: SplitResult) -> Proxy | None:
    """None to connect directly. Raises if the proxy that applies is miswritten."""
    variable, value = _look_up(f"{url.scheme}_proxy")
    host = _bare(url.hostname or "")
    if not value or _is_this_machine(host):
        return None
    exemptions = re.findall(r"[^\s,]+", _look_up("no_proxy")[1])
    return None if any(_covers(entry, host, port_of(url)) for entry in exemptions) else _parse(variable, value)
