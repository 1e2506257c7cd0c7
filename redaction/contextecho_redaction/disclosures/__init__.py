"""Find the sentences in which the donor discloses something personal, for the `user_minimized` tier."""

from __future__ import annotations

from dataclasses import dataclass

from contextecho_redaction.disclosures.grammar import Grammar, load_grammar
from contextecho_redaction.disclosures.sentences import sentences
from contextecho_redaction.disclosures.tokens import without_quotations, words_of

__all__ = ["Disclosure", "find_disclosures"]


@dataclass(frozen=True)
class Disclosure:
    """`text[start:end]` is one whole sentence, and `placeholder` is what to write instead."""

    start: int
    end: int
    placeholder: str


def find_disclosures(text: str) -> list[Disclosure]:
    """The sentences of a typed prompt to mask, in order and never overlapping. Code and logs are passed over."""
    grammar = load_grammar()
    return [
        Disclosure(start, end, placeholder)
        for start, end in sentences(text)
        if (placeholder := _placeholder_for(text[start:end], grammar))
    ]


def _placeholder_for(sentence: str, grammar: Grammar) -> str | None:
    own = without_quotations(sentence)
    # In a sentence about software, a quotation is a label or a test input rather than the donor's voice.
    quotes_data = own != sentence and grammar.is_about_software(words_of(own))
    return grammar.placeholder_for(words_of(own if quotes_data else sentence))
