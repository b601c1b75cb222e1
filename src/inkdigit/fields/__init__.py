"""What a field may hold, and the search for the likeliest value under that. No pixels here."""

from inkdigit.fields.amount import Amount
from inkdigit.fields.base import Field
from inkdigit.fields.character import Char
from inkdigit.fields.date import Date
from inkdigit.fields.digits import Digits
from inkdigit.fields.number import Number
from inkdigit.fields.options import make_field

__all__ = ["Amount", "Char", "Date", "Digits", "Field", "Number", "make_field"]
