"""PDF pages as grey pictures."""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from typing import IO, Any

import numpy as np
import pypdfium2 as pdfium

from inkdigit.errors import InputError
from inkdigit.imaging.colour import grey_of
from inkdigit.imaging.line import Grey
from inkdigit.imaging.size import check_size

_PDFIUM = threading.RLock()  # it may only ever be in use by one thread
# In pixels to the point.
_DRAWN, _COARSEST_SCAN, _FINEST_PART = 200 / 72, 50 / 72, 600 / 72
_LONGEST_OVERLAID = 4000  # pixels; a photo is often wrapped in a page of a point to the pixel
_BYTES_PER_PIXEL = 12


class PdfPages:
    def __init__(self, document: pdfium.PdfDocument, file: IO[bytes]) -> None:
        self._document, self._file = document, file

    def has_page(self, number: int) -> bool:
        with _PDFIUM:
            return number <= len(self._document)

    def page(self, number: int) -> Grey | None:
        if not self.has_page(number):
            return None
        try:
            with self._opened(number) as page:
                scale, coloured = _scale(page, lambda: self._unit(number)), _may_be_coloured(page)
                width, height = (side * scale for side in page.get_size())
                # A part may have more pixels than the page is given, and is decoded whole.
                finest = max((math.prod(i.get_px_size()) for i in _images(page)), default=0)
            # Outside the lock, since it may wait for another thread's page to be done with.
            finer = max(1, finest / max(1, width * height))
            check_size(width, height, _BYTES_PER_PIXEL / 2 * (1 + finer))
            with (
                self._opened(number) as page,
                closing(page.render(scale, grayscale=not coloured)) as bitmap,
            ):
                picture = bitmap.to_pil()
                return grey_of(picture.convert("RGB")) if coloured else np.array(picture)
        except pdfium.PdfiumError as error:
            raise InputError("damaged", f"the PDF page is damaged ({error})") from error

    @contextmanager
    def _opened(self, number: int) -> Iterator[pdfium.PdfPage]:
        with _PDFIUM, closing(self._document[number - 1]) as page:
            yield page

    @cached_property
    def _dictionaries(self) -> Any:
        from pypdf import PdfReader

        return PdfReader(self._file).pages

    def _unit(self, number: int) -> float:
        """The page's UserUnit, in points. PDFium neither applies it nor tells it."""
        try:
            unit = float(self._dictionaries[number - 1].user_unit)
        except Exception:  # PDFium opens files that pypdf cannot
            return 1
        return unit if unit > 0 else 1


def _images(page: pdfium.PdfPage) -> Iterator[pdfium.PdfImage]:
    yield from page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])


def _may_be_coloured(page: pdfium.PdfPage) -> bool:
    """Rendering in colour is slower, and most scans are grey or bitonal."""
    return _has_drawing(page) or any(i.get_metadata().bits_per_pixel > 8 for i in _images(page))


def _has_drawing(page: pdfium.PdfPage) -> bool:
    """Text, lines or annotations that show. A scan's searchable text does not."""
    raw = pdfium.raw
    return bool(raw.FPDFPage_GetAnnotCount(page)) or any(
        part.type == raw.FPDF_PAGEOBJ_PATH
        or raw.FPDFTextObj_GetTextRenderMode(part) != raw.FPDF_TEXTRENDERMODE_INVISIBLE
        for part in page.get_objects([raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_PATH])
    )


def _placed(image: pdfium.PdfImage) -> tuple[float, float]:
    """The area that it covers, and its pixels to the unit along its finer side."""
    matrix, container = image.get_matrix(), image.container
    while container is not None:
        matrix, container = matrix.multiply(container.get_matrix()), container.container
    sides = math.hypot(matrix.a, matrix.b), math.hypot(matrix.c, matrix.d)
    if not all(sides):
        return 0, 0
    coarser, finer = sorted(n / side for n, side in zip(image.get_px_size(), sides, strict=True))
    return math.prod(sides), min(finer, 4 * coarser)


def _scale(page: pdfium.PdfPage, unit_of: Callable[[], float]) -> float:
    """Pixels to the unit: a scan's own, so that it is not resampled, unless finer things show."""
    width, height = page.get_size()
    scans: list[float] = []
    parts: list[float] = []
    for image in _images(page):
        check_size(*image.get_px_size())
        area, fineness = _placed(image)
        (scans if area > width * height / 2 else parts).append(fineness)
    if not scans:
        scale = _DRAWN * unit_of()
    elif len(scans) == 1 and scans[0] >= _COARSEST_SCAN and not parts and not _has_drawing(page):
        scale = scans[0]
    else:
        # A coarse background may lie under the writing, or a coarse colour behind its mask.
        unit = unit_of()
        least = min(_DRAWN * unit, _LONGEST_OVERLAID / max(width, height))
        finest = min(_FINEST_PART * unit, 2 * _LONGEST_OVERLAID / max(width, height))
        scale = max(*scans, least, min(max(parts, default=0), finest))
    # The size is rounded up, so a hair too much would add a white edge.
    return scale * (1 - 1e-5)


@contextmanager
def open_pdf(file: IO[bytes]) -> Iterator[PdfPages]:
    try:
        with _PDFIUM:
            document = pdfium.PdfDocument(file)
            document.init_forms()
    except pdfium.PdfiumError as error:
        if "password" in str(error).lower():
            raise InputError("encrypted", "the PDF needs a password") from error
        raise InputError("damaged", f"the PDF is damaged or truncated ({error})") from error
    try:
        yield PdfPages(document, file)
    finally:
        with _PDFIUM:
            document.close()
