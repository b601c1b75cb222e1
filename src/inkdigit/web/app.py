"""Puts the app together."""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import anyio
from fastapi import APIRouter, FastAPI, HTTPException, Request
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from inkdigit import __version__
from inkdigit.batch.pools import usable_cores
from inkdigit.errors import InputError, UsageError, needing_extra
from inkdigit.reader import Reader
from inkdigit.web import api, reviewing, trying
from inkdigit.web.guard import Guard
from inkdigit.web.review import Review


def create_app(
    reader: Reader, review: Review | None = None, token: str | None = None, data: Path | None = None
) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        app.state.limiter = anyio.CapacityLimiter(usable_cores())
        yield
        if review is not None:
            review.decisions.close()

    # FastAPI's own documentation pages load from a CDN.
    app = FastAPI(
        title="inkdigit", version=__version__, docs_url=None, redoc_url=None, lifespan=lifespan
    )
    app.state.reader, app.state.review = reader, review
    app.add_middleware(Guard, token=token)

    @app.exception_handler(UsageError)
    async def wrong_usage(_: Request, error: UsageError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 422)

    @app.exception_handler(InputError)
    async def bad_input(_: Request, error: InputError) -> JSONResponse:
        return api.refusal(error)

    for router in (api.router, trying.router, reviewing.router):
        app.include_router(router)
    app.get("/health", include_in_schema=False)(api.health)
    app.router.routes.append(Route("/ui/workbench/{rest:path}", _LateWorkbench(data)))
    app.mount("/", StaticFiles(directory=Path(__file__).parent / "static", html=True))
    return app


class _LateWorkbench:
    """Loaded at its first use, since its libraries outweigh all the rest of the server."""

    def __init__(self, data: Path | None) -> None:
        self._data, self._loading = data, threading.Lock()
        self._router: APIRouter | None = None

    def _loaded(self) -> APIRouter:
        with self._loading:
            if self._router is None:
                with needing_extra("classic", "The workbench"):
                    from inkdigit.web.workbench import Workbench
                self._router = Workbench(self._data).router
            return self._router

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            router = await anyio.to_thread.run_sync(self._loaded)
        except UsageError as error:
            raise HTTPException(404, str(error)) from error
        await router(scope, receive, send)
