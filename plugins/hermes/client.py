"""Calls to Chorus. They follow no redirect, so the key goes to its own server alone."""

from __future__ import annotations

import json
import re
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from typing import Any, Iterator
from urllib.parse import urlsplit

from .settings import variable

# This revision needs no handshake and answers in plain JSON.
MCP_REVISION = "2026-07-28"


class ChorusError(Exception):
    """The message names the cause, and holds no key."""

    def __init__(self, message: str, *, status: int = 0, passing: bool = False) -> None:
        super().__init__(message)
        self.status = status
        self.passing = passing
        """Whether the same call may succeed later."""


class Client:
    def __init__(self) -> None:
        self._key = variable("CHORUS_API_KEY")
        self._url = urlsplit(variable("CHORUS_URL"))
        has_url = self._url.scheme in ("http", "https") and self._url.hostname and not self._url.username
        if not has_url or not re.fullmatch(r"[\w-]+", self._key, re.ASCII):
            raise ChorusError("Hermes has no URL or no key for Chorus. Run chorus agents add --agents hermes.")
        self._origin = f"{self._url.scheme}://{self._url.netloc}"

    @contextmanager
    def _open(
        self, method: str, path: str, timeout: float, body: Any = None, headers: dict[str, str] | None = None
    ) -> Iterator[HTTPResponse]:
        connect = HTTPSConnection if self._url.scheme == "https" else HTTPConnection
        headers = {"Authorization": f"Bearer {self._key}", "Content-Type": "application/json", **(headers or {})}
        try:
            with closing(connect(self._url.netloc, timeout=timeout)) as connection:
                connection.request(method, f"/api{path}", None if body is None else json.dumps(body), headers)
                response = connection.getresponse()
                if response.status >= 300:
                    raise self._refusal(response)
                yield response
        except (OSError, HTTPException) as error:
            raise ChorusError(f"Cannot reach Chorus at {self._origin} ({error}).", passing=True) from error
        except (ValueError, LookupError, TypeError) as error:
            raise ChorusError(f"{self._origin} did not answer as Chorus does.", passing=True) from error

    def _refusal(self, response: HTTPResponse) -> ChorusError:
        status = response.status
        try:
            error = json.load(response)["error"]
            message = error if isinstance(error, str) else error["message"]
        except (ValueError, LookupError, TypeError):
            # A proxy's answer, while the server is away.
            return ChorusError(f"{self._origin} answered {status}, but not as Chorus does.", passing=True)
        return ChorusError(message, status=status, passing=status >= 500 or status == 429)

    def call_tool(self, name: str, timeout: float) -> str:
        """Calls a tool that takes no arguments, and returns its text."""
        meta = {
            "io.modelcontextprotocol/protocolVersion": MCP_REVISION,
            "io.modelcontextprotocol/clientCapabilities": {},
        }
        body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
        body["params"] = {"name": name, "arguments": {}, "_meta": meta}
        headers = {
            "Accept": "application/json, text/event-stream",
            "Mcp-Protocol-Version": MCP_REVISION,
            "Mcp-Method": "tools/call",
            "Mcp-Name": name,
        }
        with self._open("POST", "/mcp", timeout, body, headers) as response:
            result = json.load(response)["result"]
            text = result["content"][0]["text"]
        if result.get("isError"):
            raise ChorusError(text)
        return text

    def rest(self, method: str, path: str, body: Any = None, timeout: float = 15) -> Any:
        with self._open(method, path, timeout, body) as response:
            return json.load(response)["data"]

    def frames(self, path: str, silence: float) -> Iterator[dict[str, Any]]:
        """The frames of a stream, each of which Chorus sends on one line."""
        with self._open("GET", path, silence) as response:
            for line in response:
                if line.startswith(b"data:"):
                    yield json.loads(line[len(b"data:") :])
