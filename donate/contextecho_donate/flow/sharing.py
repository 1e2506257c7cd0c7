"""A copy of the session under review, with the donor's choices applied, to share with anyone."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from contextecho_donate.flow.review import Review
from contextecho_donate.sharing import Format, copy_of
from contextecho_schemas import BadInput
from contextecho_schemas.files import write_text

_BY_SUFFIX = {wanted.suffix: wanted for wanted in Format}


@dataclass(frozen=True)
class Copy:
    name: str
    text: str


def copy_to_share(review: Review, wanted: Format) -> Copy:
    """Raises unless the checks have passed on the latest choices."""
    audited = review.audited()
    return Copy(f"session-{audited.sha256[:8]}{wanted.suffix}", copy_of(audited, wanted, review.view().loss_note))


def save_copy(review: Review, typed: str) -> Path:
    """The path's ending names the format."""
    path = Path(os.path.expanduser(typed))
    if not (wanted := _BY_SUFFIX.get(path.suffix.lower())):
        raise BadInput("That name's ending is of no format.", "End it in .html, .md, .json (ATIF) or .jsonl (a trace).")
    if os.path.lexists(path):
        raise BadInput(f"{path} exists already.", "Choose another name.")
    write_text(path, copy_to_share(review, wanted).text)
    return path.absolute()
