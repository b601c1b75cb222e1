"""Images as people have them become upright 8-bit grey pages."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any, Protocol

import numpy as np
from PIL import Image, UnidentifiedImageError

from inkdigit.errors import InputError
from inkdigit.imaging import formats
from inkdigit.imaging.levels import eight_bits
from inkdigit.imaging.line import Grey
from inkdigit.imaging.picture import Picture, decoding_failure
from inkdigit.imaging.size import check_size
from inkdigit.imaging.sources import Source, held, open_file


class Pages(Protocol):
    def page(self, number: int) -> Grey | None:
        """Counted from 1. None past the last."""

    def has_page(self, number: int) -> bool:
        """False too where damage hides it."""


@contextmanager
def open_pages(source: Source) -> Iterator[Pages]:
    """Raises `InputError`, as may each page."""
    source = held(source)
    if isinstance(source, np.ndarray):
        yield Picture(_from_array(source), whole_file=False)
    elif isinstance(source, Image.Image):
        yield Picture(source, whole_file=False)
    else:
        with open_file(source) as file:
            start = file.read(formats.START_BYTES)
            if not start:
                raise InputError("empty", "the file is empty")
            file.seek(0)
            if formats.is_pdf(start):
                from inkdigit.imaging.pdf import open_pdf

                with open_pdf(file) as pages:
                    yield pages
            else:
                yield Picture(_opened(file, start), whole_file=True)


def load_page(source: Source, number: int = 1) -> Grey:
    with open_pages(source) as pages:
        page = pages.page(number) if number > 0 else None
    if page is None:
        raise InputError("no_such_page", f"there is no page {number}")
    return page


def each_page(
    source: Source, first: int = 1, last: int | None = None
) -> Iterator[tuple[int, Grey | InputError]]:
    """Pages with their numbers. One that fails stands in its place, and later ones still come."""
    number = first
    try:
        with open_pages(source) as pages:
            while last is None or number <= last:
                try:
                    page = pages.page(number)
                except InputError as error:
                    yield number, error
                    if not pages.has_page(number + 1):
                        return
                else:
                    if page is None:
                        return
                    yield number, page
                number += 1
    except InputError as error:
        yield number, error


def count_pages(source: Source) -> int:
    """At least 1, since a file that will not open gives a record too."""
    count = 1
    with suppress(InputError), open_pages(source) as pages:
        while pages.has_page(count + 1):
            count += 1
    return count


def _opened(file: IO[bytes], start: bytes) -> Image.Image:
    try:
        return Image.open(file, formats=formats.pillow_formats(start))
    except UnidentifiedImageError:
        if formats.is_picture(start):
            raise InputError("damaged", "the image's header is damaged or truncated") from None
        raise InputError(
            "not_an_image", "not an image: expected PNG, JPEG, TIFF, PDF or the like"
        ) from None
    except Exception as error:
        raise decoding_failure(error) from error


def _from_array(array: np.ndarray[Any, Any]) -> Image.Image:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    shaped = array.ndim == 2 or (array.ndim == 3 and array.shape[2] <= 4)
    if not shaped or array.dtype.kind not in "buif":
        raise InputError(
            "not_an_image", f"not an image: an array of {array.dtype} shaped {array.shape}"
        )
    check_size(array.shape[1], array.shape[0])
    return Image.fromarray(eight_bits(array))
