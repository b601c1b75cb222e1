"""X9.37 and X9.100-187 cash letters, in ASCII or EBCDIC, read as a stream."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import IO

from inkdigit.errors import InputError
from inkdigit.imaging.line import Grey
from inkdigit.imaging.load import load_page
from inkdigit.imaging.sources import Source, open_file

SUFFIXES = frozenset((".x9", ".x937", ".937", ".icl", ".x9f"))
_FILE_HEADERS = {b"01": "latin-1", b"\xf0\xf1": "cp037"}
_LONGEST_RECORD = 64 * 2**20
# Where a cheque's and a returned cheque's records hold the amount and the sequence number.
_ITEM_FIELDS = {"25": (slice(47, 57), slice(57, 72)), "31": (slice(31, 41), slice(53, 68))}
_ENDS_AN_ITEM = {*_ITEM_FIELDS, "10", "20", "61", "62", "70", "90", "99"}
_IMAGE_FIELDS_START = 101
_FILE_END = "99"


@dataclass
class Item:
    number: int
    image: bytes | InputError
    amount: Decimal | None = None
    details: dict[str, str] = field(default_factory=dict)
    fatal: bool = False  # nothing after this could be read

    def front(self) -> Grey | InputError:
        try:
            return load_page(self.image) if isinstance(self.image, bytes) else self.image
        except InputError as error:
            return error


def is_cash_letter(source: Source) -> bool:
    if not isinstance(source, str | bytes | os.PathLike):
        return False
    try:
        with open_file(source) as file:
            start = file.read(6)
    except InputError:
        return False
    return starts_a_cash_letter(start)


def starts_a_cash_letter(start: bytes) -> bool:
    return start[:3] == b"\0\0\0" and start[4:6] in _FILE_HEADERS


def _damage(offset: int, cause: str) -> InputError:
    return InputError("damaged", f"the cash letter is damaged at byte offset {offset}: {cause}")


def _records(file: IO[bytes], encoding: str) -> Iterator[tuple[int, str, bytes]]:
    offset, kind = 0, ""
    while prefix := file.read(4):
        if kind == _FILE_END and not prefix.strip(b"\0\r\n\x1a @"):
            return
        length = int.from_bytes(prefix, "big")
        if len(prefix) == 4 and not 2 <= length <= _LONGEST_RECORD:
            raise _damage(offset, f"a record claims to be {length} bytes long")
        record = file.read(length)
        if len(prefix) < 4 or len(record) < length:
            raise _damage(offset, "the file is truncated within a record")
        kind = record[:2].decode(encoding)
        _number(kind, offset, "a record's type")
        yield offset, kind, record
        offset += 4 + length
    if kind != _FILE_END:
        raise _damage(offset, "the file is truncated before its control record")


def _number(text: str, offset: int, what: str) -> int:
    if not (text.isascii() and text.strip(" ").isdigit()):
        raise _damage(offset, f"{what} is not a number")
    return int(text)


def _image(record: bytes, encoding: str, offset: int) -> bytes:
    """A key, a signature and the image follow one another, each after its length."""
    end = _IMAGE_FIELDS_START
    for width in (4, 5, 7):
        start = end + width
        end = start + _number(record[end:start].decode(encoding).strip() or "0", offset, "a length")
    if end > len(record):
        raise _damage(offset, "an image is longer than its record")
    return record[start:end]


def items(source: Source) -> Iterator[Item]:
    """Each cheque with its front image. Damage ends the stream with a `fatal` item."""
    assert isinstance(source, str | bytes | os.PathLike)
    count, item, wanted = 0, None, False
    try:
        with open_file(source) as file:
            if (encoding := _FILE_HEADERS.get(file.read(6)[4:])) is None:
                raise _damage(0, "it does not start with a file header")
            file.seek(0)
            for offset, kind, record in _records(file, encoding):
                if item is not None and kind in _ENDS_AN_ITEM:
                    yield item
                    item = None
                if kind in _ITEM_FIELDS:
                    amount, sequence = (
                        record[part].decode(encoding) for part in _ITEM_FIELDS[kind]
                    )
                    cents = _number(amount if len(amount) == 10 else "", offset, "an item's amount")
                    count, wanted = count + 1, True
                    missing = InputError(
                        "no_image", f"the item at byte offset {offset} has no front image"
                    )
                    item = Item(
                        count, missing, Decimal(cents).scaleb(-2), {"sequence": sequence.strip()}
                    )
                elif kind == "50":
                    wanted = record[31:32].decode(encoding) != "1"  # 1 is the rear view
                elif kind == "52" and item and wanted and isinstance(item.image, InputError):
                    item.image = _image(record, encoding, offset)
    except InputError as error:
        if item is not None and isinstance(item.image, bytes):
            yield item
        elif item is not None:
            count -= 1
        yield Item(count + 1, error, fatal=True)


def item_numbered(source: Source, number: int) -> Item:
    found = (item for item in items(source) if item.number == number or item.fatal)
    return next(found, Item(number, InputError("no_such_page", f"there is no item {number}")))


def page_or_front(source: Source, number: int) -> Grey:
    """The picture that a record came from, be it a page or an item. Raises `InputError`."""
    picture = (
        item_numbered(source, number).front()
        if is_cash_letter(source)
        else load_page(source, number)
    )
    if isinstance(picture, InputError):
        raise picture
    return picture
