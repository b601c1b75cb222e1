"""Which files are images: by their names, by their first bytes, and to Pillow."""

import re
from functools import cache

from PIL import Image

from inkdigit.errors import InputError

COMMON_SUFFIXES = frozenset(
    """.png .jpg .jpeg .jpe .jfif .tif .tiff .bmp .webp .gif .pgm .pbm .ppm .pnm .pdf
    .heic .heif .hif""".split()
)
START_BYTES = 1024  # a PDF's header may stand anywhere within this many

_COMMON_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "PPM", "TIFF", "WEBP")
# Pillow names these but cannot decode them, or hands them to another program.
_UNREAD_FORMATS = {"BUFR", "EPS", "GRIB", "HDF5", "IPTC", "MPEG", "WMF"}
_PICTURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|II[*+]\0|MM\0[*+]|RIFF....WEBP|GIF8[79]a|BM....\0\0\0\0"
    rb"|P[1-6]\s+[#\d]|\0\0\0\x0cjP  |\xff\x4f\xff\x51|....ftypavi[fs]|qoif|8BPS",
    re.DOTALL,
)
_HEIC = re.compile(rb"....ftyp(?:he[iv][cxms]|m[is]f1)", re.DOTALL)
_PDF = re.compile(rb"\s*%PDF|.*%PDF-\d", re.DOTALL)


def is_picture(start: bytes) -> bool:
    return bool(_PICTURE.match(start) or _HEIC.match(start))


def is_pdf(start: bytes) -> bool:
    return not is_picture(start) and bool(_PDF.match(start))


@cache
def _rarer_formats() -> tuple[str, ...]:
    Image.init()
    return tuple(name for name in Image.ID if name not in {*_COMMON_FORMATS, *_UNREAD_FORMATS})


def is_image_suffix(suffix: str) -> bool:
    """Loading all of Pillow's plugins is slow, so the usual answers come without them."""
    if suffix in COMMON_SUFFIXES or suffix in ("", ".csv", ".json", ".jsonl", ".txt"):
        return suffix in COMMON_SUFFIXES
    return Image.registered_extensions().get(suffix) in (*_COMMON_FORMATS, *_rarer_formats(), "MPO")


def pillow_formats(start: bytes) -> tuple[str, ...]:
    """Those to try on a file that starts so."""
    if start.startswith((b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*")):
        return _COMMON_FORMATS
    if _HEIC.match(start) and b"avif" not in start[:64]:
        _load_heic_plugin()
        return ("HEIF",)
    return _COMMON_FORMATS + _rarer_formats()


@cache
def _load_heic_plugin() -> None:
    try:
        from pi_heif import register_heif_opener
    except ModuleNotFoundError:
        raise InputError(
            "needs_extra",
            "a HEIC photo needs inkdigit[heic]: in the project's folder, run pip install '.[heic]'",
        ) from None
    register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
