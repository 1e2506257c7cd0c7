"""The names that are the donor's own, and whether a host or a repository bears one of them."""

from __future__ import annotations

import re

from contextecho_redaction.words.lexicon import is_generic, is_known, is_stock_account, letters, name_words

_A_FIRMS_ENDING = re.compile(r"(?<=.{4})(?:hq|io|ai|inc|labs?|org)$")


class Ties:
    def __init__(self) -> None:
        self._names: set[str] = set()
        self._stems: set[str] = set()

    def add(self, name: str) -> None:
        if len(letters(name)) < 2 or is_stock_account(name) or is_generic(name):
            return
        self._names.add(letters(name))
        self._stems |= {letters(word) for word in (name, *name_words(name)) if len(word) >= 5 and not is_known(word)}

    def add_person(self, name: str) -> None:
        """With the handles that people make of their names."""
        self.add(name)
        if len(words := name.split()) > 1:
            self._names |= {letters(words[0][0] + words[-1]), letters(words[0] + words[-1])}

    def is_own(self, name: str) -> bool:
        """The same name in another spelling, or with a number after it."""
        return not self._names.isdisjoint((letters(name), letters(name).rstrip("0123456789")))

    def bears_one(self, name: str) -> bool:
        bare = letters(name)
        return self.is_own(bare) or self.is_own(_A_FIRMS_ENDING.sub("", bare)) or any(s in bare for s in self._stems)

    def of_a_host(self, host: str) -> bool:
        return any(map(self.bears_one, re.split(r"\.", host)[:-1]))
