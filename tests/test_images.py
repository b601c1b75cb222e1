import io
import struct
import subprocess
import sys
import zlib
from decimal import Decimal

import numpy as np
import pytest
from conftest import EXAMPLES
from PIL import Image, ImageOps, TiffImagePlugin

import inkdigit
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


def min_is_white(image):
    file = encoded(image, "TIFF")
    black_is_zero = struct.pack("<HHIH", 262, 3, 1, 1)
    assert black_is_zero in file
    return file.replace(black_is_zero, struct.pack("<HHIH", 262, 3, 1, 0))


def in_hues(image, ink, paper):
    """Of about the same brightness."""
    return ImageOps.colorize(image, ink, paper, blackpoint=60, whitepoint=200)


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
    "floats from -1 to 1": lambda i: np.asarray(i) / 127.5 - 1,
    "floats in a tiff": lambda i: encoded(Image.fromarray(np.asarray(i, "f4") / 255), "TIFF"),
    "16-bit tiff, 0 for white": lambda i: min_is_white(deep(i.point(lambda v: 255 - v), 257)),
    "jpeg 2000": lambda i: encoded(i, "JPEG2000"),
    "pnm": lambda i: encoded(i, "PPM"),
    "tga": lambda i: encoded(i, "TGA"),
    "open file": lambda i: io.BytesIO(encoded(i, "PNG")),
    "bytearray": lambda i: bytearray(encoded(i, "PNG")),
    "floats": lambda i: np.asarray(i) / 255,
    "rgba array": lambda i: np.asarray(i.convert("RGBA")),
}
LOSSY = {
    "jpeg": lambda i: encoded(i.convert("RGB"), "JPEG"),
    "jpeg stored as rgb": lambda i: encoded(i.convert("RGB"), "JPEG", keep_rgb=True),
    "avif": lambda i: encoded(i.convert("RGB"), "AVIF"),
    "zeros and ones": lambda i: np.asarray(bitonal(i)).astype(np.uint8),
    "booleans": lambda i: np.asarray(bitonal(i)),
    "floats past 1": lambda i: np.asarray(i) / np.median(i) * 1.03,
    "floats to 10": lambda i: np.asarray(i) / 25.5,
    "standardised": lambda i: (np.asarray(i) - np.mean(i)) / np.std(i),
    "fax": lambda i: encoded(i.resize((i.width, i.height // 2)), "TIFF", dpi=(200, 100)),
    "pdf after a mark": lambda i: b"\xef\xbb\xbf" + encoded(i, "PDF", resolution=300),
    "red on green": lambda i: in_hues(i, (230, 40, 40), (30, 137, 65)),
    "blue on red": lambda i: in_hues(i, (20, 60, 255), (120, 60, 0)),
    "green on lilac": lambda i: in_hues(i, (90, 230, 90), (220, 140, 240)),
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
        (None, "not_an_image"),
        (io.StringIO("text"), "unreadable"),
        (np.zeros((8, 70_000), np.uint8), "too_large"),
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


def test_ink_as_bright_as_its_paper_is_found_on_part_of_a_page(amount):
    page = Image.new("RGB", (1400, 900), "white")
    page.paste(in_hues(Image.fromarray(amount), (230, 40, 40), (30, 137, 65)), (600, 500))
    page.paste(Image.fromarray(amount), (100, 100))
    assert [r.value for r in inkdigit.find(encoded(page, "JPEG", quality=90))] == [VALUE] * 2


def test_glare_on_a_green_display_is_left_in_the_other_channels(amount):
    glare = np.tile(np.linspace(0, 255, amount.shape[1]).astype(np.uint8), (len(amount), 1))
    assert np.array_equal(load_page(np.dstack([glare, amount, glare])), amount)


def test_red_digits_that_glow_are_not_read_from_their_unlit_neighbours(amount):
    lit, unlit = 255 - amount, np.roll(255 - amount, 9, axis=1) // 6 * 5
    grey = load_page(np.dstack([np.maximum(lit, unlit).clip(70), unlit, unlit]))
    assert grey[lit > 200].min() > 55


@pytest.mark.parametrize("kinds", ["pt", "tp", "ptpt", "t"])
def test_a_thumbnail_is_no_page(kinds, amount):
    file = io.BytesIO()
    with TiffImagePlugin.AppendingTiffWriter(file) as frames:
        for kind in kinds:
            picture = Image.fromarray(amount).reduce(1 if kind == "p" else 2)
            picture.save(frames, "TIFF", tiffinfo={254: int(kind == "t")})
            frames.newFrame()
    heights = [(number, len(page)) for number, page in each_page(file.getvalue())]
    whole = [(n + 1, len(amount)) for n in range(kinds.count("p"))]
    assert heights == (whole or [(1, len(amount) // 2)])


HEIC = EXAMPLES.parent / "tests/us-point.heic"


def test_a_phone_photo(reader):
    assert reader.read(HEIC, Amount()).value == VALUE


def test_a_phone_photo_names_the_extra_that_it_needs():
    code = "import sys, inkdigit; sys.modules['pi_heif'] = None; print(inkdigit.read(sys.argv[1]))"
    record = subprocess.check_output([sys.executable, "-c", code, HEIC], text=True)
    assert "needs_extra" in record and "inkdigit[heic]" in record
