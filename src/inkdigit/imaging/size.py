"""How large an image may be. This is checked before it is decoded."""

from collections.abc import Callable
from contextvars import ContextVar

from inkdigit.errors import InputError

MOST_PIXELS = 175_000_000
LONGEST_SIDE = 65_535

# A host that rations memory is told what each page will take, and may wait or raise.
memory_claim: ContextVar[Callable[[int], None] | None] = ContextVar("memory_claim", default=None)


def too_large(size: str) -> InputError:
    return InputError(
        "too_large",
        f"too large: {size}, and the limit is {MOST_PIXELS // 10**6} megapixels "
        f"and {LONGEST_SIDE:,} a side",
    )


def check_size(width: float, height: float, bytes_per_pixel: float = 0) -> None:
    if width * height > MOST_PIXELS or max(width, height) > LONGEST_SIDE:
        raise too_large(f"{width:.0f} x {height:.0f} pixels")
    if not width or not height:
        raise InputError("empty", "the image has no pixels")
    if bytes_per_pixel and (claim := memory_claim.get()):
        claim(round(width * height * bytes_per_pixel))
