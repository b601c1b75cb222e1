"""What a caller may give as an image."""

import io
import os
from collections.abc import Iterable
from typing import IO, Any

import numpy as np
from PIL import Image

from inkdigit.errors import InputError

Held = str | os.PathLike[str] | bytes | Image.Image | np.ndarray[Any, Any]
Source = Held | IO[bytes]


def source_name(source: Source) -> str:
    if isinstance(source, str | os.PathLike):
        return os.fsdecode(source)
    if isinstance(name := getattr(source, "name", None), str):
        return name
    return "<bytes>" if isinstance(source, bytes) or hasattr(source, "read") else "<image>"


def held(source: Source) -> Held:
    """The source in a form that can be opened more than once. Raises `InputError`."""
    if isinstance(source, str | os.PathLike | bytes | Image.Image):
        return source
    given: Any = source
    if isinstance(given, bytearray | memoryview):
        return bytes(given)
    if hasattr(given, "__array__"):
        return np.asarray(given)
    if not hasattr(given, "read"):
        what = "None" if given is None else f"a {type(given).__name__}"
        raise InputError(
            "not_an_image", f"not an image: {what}, for a path, bytes, a file, an image or an array"
        )
    if isinstance(given, io.TextIOBase):
        raise InputError("unreadable", "the file is open as text: open it with 'rb'")
    try:
        if getattr(given, "seekable", bool)():
            given.seek(0)
        return bytes(given.read())
    except (OSError, ValueError, TypeError) as error:
        raise InputError("unreadable", f"the file cannot be read: {error}") from error


def is_one_source(sources: Source | Iterable[Source]) -> bool:
    """Many images are iterable themselves: by rows, by lines or by bytes."""
    if hasattr(sources, "__array__"):
        array = np.asarray(sources)
        numeric = array.dtype.kind in "buif"
        return numeric and (array.ndim <= 2 or (array.ndim == 3 and array.shape[2] <= 4))
    whole = isinstance(sources, str | bytes | bytearray | memoryview) or hasattr(sources, "read")
    return whole or not isinstance(sources, Iterable)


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
