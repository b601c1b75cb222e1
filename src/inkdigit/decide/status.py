"""A document's status, from those of its required fields."""

from collections.abc import Mapping

from inkdigit.records import Reading, Status


def document_status(required: Mapping[str, Reading]) -> tuple[Status, tuple[str, ...]]:
    """The worst status among the fields, and their reasons. Blank only if all of them are."""
    statuses = {reading.status for reading in required.values()}
    reasons = tuple(
        dict.fromkeys(code for reading in required.values() for code in reading.reasons)
    )
    if "review" in statuses:
        return "review", reasons
    return "blank" if statuses == {"blank"} else "accepted", reasons


def cheque_status(required: Mapping[str, Reading]) -> tuple[Status, tuple[str, ...]]:
    """With nothing written it is unfilled, whatever is printed on it. Else nothing may be blank."""
    status, reasons = document_status(required)
    blank = {name for name, reading in required.items() if reading.status == "blank"}
    if status != "accepted" or not blank:
        return status, reasons
    if blank >= required.keys() - {"micr"}:
        return "blank", reasons
    return "review", (*reasons, "required_blank")
