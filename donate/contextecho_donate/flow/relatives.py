"""Taking a session's subagents and earlier history along. That gives it another path, and its records other lines."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from contextecho_consent import source_session_id
from contextecho_consent.kept import load_kept
from contextecho_discovery.relatives import Joined, with_relatives
from contextecho_discovery.source import WITH_RELATIVES, alone
from contextecho_donate.flow.builder import SourceRewritten
from contextecho_donate.flow.draft import Draft, Saved, Stamp, draft_folder, has_draft
from contextecho_donate.flow.review import Review
from contextecho_redaction import Place
from contextecho_schemas import BadInput
from contextecho_schemas.text import counted, human_size, with_and


@dataclass(frozen=True)
class Relatives:
    offer: str = ""  # empty if there are none
    taken: bool = False

    @classmethod
    def of(cls, path: Path) -> Relatives:
        joined = Joined(path)
        parts = [f"the work of its {counted(len(joined.subagents), 'subagent')}"] if joined.subagents else []
        parts += ["the history from before it was forked"] if joined.parents else []
        size = human_size(joined.size - joined.own.size)
        return cls(f"Take along {with_and(parts)} (up to {size})." if parts else "", path != alone(path))


def as_last_opened(path: Path, state_folder: Path) -> Path:
    """With its relatives, if its draft or else its last donation had them."""
    joined = path / WITH_RELATIVES
    if alone(path) != path or has_draft(path, state_folder):
        return path
    last = load_kept(source_session_id(path, state_folder), state_folder).source
    return with_relatives(path) if has_draft(joined, state_folder) or Path(last).name == joined.name else path


def both_paths(path: Path) -> tuple[Path, Path]:
    """This one, and the same session's other."""
    return path, path / WITH_RELATIVES if path == alone(path) else alone(path)


def move_draft(review: Review, new: Path) -> None:
    """Ends the review. Its choices become the draft of the same session under its other path."""
    if review.saved.stamp and not review.saved.stamp.holds(review.source):
        raise SourceRewritten
    saved = _Move(new).choices(review.saved)
    with closing(Draft(draft_folder(new, review.state_folder))) as draft:
        draft.save(saved)
    review.close(discard=True)


def fitted(saved: Saved, path: Path) -> tuple[Saved, Callable[[int], int]]:
    """Choices that were made under the session's other path are moved to this one, where they can be.

    With them comes what a count of the first records there is here.
    """
    if saved.stamp and not saved.stamp.holds(path) and saved.stamp.holds(both_paths(path)[1]):
        with suppress(BadInput):
            return (move := _Move(path)).choices(saved), move.length
    return saved, int


class _Move:
    def __init__(self, new: Path) -> None:
        own = [(line, joined) for joined, (line, _) in enumerate(Joined(new).numbered(), 1) if line]
        self._new, self._lines = new, {joined: line for line, joined in own} if new == alone(new) else dict(own)

    def length(self, old: int) -> int:
        return max((new for line, new in self._lines.items() if line <= old), default=0)

    def choices(self, saved: Saved) -> Saved:
        cut, lines = saved.edits.cut, self._lines
        edits = replace(saved.edits, drops=tuple(map(self._place, saved.edits.drops)), cut=cut and self._place(cut))
        read = tuple((lines[line], part, outlined) for line, part, outlined in saved.read if line in lines)
        return Saved(saved.setup, edits, (), saved.stamp and Stamp.of(self._new), read)

    def _place(self, old: Place) -> Place:
        if old.line not in self._lines:
            raise BadInput(
                "You have dropped messages among those that were taken along.",
                "Bring them back, or discard the draft, and then leave them all out.",
            )
        return replace(old, line=self._lines[old.line])
