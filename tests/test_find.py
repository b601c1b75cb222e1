import cv2
import numpy as np
import pytest
from conftest import EXAMPLES, run
from PIL import Image

import inkdigit
from inkdigit.imaging.load import load_page
from inkdigit.training.synth import displays, specimens
from inkdigit.training.synth.chance import Chance

PAGE = load_page(EXAMPLES / "page.png")
NUMBERS = ["-12.5", "4096", "79927398713", "7", "0.25"]


@pytest.mark.parametrize(("scale", "degrees"), [(1, 0), (0.4, 0), (4, 0), (1, 8)])
def test_numbers_come_in_reading_order_without_words(scale, degrees):
    page = Image.fromarray(cv2.resize(PAGE, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))
    assert [
        r.text for r in inkdigit.find(page.rotate(degrees, Image.BICUBIC, True, fillcolor=245))
    ] == NUMBERS


def test_the_field_filters():
    [reading] = inkdigit.find(PAGE, inkdigit.Digits(length=11, check="luhn"))
    x, y, _, height = reading.box
    assert reading.value == "79927398713" and 240 < x < 280 and y < 260 < y + height


@pytest.mark.parametrize("degrees", [-40, 20])
def test_a_tilted_meter(degrees):
    display = np.pad(
        specimens.on_paper(displays.seven_segment("-25.6", Chance(4))), 150, constant_values=60
    )
    photo = Image.fromarray(display).rotate(degrees, Image.BICUBIC, fillcolor=60)
    assert [r.text for r in inkdigit.find(photo)] == ["-25.6"]


def test_every_input_gives_a_record():
    assert [r.status for r in inkdigit.find(np.full((300, 400), 230, np.uint8))] == ["blank"]
    assert [r.status for r in inkdigit.find(b"junk")] == ["error"]


def test_annotate_draws_on_a_picture_for_each_file(tmp_path):
    (tmp_path / "page.png").write_bytes((EXAMPLES / "page.png").read_bytes())
    run("find", EXAMPLES / "page.png", tmp_path / "page.png", "--annotate", tmp_path / "drawn")
    pictures = list((tmp_path / "drawn").iterdir())
    assert len(pictures) == 2
    with Image.open(pictures[0]) as picture:
        assert np.ptp(np.asarray(picture), axis=2).max() > 80  # colour, on a grey page
