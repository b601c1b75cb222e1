"""One reading from several crops of a field. Where a crop lies is never quite sure."""

from collections import defaultdict

from inkdigit.reader import Reader, Scored
from inkdigit.reading import Value


def agreed(reader: Reader, tries: list[Scored]) -> Scored:
    """The value with the most support over all crops.

    A crop that loses a digit reads as a clean number, so any other value counts against it.
    """
    support: dict[Value | None, float] = defaultdict(float)
    for reading, _ in tries:
        support[reading.value] += reading.confidence
        for option in reading.alternatives:
            support[option.value] += option.confidence
    reading, score = max(tries, key=lambda each: (support[each.reading.value], each.score))
    rivals = [r.confidence for r, _ in tries if r.value not in (reading.value, None)]
    if not rivals:
        return Scored(reading, score)
    score *= 1 - max(*rivals, 0.1 * (2 * len(rivals) >= len(tries)))
    return Scored(reader.rescored(reading, score), score)
