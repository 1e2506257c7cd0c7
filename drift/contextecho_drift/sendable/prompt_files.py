"""A prompt that the user gives as a file, such as a paper's own rubric, and the filling of its {slots}."""

from __future__ import annotations

import hashlib
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from contextecho_drift.sendable.sources import audited
from contextecho_drift.sendable.text import SLOT, Sendable
from contextecho_drift.sendable.user_files import read_text
from contextecho_schemas import BadInput
from contextecho_schemas.text import one_line

if TYPE_CHECKING:
    from contextecho_redaction import Options


@dataclass(frozen=True)
class PromptFile:
    name: str
    text: Sendable = field(repr=False)
    redacted: int = 0  # how many values were taken out of it

    @classmethod
    def read(cls, path: Path, options: Options) -> PromptFile:
        """Redacted and audited, as all that is sent, but without the name model and with nothing removed on doubt."""
        from contextecho_redaction import redact_texts

        if not (text := re.sub(r"\r\n?", "\n", read_text(path)).strip()):
            raise BadInput(f"{path} is empty.", "Give a text file that holds the prompt.")
        clean = redact_texts([text], replace(options, name_model=False, on_doubt=False))
        (sendable,) = audited(clean.texts, [str(path)], clean.knowledge)
        return cls(one_line(path.name, 60), sendable, len(clean.removed))

    @property
    def digest(self) -> str:
        """Of the text as it is sent. It tells one instrument from another, whatever their files are called."""
        return hashlib.sha256(self.text.encode()).hexdigest()[:12]

    @property
    def title(self) -> str:
        """For a plan or a report."""
        changed = f", values redacted from it: {self.redacted:,}" if self.redacted else ""
        return f"{self.name} (SHA-256 {self.digest}{changed})"

    @property
    def slots(self) -> set[str]:
        return {name for name in SLOT.findall(self.text) if name}

    def fill(self, **values: Sendable) -> Sendable:
        """In one pass, so that a value which spells a slot stays as it is. So do other braces, such as JSON's."""
        return self.text.fill(**values)

    def as_json(self) -> dict[str, object]:
        return {"file": self.name, "sha256": self.digest, "redacted": self.redacted}
