"""PDF pages as grey pictures."""

import math
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import IO

import numpy as np
import pypdfium2 as pdfium

from inkdigit.errors import InputError
from inkdigit.imaging.line import Grey
from inkdigit.imaging.load import check_size

_PDFIUM = threading.RLock()  # it may only ever be in use by one thread
_DRAWN_DPI = 200


class PdfPages:
    def __init__(self, document: pdfium.PdfDocument) -> None:
        self._document = document

    def has_page(self, number: int) -> bool:
        with _PDFIUM:
            return number <= len(self._document)

    def page(self, number: int) -> Grey | None:
        with _PDFIUM:
            if not self.has_page(number):
                return None
            try:
                with closing(self._document[number - 1]) as page:
                    scale = _scale(page)
                    check_size(*(side * scale for side in page.get_size()))
                    with closing(page.render(scale, grayscale=True)) as bitmap:
                        return np.array(bitmap.to_numpy()).reshape(bitmap.height, bitmap.width)
            except pdfium.PdfiumError as error:
                raise InputError("damaged", f"the PDF page is damaged ({error})") from error


def _scale(page: pdfium.PdfPage) -> float:
    """Pixels to the point: a scan's own, so that it is not resampled."""
    scale = _DRAWN_DPI / 72
    width, height = page.get_size()
    scans = []
    for image in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE], max_depth=1):
        check_size(*image.get_px_size())
        left, bottom, right, top = image.get_bounds()
        area = (right - left) * (top - bottom)
        if area > width * height / 2:
            scans.append(math.sqrt(math.prod(image.get_px_size()) / area))
    # The size is rounded up, so a hair too much would add a white edge.
    return max(scans, default=scale) * (1 - 1e-5)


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
        yield PdfPages(document)
    finally:
        with _PDFIUM:
            document.close()
