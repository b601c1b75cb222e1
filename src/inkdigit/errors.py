"""Errors that are the input's or the caller's doing. Each carries the command's exit code."""

from collections.abc import Iterator
from contextlib import contextmanager


class InkdigitError(Exception):
    exit_code = 1


class UsageError(InkdigitError, ValueError):
    """An option, layout or data set that cannot be worked with."""

    exit_code = 2


class ModelError(UsageError):
    """A model file that is missing, damaged, too new or of the wrong role."""


class InputError(InkdigitError):
    """One input could not be read. It becomes an `error` record with this reason code."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(reason, message)
        self.reason, self.message = reason, message

    def __str__(self) -> str:
        return self.message


def check_kind(what: str, given: object, kind: type, example: str) -> None:
    if not isinstance(given, kind):
        raise UsageError(f"{what} must be like {example}, not {given!r}")


@contextmanager
def needing_extra(extra: str, what: str) -> Iterator[None]:
    """Around imports that the base install lacks."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise UsageError(
            f"{what} needs inkdigit[{extra}] ({error.name} is missing): "
            f"in the project's folder, run pip install '.[{extra}]'"
        ) from error
