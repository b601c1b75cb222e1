"""The Review page's requests. Fields are named by key, so no path ever comes from the browser."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Request
from pydantic import BaseModel, StringConstraints

from inkdigit.errors import InputError
from inkdigit.web.decisions import AlreadyDecided
from inkdigit.web.export import crop_of, export
from inkdigit.web.review import Review
from inkdigit.web.uploads import data_url

router = APIRouter(prefix="/ui/review", include_in_schema=False)
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]


class Tab(BaseModel):
    tab: Name


class Verdict(Tab):
    who: Name
    typed: Annotated[str, StringConstraints(max_length=200)] | None


async def _review(request: Request) -> Review:
    review: Review | None = request.app.state.review
    if review is None:
        raise HTTPException(404, "no results are open: start with inkdigit serve --review RESULTS")
    return review


Opened = Annotated[Review, Depends(_review)]


def _known(key: str, review: Review) -> None:
    if key not in review.queue:
        raise HTTPException(404, "no such field")


def _state(review: Review, tab: str) -> dict[str, Any]:
    return {"next": review.next_for(tab), **review.progress()}


@router.post("/next")
def upcoming(body: Tab, review: Opened) -> dict[str, Any]:
    return _state(review, body.tab)


@router.get("/fields/{key}")
def field(key: str, review: Opened) -> dict[str, Any]:
    _known(key, review)
    entry, results = review.queue[key], review.results
    reading = entry.reading
    shown: dict[str, Any] = {"key": key, "name": entry.name, "reading": reading.to_dict()}
    try:
        shown["crop"] = data_url(crop_of(entry, results, 1.5, 0.5), 1200)
        if results.command != "read":
            page = results.page(reading.source, reading.page)
            shown["context"] = {
                "width": page.shape[1],
                "height": page.shape[0],
                "picture": data_url(page, 1100),
            }
    except InputError as error:
        shown["problem"] = f"The image cannot be shown: {error}"
    return shown


@router.post("/fields/{key}")
def decide(key: str, body: Verdict, review: Opened) -> dict[str, Any]:
    _known(key, review)
    try:
        review.decide(key, body.typed, body.who, body.tab)
    except AlreadyDecided as error:
        raise HTTPException(409, str(error)) from error
    return _state(review, body.tab)


@router.post("/undo")
def undo(body: Tab, review: Opened) -> dict[str, Any]:
    key, state = review.undo(body.tab), _state(review, body.tab)
    return state | {"next": [key, *state["next"]]} if key else state


@router.post("/export")
def write_out(review: Opened) -> dict[str, str]:
    return {"folder": str(export(review).resolve())}
