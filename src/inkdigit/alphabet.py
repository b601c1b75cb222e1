"""The symbols a line reader can see. A spelling is a string of them, one character each."""

import re
import string
import unicodedata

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
LETTERS = string.ascii_letters + "ß"
NUMBER_ALPHABET = LINE_ALPHABET + "()"  # all that a grammar of numbers tells apart
TEXT_ALPHABET = LINE_ALPHABET + LETTERS.replace("x", "") + "()<>~'\"%&;!°"

# A run of whatever a reader of numbers has no symbol for. An x is a guard unless it is in a word.
_OTHER = rf"x*[^{re.escape(LINE_ALPHABET.replace(OTHER_WRITING, ''))}]x*"
_OTHER_RUN = re.compile(rf"{_OTHER}(?:[ .,-]*{_OTHER})*")
_LOOKALIKES = str.maketrans(
    dict(zip("[]{}‘’«»“”_–", '()()\'\'""""--', strict=True)) | {"œ": "oe", "æ": "ae"}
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


def in_alphabet(text: str, alphabet: str) -> str:
    """What a network with this alphabet should see: accents dropped, the rest as other writing."""
    if alphabet != TEXT_ALPHABET:
        return _OTHER_RUN.sub(OTHER_WRITING, text)
    bare = unicodedata.normalize("NFD", text.translate(_LOOKALIKES))
    return "".join(
        s if s in alphabet else OTHER_WRITING for s in bare if not unicodedata.combining(s)
    )
