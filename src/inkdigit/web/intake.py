"""Bounds what a client may make the server hold: in bytes, in time and in connections."""

import asyncio
import time
from typing import Any

import anyio
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from inkdigit.web.rationing import MEGABYTE, Ration

LARGEST_BODY = 50 * MEGABYTE
MOST_CONNECTIONS = 400
PATIENCE = 10.0  # seconds for a request's head, and for each further part of its body

_TOO_LARGE = f"the request is larger than {LARGEST_BODY // MEGABYTE} MB"
_BODIES = 2 * LARGEST_BODY
_FREE_BYTES = 128 * 1024  # of each body; a field is smaller, and never waits behind a scan
_SLOWEST = 20_000  # bytes a second
_LARGEST_HEAD = 512 * 1024


class Intake:
    """Large bodies wait unread, in the sender's hands, until there is room for them."""

    def __init__(self, app: ASGIApp) -> None:
        self._app, self._ration = app, Ration(_BODIES)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        length = Headers(scope=scope).get("content-length", "")
        promised = int(length) if length.isdecimal() else LARGEST_BODY
        if promised > LARGEST_BODY:
            return await JSONResponse({"detail": _TOO_LARGE}, 413)(scope, receive, send)
        received = held = 0
        waited, ended = 0.0, False

        async def bounded() -> Message:
            nonlocal received, held, waited, ended
            if ended:
                return await receive()
            if received > _FREE_BYTES and not held:
                await self._ration.take_soon(promised)
                held = promised
            begun = time.monotonic()
            try:
                with anyio.fail_after(min(PATIENCE, PATIENCE + received / _SLOWEST - waited)):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(408, "the request stalled", {"connection": "close"}) from None
            waited += time.monotonic() - begun
            received, ended = received + len(message.get("body", b"")), not message.get("more_body")
            if received > LARGEST_BODY:
                raise HTTPException(413, _TOO_LARGE)
            return message

        try:
            await self._app(scope, bounded, send)
        finally:
            self._ration.give_back(held)


class ImpatientProtocol(HttpToolsProtocol):
    """Uvicorn itself waits for ever for a request's head, and keeps all of it."""

    _timer: asyncio.TimerHandle | None = None
    _head_bytes: int | None = None

    def _wait_for_a_head(self, waiting: bool) -> None:
        if self._timer is not None:
            self._timer.cancel()
        self._timer = self.loop.call_later(PATIENCE, self.transport.abort) if waiting else None

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._wait_for_a_head(True)

    def connection_lost(self, exc: Exception | None) -> None:
        self._wait_for_a_head(False)
        super().connection_lost(exc)

    def data_received(self, data: Any) -> None:
        super().data_received(data)
        if self._head_bytes is not None:
            self._head_bytes += len(data)
            if self._head_bytes > _LARGEST_HEAD:
                self.transport.abort()

    def on_message_begin(self) -> None:
        self._head_bytes = 0
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        self._wait_for_a_head(False)
        super().on_headers_complete()

    def on_response_complete(self) -> None:
        self._wait_for_a_head(not self.pipeline)
        super().on_response_complete()
