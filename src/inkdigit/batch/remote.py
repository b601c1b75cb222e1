"""Inputs on any file system that fsspec knows, named by URL."""

import re
from collections.abc import Collection
from typing import Any

from inkdigit.errors import InputError, UsageError, needing_extra

_URL = re.compile(r"[a-z][a-z0-9+:]+://")
_LARGEST = 2**30


def is_url(path: str) -> bool:
    return _URL.match(path) is not None


def _file_system(url: str) -> tuple[Any, str]:
    with needing_extra("cluster", "a URL as a path"):
        from fsspec.core import url_to_fs
    try:
        system, path = url_to_fs(url)
    except (ImportError, ValueError, OSError) as error:
        raise UsageError(f"cannot use {url}: {error}") from error
    return system, path


def files_at(url: str, suffixes: Collection[str]) -> list[str]:
    """The URL itself, or the images under it if it is a folder."""
    system, folder = _file_system(url)
    if not system.isdir(folder):
        return [url]
    start, chained, rest = url.partition("::")
    below = (path.removeprefix(folder.rstrip("/")).lstrip("/") for path in system.find(folder))
    wanted = (
        path for path in below if path.lower().endswith(tuple(suffixes)) and "/." not in f"/{path}"
    )
    return [f"{start}{'' if start.endswith('/') else '/'}{path}{chained}{rest}" for path in wanted]


def fetched(url: str) -> bytes:
    system, path = _file_system(url)
    try:
        if (system.size(path) or 0) > _LARGEST:
            raise OSError("it is larger than 1 GB")
        content: bytes = system.cat_file(path)
    except (FileNotFoundError, KeyError):
        raise InputError("not_found", "no such file") from None
    except Exception as error:  # each file system has errors of its own
        raise InputError("unreadable", f"the file cannot be fetched: {error}") from error
    return content
