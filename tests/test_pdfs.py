"""A page must be rendered finely enough for the finest thing on it."""

import zlib
from decimal import Decimal

import numpy as np
import pytest

from inkdigit import Amount
from inkdigit.imaging.load import load_page

WORDS = "BT /F 14 Tf 12 10 Td (1250.75) Tj ET"


def stream(entries, content):
    packed = zlib.compress(content)
    head = f"<<{entries}/Filter/FlateDecode/Length {len(packed)}>>stream\n"
    return head.encode() + packed + b"\nendstream"


def image(pixels):
    rows, columns = pixels.shape
    entries = f"/Subtype/Image/Width {columns}/Height {rows}/ColorSpace/DeviceGray"
    return stream(entries + "/BitsPerComponent 8", pixels.tobytes())


def pdf(size, content, *parts, more=""):
    """One page. Its parts are named /P0, /P1 and so on."""
    names = "".join(f"/P{index} {index + 5} 0 R" for index in range(len(parts)))
    font = "/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>"
    page = f"/MediaBox[0 0 {size}]/Resources<<{font}/XObject<<{names}>>>>/Contents 4 0 R{more}"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R{page}>>".encode(),
        stream("", content.encode()),
        *parts,
    ]
    file, table = b"%PDF-1.7\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(file):010} 00000 n \n"
        file += b"%d 0 obj\n%b\nendobj\n" % (number, body)
    end = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(file)}\n%%EOF"
    return file + (table + end).encode()


def paper(rows, columns):
    return image(np.full((rows, columns), 240, np.uint8))


PAGES = {
    "text on one pixel": lambda _: pdf(
        "100 30", f"q 100 0 0 30 0 0 cm /P0 Do Q {WORDS}", paper(1, 1)
    ),
    "text on a gradient": lambda _: pdf(
        "100 30", f"q 100 0 0 30 0 0 cm /P0 Do Q {WORDS}", paper(256, 1)
    ),
    "writing on coarse paper": lambda amount: pdf(
        "300 60",
        "q 300 0 0 60 0 0 cm /P0 Do Q 120 0 0 30 20 15 cm /P1 Do",
        paper(12, 60),
        image(amount),
    ),
    "the same, nested": lambda amount: pdf(
        "300 60",
        "q 300 0 0 60 0 0 cm /P0 Do Q .1 0 0 .1 20 15 cm /P2 Do",
        paper(12, 60),
        image(amount),
        stream("/Subtype/Form/BBox[0 0 1200 300]", b"1200 0 0 300 0 0 cm /P1 Do"),
    ),
    "large units": lambda _: pdf("2 .6", f".02 0 0 .02 0 0 cm {WORDS}", more="/UserUnit 50"),
}


@pytest.mark.parametrize("page", PAGES)
def test_what_shows_is_read(page, amount, reader):
    reading = reader.read(PAGES[page](amount), Amount())
    assert (reading.status, reading.value) == ("accepted", Decimal("1250.75"))


def test_a_scan_with_searchable_text_is_not_resampled(amount):
    width, height = (side / 2 for side in amount.shape[::-1])
    content = f"q {width} 0 0 {height} 0 0 cm /P0 Do Q 3 Tr {WORDS}"
    assert np.array_equal(load_page(pdf(f"{width} {height}", content, image(amount))), amount)
