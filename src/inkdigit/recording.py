"""Step 4. A verdict becomes a record. Nothing changes its status afterwards."""

from inkdigit.decide.verdict import Verdict
from inkdigit.records import Alternative, Reading, Status

_MOST_ALTERNATIVES = 3


def recorded(verdict: Verdict, threshold: float, source: str, page: int, model: str) -> Reading:
    region, shown, confidence = verdict.evidence.region, verdict.shown, verdict.confidence
    reasons = verdict.vetoes or (("low_confidence",) if confidence < threshold else ())
    status: Status = "review" if reasons else "blank" if verdict.empty else "accepted"
    text = "" if verdict.empty else region.field.text_of(shown.spelling)
    other_meanings = (Alternative(value, text, confidence) for value in shown.meaning.values[1:])
    box, characters = (None, ()) if verdict.empty else verdict.placed.boxes(region.image.shape)
    return Reading(
        source,
        page,
        status,
        text,
        verdict.value,
        confidence,
        (*other_meanings, *_runners_up(verdict)),
        reasons,
        box,
        characters,
        model,
    )


def _runners_up(verdict: Verdict) -> list[Alternative]:
    """They share what the calibrated confidence leaves, in the search's proportions."""
    shown, candidates = verdict.shown, verdict.evidence.candidates
    confidence = verdict.confidence * max(1, len(shown.meaning.values))
    left = 1 - (shown.probability if shown in candidates else 0)
    scale = (1 - confidence) / max(left, 1e-6)
    return [
        Alternative(
            other.meaning.values[0] if other.meaning.values else None,
            verdict.evidence.region.field.text_of(other.spelling),
            round(
                min(confidence, other.probability * scale / max(1, len(other.meaning.values))), 6
            ),
        )
        for other in candidates[: _MOST_ALTERNATIVES + 1]
        if other is not shown
    ][:_MOST_ALTERNATIVES]
