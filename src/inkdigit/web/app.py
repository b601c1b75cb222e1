"""Puts the app together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import anyio
from fastapi import FastAPI, HTTPException, Request
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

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
    _add_workbench(app, data)
    app.mount("/", StaticFiles(directory=Path(__file__).parent / "static", html=True))
    return app


def _add_workbench(app: FastAPI, data: Path | None) -> None:
    try:
        with needing_extra("classic", "The workbench"):
            from inkdigit.web.workbench import Workbench
        app.include_router(Workbench(data).router)
    except UsageError as error:
        advice = str(error)

        @app.api_route("/ui/workbench/{anything}", methods=["GET", "POST"], include_in_schema=False)
        async def missing() -> Any:
            raise HTTPException(404, advice)
