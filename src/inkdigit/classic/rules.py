"""The rules that tidy a courtesy amount after its segments are classified (Chong, 2014)."""

from collections.abc import Sequence

import numpy as np

from inkdigit.classic.segment import Segment

JUNK = "junk"
_SEPARATORS = (",", ".")


def _digits(labels: Sequence[str]) -> int:
    return sum(len(label) for label in labels if label.isdigit())


def _run_after(labels: Sequence[str], index: int) -> int:
    """How many digits come next, before any separator."""
    end = next((i for i in range(index + 1, len(labels)) if labels[i] in _SEPARATORS), len(labels))
    return _digits(labels[index + 1 : end])


def apply_rules(
    segments: Sequence[Segment], probabilities: Sequence[dict[str, float]]
) -> list[str]:
    """A label for each segment. What the rules throw out becomes `JUNK`."""
    labels = [max(each, key=each.__getitem__) for each in probabilities]
    _ones_and_commas(segments, labels)
    for index, (label, each) in enumerate(zip(labels, probabilities, strict=True)):
        doubtful = label == JUNK and each[JUNK] < 0.7 and each["."] > each[","]
        if doubtful and _digits(labels[index:]) == 2 and "." not in labels:
            labels[index] = "."
    kept = [index for index, label in enumerate(labels) if label != JUNK]
    for r, m in zip(kept, kept[1:], strict=False):
        if (labels[r], labels[m]) == ("R", "M"):
            labels[:r] = [JUNK] * r
            break
    last = ""
    for index, label in enumerate(labels):
        if label in _SEPARATORS and not last.isdigit():
            labels[index] = JUNK
        elif label != JUNK:
            last = label
    if labels.count(",") == 1 and "." not in labels and _run_after(labels, labels.index(",")) < 3:
        labels[labels.index(",")] = "."
    return labels


def _ones_and_commas(segments: Sequence[Segment], labels: list[str]) -> None:
    """A comma hangs well under the line through the segments' tops, and a 1 does not."""
    kept = [index for index, label in enumerate(labels) if label != JUNK]
    x, tops = np.array([segments[i].x for i in kept]), np.array([segments[i].y for i in kept])
    heights = np.array([len(segments[i].ink) for i in kept])
    tall = heights > heights.max(initial=0) / 2  # separators would drag the line down
    if len(set(x[tall])) < 2:
        return
    under = tops - np.polyval(np.polyfit(x[tall], tops[tall], 1), x)
    # With no separator on the line, the largest distance is only unevenness.
    least = max(0.4 * under.max(), 0.3 * heights.max())
    for index, distance in zip(kept, under, strict=True):
        if labels[index] in ("1", ","):
            labels[index] = "," if distance > least else "1"
