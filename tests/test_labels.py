from decimal import Decimal

import pytest

from inkdigit import Amount, Digits, Number, UsageError
from inkdigit.evaluation.labels import load_examples

CLEAN = 'file,text\nsub/a.png,007\nb.png,"1,5"\nc.png,\n'


@pytest.fixture
def load(tmp_path):
    (tmp_path / "sub").mkdir()
    for name in ("sub/a.png", "b.png", "c.png"):
        (tmp_path / name).touch()

    def load(text, field=None, kind=None, encoding="utf-8"):
        (tmp_path / "labels.csv").write_bytes(text.encode(encoding))
        return load_examples(tmp_path, field or Number(), kind)

    return load


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "sep=;\nFILE ; Text\nsub\\a.png;007\n;\nb.png;1,5\n\nc.png;\n",
        "Keyed on Monday, by file\n,\n" + CLEAN,
        "text\tfile\t\n007\tC:\\Scans\\sub\\a.png\t\n1,5\tb.png\t\n\tc.png\t\n",
        CLEAN.replace("007", '"=""007"""'),
    ],
)
def test_as_spreadsheets_save_it(text, load):
    assert [(e.path.name, e.label.text) for e in load(text)] == [
        ("a.png", "007"),
        ("b.png", "1,5"),
        ("c.png", ""),
    ]


def test_every_faulty_line_is_named(load):
    with pytest.raises(UsageError) as refusal:
        load(
            "file,text\nb.png,123\ngone.png,123\n./b.png,123\nc.png,1.2E+07\nsub/a.png,12\n",
            Digits(length=3),
        )
    assert [line.strip() for line in str(refusal.value).splitlines()[1:]] == [
        "line 3: no such file: gone.png",
        "line 4: ./b.png is a duplicate: it is on line 2 too",
        "line 5: the digits field cannot hold '1.2E+07'",
        "line 6: the digits field cannot hold '12' (wrong_length)",
    ]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("file,text\nb.png,1,5\n", {}, "line 2: more cells"),
        ("file,text\nb.png\n", {}, "line 2: no text cell"),
        ("file,label\nb.png,1\n", {}, "needs a column"),
        ("b.png,1\n", {}, "no header row"),
        ("file,text\n", {}, "no rows"),
        (CLEAN, {"encoding": "utf-16"}, "not UTF-8"),
        ("file;value\nb.png;1.500\n", {}, "ambiguous"),
        ("file,value\nb.png,1.500\n", {"field": Amount()}, "ambiguous"),
    ],
)
def test_what_cannot_be_known_is_refused(text, options, message, load):
    with pytest.raises(UsageError, match=message):
        load(text, **options)


@pytest.mark.parametrize(
    ("text", "field", "value"),
    [
        ("file,value\nb.png,1.500", Number(), "1.5"),
        ("file;value\nb.png;1.500", Amount(locale="de_DE"), "1500"),
        ("file;value\nb.png;1\u202f234,5", Amount(), "1234.5"),
        ('file,value\nb.png,"$1,234.50"', Amount(), "1234.5"),
    ],
)
def test_values(text, field, value, load):
    assert load(text, field)[0].label.value == Decimal(value)
