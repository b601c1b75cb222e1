"""The symbols a line reader can see. A spelling is a string of them, one character each."""

DIGITS = "0123456789"
RINGGIT = "ℛ"  # the two letters RM
RUPEES = "₨"  # the two letters Rs
CURRENCY_SIGNS = "$€£¥₹" + RINGGIT + RUPEES
RAISED = "^"  # stands before raised or underlined cents
OTHER_WRITING = "?"
GAP = " "  # a space clearly wider than the others on its line
TRANSIT, AMOUNT, ON_US, DASH = MICR_SIGNS = ("⑆", "⑇", "⑈", "⑉")

LINE_ALPHABET = (
    DIGITS + ".,-+/=:#*x" + CURRENCY_SIGNS + RAISED + OTHER_WRITING + GAP + "".join(MICR_SIGNS)
)

_AS_WRITTEN = str.maketrans({RINGGIT: "RM", RUPEES: "Rs"})


def as_written(spelling: str) -> str:
    """The text a person would type for a spelling."""
    return spelling.translate(_AS_WRITTEN)


def as_spelling(text: str) -> str:
    """The symbols for a text as a person types it."""
    return text.replace("RM", RINGGIT).replace("Rs", RUPEES).replace("X", "x").replace("−", "-")


def digits_of(text: str) -> str:
    return "".join(symbol for symbol in text if symbol in DIGITS)
