"""What a donor has chosen to take out, leave in and be credited with, and where that is remembered."""

from contextecho_consent.choices.comparing import in_words
from contextecho_consent.choices.entries import Change, Entry
from contextecho_consent.choices.marks import Mark, Marks
from contextecho_consent.choices.store import DONOR, SessionChoices, Store
from contextecho_consent.choices.values import Choices, Credit, merged, overlaid

__all__ = [
    "DONOR",
    "Change",
    "Choices",
    "Credit",
    "Entry",
    "Mark",
    "Marks",
    "SessionChoices",
    "Store",
    "in_words",
    "merged",
    "overlaid",
]
