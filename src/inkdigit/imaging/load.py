"""Images as people have them become upright 8-bit grey pages."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any, Protocol

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from inkdigit.errors import InputError
from inkdigit.imaging.line import Grey

Source = str | os.PathLike[str] | bytes | Image.Image | np.ndarray[Any, Any]

MOST_PIXELS = 175_000_000
SUFFIXES = frozenset(
    ".png .jpg .jpeg .jpe .jfif .tif .tiff .bmp .webp .gif .pgm .pbm .ppm .pdf".split()
)
_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "PPM", "TIFF", "WEBP")
_SIGNATURES = (b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*", b"RIFF", b"GIF8")
_ORIENTATION = 0x0112
_MAY_TURN = {"exif", "Raw profile type exif", "XML:com.adobe.xmp", "xmp"}


class Pages(Protocol):
    def page(self, number: int) -> Grey | None:
        """Counted from 1. None past the last."""

    def has_page(self, number: int) -> bool:
        """False too where damage hides it."""


def source_name(source: Source) -> str:
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    return "<bytes>" if isinstance(source, bytes) else "<image>"


def check_size(width: float, height: float) -> None:
    if width * height > MOST_PIXELS:
        raise _too_large(f"{width:.0f} x {height:.0f} pixels")
    if not width or not height:
        raise InputError("empty", "the image has no pixels")


def _too_large(size: str) -> InputError:
    return InputError(
        "too_large", f"too large: {size}, and the limit is {MOST_PIXELS // 10**6} megapixels"
    )


def _failure(error: Exception) -> InputError:
    """Decoders raise all manner of things on damaged files."""
    if isinstance(error, InputError):
        return error
    if isinstance(error, MemoryError):
        return InputError("too_large", "too large: there is not enough memory to decode it")
    if isinstance(error, Image.DecompressionBombError | Image.DecompressionBombWarning):
        return _too_large("too many pixels to decode")
    if "truncated" in str(error).lower():
        return InputError("truncated", "the file is truncated: it ends before the image does")
    return InputError("damaged", f"the image is damaged or truncated ({error})")


class _Picture:
    def __init__(self, image: Image.Image, paged: bool) -> None:
        self._image, self._paged = image, paged

    def has_page(self, number: int) -> bool:
        if not self._paged:
            return number == 1
        try:
            self._image.seek(number - 1)
        except Exception:
            return False
        return True

    def page(self, number: int) -> Grey | None:
        try:
            if self._paged:
                try:
                    self._image.seek(number - 1)
                except EOFError:
                    return None
            elif number > 1:
                return None
            check_size(*self._image.size)
            return _grey(self._image)
        except Exception as error:
            raise _failure(error) from error


@contextmanager
def open_pages(source: Source) -> Iterator[Pages]:
    """Raises `InputError`, as may each page."""
    if isinstance(source, np.ndarray):
        yield _Picture(_from_array(source), paged=False)
    elif isinstance(source, Image.Image):
        yield _Picture(source, paged=False)
    else:
        with open_file(source) as file:
            start = file.read(16)
            if not start:
                raise InputError("empty", "the file is empty")
            file.seek(0)
            if start.lstrip().startswith(b"%PDF"):
                from inkdigit.imaging.pdf import open_pdf

                with open_pdf(file) as pages:
                    yield pages
            else:
                image = _opened(file, start)
                yield _Picture(image, paged=image.format == "TIFF")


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


def open_file(source: str | os.PathLike[str] | bytes) -> IO[bytes]:
    if isinstance(source, bytes):
        return io.BytesIO(source)
    try:
        return open(os.fspath(source), "rb")
    except FileNotFoundError:
        raise InputError("not_found", "no such file") from None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise InputError("unreadable", f"the file cannot be opened: {cause}") from None


def _opened(file: IO[bytes], start: bytes) -> Image.Image:
    try:
        image = Image.open(file, formats=_FORMATS)
    except UnidentifiedImageError:
        if start.startswith(_SIGNATURES):
            raise InputError("damaged", "the image's header is damaged or truncated") from None
        raise InputError(
            "not_an_image", "not an image: expected PNG, JPEG, TIFF, BMP, WebP or PDF"
        ) from None
    except Exception as error:
        raise _failure(error) from error
    if image.mode == "RGB":
        image.draft("L", None)  # a JPEG then decodes its brightness alone
    return image


def _from_array(array: np.ndarray[Any, Any]) -> Image.Image:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    shaped = array.ndim == 2 or (array.ndim == 3 and array.shape[2] <= 4)
    if not shaped or array.dtype.kind not in "buif":
        raise InputError(
            "not_an_image", f"not an image: an array of {array.dtype} shaped {array.shape}"
        )
    check_size(array.shape[1], array.shape[0])
    return Image.fromarray(_eight_bits(array))


def _eight_bits(levels: np.ndarray[Any, Any]) -> Grey:
    """Deep images seldom say their range: 12-bit scans come in 16-bit files, floats end at 1."""
    if levels.dtype == np.uint8:
        return levels
    scaled = levels.astype(np.float32)
    if not np.isfinite(scaled).all():
        raise InputError("damaged", "the image holds values that are not finite")
    scaled -= min(0, scaled.min())
    brightest = float(scaled.max())
    white = next((top for top in (1.001, 255, 1023, 4095, 65535) if brightest <= top), brightest)
    scaled *= 255 / int(white)
    return np.asarray(np.rint(scaled, out=scaled), np.uint8)


def _grey(image: Image.Image) -> Grey:
    image.load()
    # Only a TIFF keeps its orientation outside `info`, and loading has applied that.
    if _MAY_TURN & image.info.keys() and image.getexif().get(_ORIENTATION, 1) != 1:
        image = ImageOps.exif_transpose(image)
    if image.mode.startswith(("I", "F")):
        return _eight_bits(np.asarray(image))
    if image.has_transparency_data:
        shade, opacity = image.convert("RGBA").convert("LA").split()
        # White ink on nothing would vanish on white, and the field would pass for blank.
        for backdrop in (255, 0):
            flat = np.asarray(Image.composite(shade, Image.new("L", image.size, backdrop), opacity))
            if flat.min() < 230:
                break
        return flat
    if image.mode == "LAB":
        image = image.getchannel("L")
    return np.asarray(image if image.mode == "L" else image.convert("L"))
