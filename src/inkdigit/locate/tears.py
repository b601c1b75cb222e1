"""Whether the paper ends beside a field, so that more may have been written there."""

import cv2
import numpy as np

from inkdigit.imaging.geometry import Strip, cut_out
from inkdigit.imaging.line import Grey

_UNIT = 12  # pixels to the writing's height
_NEAR, _BEYOND, _ABOVE = 1.5, 2.5, 3  # heights of the writing
_STEP = 10  # grey levels between the paper and what lies under it


def is_torn_at(page: Grey, strip: Strip) -> bool:
    """Past a tear lies something even, of another shade, above and below the field too."""
    band = cut_out(page, strip.padded(_NEAR + _BEYOND, _ABOVE), (1 + 2 * _ABOVE) * _UNIT)
    margin = round((_NEAR + _BEYOND) * _UNIT)
    return any(_ends(side[:, -margin - 2 * _UNIT :]) for side in (band, band[:, ::-1]))


def _ends(side: Grey) -> bool:
    """The writing's last two heights are at the left, and what follows it at the right."""
    under = side[:, -_UNIT:]
    shade = float(np.median(under))
    if (np.abs(under - shade) > _STEP).mean() > 0.03:
        return False
    like = cv2.blur(side, (3, 3)).astype(np.float32) - shade
    unlike = np.abs(like) > _STEP / 2
    # In each row, the last column that is not of that shade.
    ends = side.shape[1] - np.pad(unlike, ((0, 0), (1, 0)), constant_values=True)[:, ::-1].argmax(1)
    paper = float(np.median(side[:, :_UNIT]))
    beside_the_writing = np.median(ends[_ABOVE * _UNIT : (_ABOVE + 1) * _UNIT])
    return abs(paper - shade) > _STEP and bool(beside_the_writing < (2 + _NEAR) * _UNIT)
