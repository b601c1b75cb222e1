"""A tick box, by the share of it that new ink covers."""

from inkdigit.locate.regions import holding
from inkdigit.models.calibration import logistic
from inkdigit.records import Reading

_SPECK, _MARK, _FILLED = 0.008, 0.035, 0.6  # the last is a box scribbled out


def tick(covered: float, clipped: bool, threshold: float) -> Reading:
    """The confidence is a score from the ink's area, not a calibrated probability."""
    middle, ticked = (_SPECK + _MARK) / 2, covered >= _SPECK
    confidence = round(logistic(5 * abs(covered - middle) / (_MARK - middle)), 6)
    reasons = holding(
        ("faint_mark", ticked and covered < _MARK),
        ("filled_in", covered > _FILLED),
        ("clipped", clipped),
    ) or holding(("low_confidence", confidence < threshold))
    return Reading(
        status="review" if reasons else "accepted" if ticked else "blank",
        text="x" * ticked,
        value="yes" if ticked else None,
        confidence=confidence,
        reasons=reasons,
    )
