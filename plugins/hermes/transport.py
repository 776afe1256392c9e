"""Sends one request, directly or through a proxy."""

from __future__ import annotations

import io
import socket
import ssl
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection, HTTPResponse, HTTPSConnection
from typing import Any, Callable, Iterator, TypeVar
from urllib.parse import SplitResult

from .proxy import Proxy, port_of

Result = TypeVar("Result")


class ProxyRefusal(Exception):
    def __init__(self, status: int) -> None:
        super().__init__(status)
        self.status = status


class _Tunnel(io.RawIOBase):
    """
    TLS to Chorus inside a connection to the proxy, as much of a socket as `http.client` uses. Its own tunnel cannot
    run inside TLS, which a proxy at an https address needs.
    """

    def __init__(self, outer: socket.socket, host: str | None) -> None:
        self._outer, self._received, self._to_send = outer, ssl.MemoryBIO(), ssl.MemoryBIO()
        self._tls = ssl.create_default_context().wrap_bio(self._received, self._to_send, server_hostname=host)
        self._complete(self._tls.do_handshake)

    def _complete(self, step: Callable[[], Result]) -> Result:
        while True:
            try:
                result = step()
            except ssl.SSLWantReadError:
                self._send_pending()
                if data := self._outer.recv(65536):
                    self._received.write(data)
                else:
                    self._received.write_eof()
            else:
                self._send_pending()
                return result

    def _send_pending(self) -> None:
        if self._to_send.pending:
            self._outer.sendall(self._to_send.read())

    def sendall(self, data: bytes) -> None:
        self._complete(lambda: self._tls.write(data))

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            data = self._complete(lambda: self._tls.read(len(buffer)))
        except ssl.SSLEOFError:
            # As on any socket of Python's: HTTP itself says whether the answer is whole.
            return 0
        buffer[: len(data)] = data
        return len(data)

    def makefile(self, _mode: str) -> io.BufferedReader:
        return io.BufferedReader(self)

    def close(self) -> None:
        """`http.client` closes its socket before the last answer has been read. The outer connection ends this one."""


def _connection_to(url: SplitResult, timeout: float) -> HTTPConnection:
    return (HTTPSConnection if url.scheme == "https" else HTTPConnection)(url.netloc, timeout=timeout)


def _tunnel(to_proxy: HTTPConnection, proxy: Proxy, url: SplitResult) -> _Tunnel:
    target = url.netloc if url.port else f"{url.netloc}:{port_of(url)}"
    headers = "".join(f"{name}: {value}\r\n" for name, value in {"Host": target, **proxy.headers}.items())
    to_proxy.send(f"CONNECT {target} HTTP/1.1\r\n{headers}\r\n".encode())
    with HTTPResponse(to_proxy.sock, method="CONNECT") as answer:
        answer.begin()
    if answer.status >= 300:
        raise ProxyRefusal(answer.status)
    return _Tunnel(to_proxy.sock, url.hostname)


@contextmanager
def send(
    url: SplitResult, proxy: Proxy | None, method: str, body: str | None, headers: dict[str, str], timeout: float
) -> Iterator[HTTPResponse]:
    with ExitStack() as stack:
        connection = stack.enter_context(closing(_connection_to(proxy.url if proxy else url, timeout)))
        target, headers = url.path, {"Host": url.netloc, **headers}
        if proxy and url.scheme == "https":
            tunnel = _tunnel(connection, proxy, url)
            connection = HTTPConnection(url.netloc)
            connection.sock = tunnel
        elif proxy:
            target, headers = url.geturl(), {**headers, **proxy.headers}
        connection.request(method, target, body, headers)
        yield stack.enter_context(connection.getresponse())
