"""The pages of an image that Pillow has opened."""

from typing import Any

import cv2
import numpy as np
from PIL import Image, ImageOps

from inkdigit.errors import InputError
from inkdigit.imaging.colour import grey_of
from inkdigit.imaging.levels import eight_bits
from inkdigit.imaging.line import Grey
from inkdigit.imaging.size import check_size, too_large

_ORIENTATION, _NEW_SUBFILE_TYPE, _SUBFILE_TYPE, _PHOTOMETRIC = 274, 254, 255, 262
_REDUCED_OR_MASK, _REDUCED, _MIN_IS_WHITE = 0b101, 2, 0
_MAY_TURN = {"exif", "Raw profile type exif", "XML:com.adobe.xmp", "xmp"}
_PAGED = ("TIFF", "DCX")
_LIGHT_DECODERS = ("PNG", "JPEG", "MPO", "TIFF", "BMP", "GIF", "PPM", None)


def decoding_failure(error: Exception) -> InputError:
    """Decoders raise all manner of things on damaged files."""
    if isinstance(error, InputError):
        return error
    if isinstance(error, MemoryError):
        return InputError("too_large", "too large: there is not enough memory to decode it")
    if isinstance(error, Image.DecompressionBombError | Image.DecompressionBombWarning):
        return too_large("too many pixels to decode")
    if "truncated" in str(error).lower():
        return InputError("truncated", "the file is truncated: it ends before the image does")
    return InputError("damaged", f"the image is damaged or truncated ({error})")


class Picture:
    def __init__(self, image: Image.Image, whole_file: bool) -> None:
        """A caller's own image is one page: the frame that they left it at."""
        self._image, self._paged = image, whole_file and image.format in _PAGED
        if whole_file and image.mode == "RGB" and "jfif" in image.info:
            image.draft("YCbCr", None)  # as such a JPEG is stored, which spares converting it
        self._frames: list[int] = []  # of the pages found so far
        self._unseen = 0

    def has_page(self, number: int) -> bool:
        try:
            return self._turn_to(number)
        except Exception:
            return False

    def page(self, number: int) -> Grey | None:
        try:
            if not self._turn_to(number):
                return None
            across, down = _squaring(self._image)
            width, height = self._image.size
            check_size(width * across, height * down, _bytes_per_pixel(self._image))
            grey = _grey(self._image)
            return grey if across == down else cv2.resize(grey, None, fx=across, fy=down)
        except Exception as error:
            raise decoding_failure(error) from error

    def _turn_to(self, number: int) -> bool:
        if not self._paged:
            return number == 1
        failed = False
        while len(self._frames) < number:
            try:
                self._image.seek(self._unseen)
            except EOFError:
                if self._frames:
                    return False
                self._frames.append(0)  # nothing but a thumbnail
            except Exception:
                self._frames.append(self._unseen)  # a page that fails still has its number
                self._unseen += 1
                if failed or len(self._frames) == number:
                    raise
                failed = True
            else:
                self._frames += [] if _is_copy(self._image) else [self._unseen]
                self._unseen, failed = self._unseen + 1, False
        self._image.seek(self._frames[number - 1])
        return True


def _tags(image: Image.Image) -> Any:
    return getattr(image, "tag_v2", {})


def _is_copy(image: Image.Image) -> bool:
    """A thumbnail or a mask of another page."""
    tags = _tags(image)
    return bool(
        tags.get(_NEW_SUBFILE_TYPE, 0) & _REDUCED_OR_MASK or tags.get(_SUBFILE_TYPE) == _REDUCED
    )


def _squaring(image: Image.Image) -> tuple[float, float]:
    """How much to stretch each way. A fax's pixels are twice as tall as they are wide."""
    info = image.info
    across, down = info.get("dpi") or info.get("resolution") or info.get("aspect") or (1, 1)
    ratio = float(across) / float(down) if across and down else 1.0
    # Beyond these, it is a rounded figure or a made-up one.
    if not 1.1 < max(ratio, 1 / ratio) < 4.5:
        return 1, 1
    if image.getexif().get(_ORIENTATION, 1) > 4:
        ratio = 1 / ratio
    return max(1, 1 / ratio), max(1, ratio)


def _bytes_per_pixel(image: Image.Image) -> int:
    """About the most memory that decoding takes."""
    plain = image.format in _LIGHT_DECODERS and not image.has_transparency_data
    if plain and image.mode in ("1", "L"):
        return 4
    if plain and image.mode in ("RGB", "YCbCr", "P"):
        # A progressive JPEG is held whole as coefficients first.
        return 12 if "progressive" in image.info else 8
    return 24


def _grey(image: Image.Image) -> Grey:
    image.load()
    grey = _as_stored(image)
    # Only a TIFF keeps its orientation outside `info`, and loading has applied that.
    if _MAY_TURN & image.info.keys() and (way := image.getexif().get(_ORIENTATION, 1)) != 1:
        small = Image.fromarray(grey)  # a quarter of what turning the colours would take
        small.getexif()[_ORIENTATION] = way
        return np.asarray(ImageOps.exif_transpose(small))
    return grey


def _as_stored(image: Image.Image) -> Grey:
    if image.mode.startswith(("I", "F")):
        grey = eight_bits(np.asarray(image))
        # Pillow turns only shallower images the right way round.
        return cv2.bitwise_not(grey) if _tags(image).get(_PHOTOMETRIC) == _MIN_IS_WHITE else grey
    if image.has_transparency_data:
        return _flattened(image.convert("RGBA"))
    if image.mode == "LAB":
        image = image.getchannel("L")
    if image.mode in ("1", "L"):
        return eight_bits(np.asarray(image.convert("L") if image.mode == "1" else image))
    return eight_bits(grey_of(image if image.mode in ("RGB", "YCbCr") else image.convert("RGB")))


def _flattened(image: Image.Image) -> Grey:
    # White ink on nothing would vanish on white, and the field would pass for blank.
    for backdrop in ("white", "black"):
        colour = Image.new("RGB", image.size, backdrop)
        colour.paste(image, mask=image)
        flat = grey_of(colour)
        if flat.min() < 230:
            break
    return flat
