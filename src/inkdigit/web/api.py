"""`/v1`: the reading commands over HTTP."""

from dataclasses import replace
from functools import lru_cache
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict
from pydantic import Field as Constraint

from inkdigit.errors import InputError
from inkdigit.grammar import Amount, Field, make_field
from inkdigit.imaging.load import load_page
from inkdigit.pipeline import Reader
from inkdigit.readers.cheques import ChequeReader, parsed_amount
from inkdigit.readers.pages import Finder
from inkdigit.records import Record
from inkdigit.web.uploads import computed, uploads

router = APIRouter(prefix="/v1")

_BINARY = {"type": "string", "format": "binary"}
_TAKES_AN_IMAGE = {
    "requestBody": {
        "required": True,
        "content": {
            "application/octet-stream": {"schema": _BINARY},
            "multipart/form-data": {"schema": {"type": "object", "properties": {"file": _BINARY}}},
        },
    }
}
_STATUS_OF = {"too_large": 413, "not_an_image": 415, "needs_extra": 415, "busy": 503}


class _Options(BaseModel):
    # A misspelt check must not pass for no check.
    model_config = ConfigDict(extra="forbid", frozen=True)

    locale: str | None = None
    decimals: int | None = None
    range: str | None = None
    max_error: float | None = None


class FieldOptions(_Options):
    field: Literal["number", "digits", "amount", "date", "char", "micr"] = "number"
    length: str | None = None
    check: str | None = None
    alphabet: str | None = None
    any_angle: bool = False
    page: int | None = Constraint(None, ge=1)


class ChequeOptions(_Options):
    expected: str | None = None
    review_above: str | None = None
    require: tuple[Literal["amount", "date", "micr"], ...] = ()
    page: int = Constraint(1, ge=1)


@lru_cache(maxsize=64)
def field_of(options: FieldOptions) -> Field:
    return make_field(
        options.field, **options.model_dump(exclude={"field", "max_error", "any_angle", "page"})
    )


def reader_for(request: Request, options: _Options) -> Reader:
    reader: Reader = request.app.state.reader
    return reader.adjusted(options.max_error, getattr(options, "any_angle", False))


def refusal(error: InputError, record: Record | None = None) -> JSONResponse:
    content = {"detail": error.message, **(record.to_dict() if record else {})}
    headers = {"retry-after": "5"} if error.reason == "busy" else None
    return JSONResponse(content, _STATUS_OF.get(error.reason, 422), headers)


def _answer(record: Record, source: str) -> JSONResponse:
    if record.status == "error":
        return refusal(InputError(*record.reasons), replace(record, source=source))
    content = record.to_dict()
    for part in (content, *content.get("fields", {}).values()):
        part["source"] = source
    return JSONResponse(content)


@router.post("/read", openapi_extra=_TAKES_AN_IMAGE)
async def read(request: Request, options: Annotated[FieldOptions, Query()]) -> JSONResponse:
    """Read an image of one field. Gives one reading."""
    reader, field, [(name, content)] = (
        reader_for(request, options),
        field_of(options),
        await uploads(request),
    )
    return _answer(
        await computed(request, lambda: reader.read(content, field, options.page or 1)), name
    )


@router.post("/find", openapi_extra=_TAKES_AN_IMAGE)
async def find(request: Request, options: Annotated[FieldOptions, Query()]) -> JSONResponse:
    """Find every number on one page, the first by default. Gives a list of readings."""
    finder, [(name, content)] = (
        Finder(reader_for(request, options), field_of(options)),
        await uploads(request),
    )
    page = options.page or 1
    readings = await computed(
        request, lambda: finder.read_page(load_page(content, page), name, page)
    )
    return JSONResponse([reading.to_dict() for reading in readings])


@router.post("/cheque", openapi_extra=_TAKES_AN_IMAGE)
async def cheque(request: Request, options: Annotated[ChequeOptions, Query()]) -> JSONResponse:
    """Read one cheque: a page of an image, or an item of an X9 cash letter. Gives one document."""
    amount = Amount(locale=options.locale, decimals=options.decimals, range=options.range)
    expected, limit = (
        parsed_amount(text, amount) for text in (options.expected, options.review_above)
    )
    cheques = ChequeReader(reader_for(request, options), amount, limit, options.require)
    [(name, content)] = await uploads(request)
    return _answer(
        await computed(request, lambda: cheques.read(content, expected, options.page)), name
    )


@router.get("/health")
async def health(request: Request) -> dict[str, Any]:
    return {"status": "ok", "model": request.app.state.reader.recogniser.name}
