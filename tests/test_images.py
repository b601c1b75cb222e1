import io
import struct
import zlib
from decimal import Decimal

import numpy as np
import pytest
from PIL import Image

from inkdigit import Amount
from inkdigit.imaging.load import each_page, load_page

VALUE = Decimal("1250.75")


def encoded(image, format, **options):
    buffer = io.BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()


def turned(image, format):
    exif = Image.Exif()
    exif[0x0112] = 6
    return encoded(image.rotate(90, expand=True), format, exif=exif)


def ink_on_nothing(image, shade):
    return Image.merge("LA", (Image.new("L", image.size, shade), image.point(lambda v: 255 - v)))


def deep(image, factor):
    return Image.fromarray(np.asarray(image).astype(np.uint16) * factor)


def bitonal(image):
    return image.point(lambda v: 255 * (v > 160)).convert("1")


EXACT = {
    "bmp": lambda i: encoded(i, "BMP"),
    "rgb": lambda i: encoded(i.convert("RGB"), "PNG"),
    "palette": lambda i: encoded(i.convert("P"), "PNG"),
    "16-bit png": lambda i: encoded(deep(i, 257), "PNG"),
    "16-bit tiff": lambda i: encoded(deep(i, 257), "TIFF"),
    "cmyk tiff": lambda i: encoded(i.convert("CMYK"), "TIFF"),
    "webp": lambda i: encoded(i, "WEBP", lossless=True),
    "transparent": lambda i: encoded(ink_on_nothing(i, 0), "PNG"),
    "exif png": lambda i: turned(i, "PNG"),
    "exif tiff": lambda i: turned(i, "TIFF"),
    "pil": lambda i: i,
    "floats": lambda i: np.asarray(i) / 255,
    "rgba array": lambda i: np.asarray(i.convert("RGBA")),
}
LOSSY = {
    "jpeg": lambda i: encoded(i.convert("RGB"), "JPEG"),
    "cmyk jpeg": lambda i: encoded(i.convert("CMYK"), "JPEG"),
    "exif jpeg": lambda i: turned(i, "JPEG"),
    "12 bits in 16": lambda i: encoded(deep(i, 16), "PNG"),
    "group 4": lambda i: encoded(bitonal(i), "TIFF", compression="group4"),
    "pdf": lambda i: encoded(i, "PDF", resolution=300),
    "white ink on nothing": lambda i: encoded(ink_on_nothing(bitonal(i).convert("L"), 255), "PNG"),
    "negative": lambda i: 255 - np.asarray(i),
}


@pytest.mark.parametrize("form", EXACT)
def test_lossless_forms_give_the_same_pixels(form, amount):
    assert np.array_equal(load_page(EXACT[form](Image.fromarray(amount))), amount)


@pytest.mark.parametrize("form", LOSSY)
def test_lossy_forms_give_the_same_reading(form, amount, reader):
    source = LOSSY[form](Image.fromarray(amount))
    assert load_page(source).shape == amount.shape
    reading = reader.read(source, Amount())
    assert (reading.status, reading.value) == ("accepted", VALUE)


@pytest.mark.parametrize("format", ["TIFF", "PDF"])
def test_every_page_is_read(format, amount, reader):
    page = Image.fromarray(amount)
    file = encoded(page, format, save_all=True, append_images=[page.point(lambda _: 255), page])
    readings = list(reader.read_many([file], Amount()))
    assert [(r.page, r.value) for r in readings] == [(1, VALUE), (2, None), (3, VALUE)]
    assert reader.read(file, page=4).reasons[0] == "no_such_page"


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("format", ["PNG", "JPEG", "TIFF", "BMP", "WEBP", "PDF"])
@pytest.mark.parametrize("kept", [0.02, 0.5, 0.9])
def test_truncated_files_are_errors(format, kept, amount, reader):
    file = encoded(Image.fromarray(amount), format)
    reading = reader.read(file[: int(len(file) * kept)])
    assert reading.status == "error"
    assert "truncated" in reading.reasons[1]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_tiff_cut_between_pages_says_so(amount):
    page = bitonal(Image.fromarray(amount))
    file = encoded(page, "TIFF", compression="group4", save_all=True, append_images=[page] * 3)
    kinds = [type(page).__name__ for _, page in each_page(file[: len(file) * 5 // 8])]
    assert kinds == ["ndarray", "ndarray", "InputError"]


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (b"", "empty"),
        (b"file,text\n", "not_an_image"),
        ("no/such.png", "not_found"),
        (".", "unreadable"),
        (np.zeros((0, 4)), "empty"),
        (np.zeros(9), "not_an_image"),
        (np.full((9, 9), np.nan), "damaged"),
    ],
)
def test_bad_input_names_its_cause(source, reason, reader):
    reading = reader.read(source)
    assert (reading.status, reading.reasons[0]) == ("error", reason)


def test_too_many_pixels_are_refused_before_decoding(reader):
    file = bytearray(encoded(Image.new("L", (8, 8)), "PNG"))
    file[16:24] = struct.pack(">II", 40_000, 40_000)
    file[29:33] = struct.pack(">I", zlib.crc32(file[12:29]))
    assert reader.read(bytes(file)).reasons[0] == "too_large"
