"""Coverage-guided fuzzing of our own parsers: scripts/fuzz.py TARGET [libFuzzer's options].

A parser may refuse its input with one of our errors. Anything else that it raises is a fault.
"""

import io
import json
import sys
import tempfile
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import atheris
import numpy as np

with atheris.instrument_imports(include=["inkdigit", "tomllib"]):
    from inkdigit import Amount, Date, Digits, Number, Reader
    from inkdigit.errors import InkdigitError
    from inkdigit.grammar.micr import Micr
    from inkdigit.imaging import x9
    from inkdigit.locate.layout import parsed_layout
    from inkdigit.models.file import bundled_model, parsed_model

ROOT = Path(__file__).parent.parent
PAGE = np.full((800, 800), 255, np.uint8)
FIELDS = (Amount(), Amount(locale="ar_KW"), Number(), Digits(check="luhn"), Date(), Micr())
MODEL = replace(bundled_model("line").with_second(None), weights=b"").to_bytes()


def cash_letter(content):
    for item in x9.items(content):
        item.front()


def layout(content):
    parsed_layout(content.decode(errors="replace"), lambda _: PAGE)


def value(content):
    for field in FIELDS:
        field.parse(content.decode(errors="replace"))


def model(content):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(MODEL)) as old, zipfile.ZipFile(file, "w") as new:
        for name in old.namelist():
            new.writestr(name, content if name == "model.json" else old.read(name))
    json.dumps(Reader(parsed_model(file.getvalue(), "model")).read(PAGE[:40]).to_dict())


def seeds(name):
    if name == "cash_letter":
        sys.path.append(str(ROOT / "tests"))
        from test_cheques import cash_letter as written

        return [written([(1, b"one"), (2, b"two")], code) for code in ("ascii", "cp037")]
    if name == "layout":
        more = 'locale = "de_DE"\ndecimals = 2\nrange = [0, 9]\ncheck = "luhn"\npattern = "1+"\n'
        text = (ROOT / "examples/form/layout.toml").read_text()
        return [(text + line).encode() for line in ("", *more.splitlines())]
    if name == "model":
        return [zipfile.ZipFile(io.BytesIO(MODEL)).read("model.json")]
    texts = ("$1,250.75", "100^00/100", "2,00,000/-", "9-26-2014", "⑆122000661⑆1211⑉12⑈", "-.5")
    return [text.encode() for text in texts]


def main():
    target = {each.__name__: each for each in (cash_letter, layout, value, model)}[sys.argv[1]]

    def tried(content):
        with suppress(InkdigitError):
            target(content)

    with tempfile.TemporaryDirectory() as corpus:
        for index, seed in enumerate(seeds(sys.argv[1])):
            Path(corpus, str(index)).write_bytes(seed)
        atheris.Setup([sys.argv[0], corpus, "-timeout=5", *sys.argv[2:]], tried)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
