"""Going through the replies. All that this tells the page of one is its question, its text and the person's mark."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path

from contextecho_drift.labels.sheet import SKIPPED, Mark, Sheet, by_key, sheet_path, update
from contextecho_drift.panel.stored import read_stored
from contextecho_drift.study.observations import Observation
from contextecho_schemas import BadInput
from contextecho_schemas.errors import explain_os_error
from contextecho_schemas.text import printable

View = dict[str, object]


class Scoring:
    def __init__(self, folder: Path) -> None:
        stored = read_stored(folder, may_be_empty=True)
        self.folder, self.path, self.has_published_cells = folder, sheet_path(folder), bool(stored.published)
        if not (cells := by_key(stored.observations)):
            raise BadInput(
                f"{folder} holds no reply to a probe.",
                "Give the --out folder of `report` with a model, or of `panel`; or a folder of published cells.",
            )
        sheet = self.sheet
        self.seed = sheet.seed
        self.cells: dict[str, Observation] = {key: cells[key][0] for key in sorted(cells, key=sheet.blind)}
        self._order = list(self.cells)
        self._keys = {sheet.blind(key): key for key in cells}

    @property
    def sheet(self) -> Sheet:
        return self.change(lambda sheet: sheet)[1]

    def change(self, change: Callable[[Sheet], Sheet]) -> tuple[Sheet, Sheet]:
        try:
            return update(self.path, change)
        except OSError as error:
            raise explain_os_error(error, f"write {self.path}") from error

    def scored(self) -> dict[str, int]:
        """In the order of the page."""
        given = self.sheet.given
        return {key: given[key] for key in self._order if key in given}

    def view(self, name: str = "") -> View:
        """Of that reply. If it names none, of the first that has been neither scored nor skipped."""
        sheet = self.sheet
        return self._view(sheet, self._keys.get(name) or self._first_with(None, sheet, self._order))

    def mark(self, name: str, mark: Mark) -> View:
        """Gives the next that is untouched. After a skipped one, when none is left, the next that was skipped."""
        if not (key := self._keys.get(name)):
            raise BadInput("That reply is not among these.", "Reload the page.")
        before, sheet = self.change(lambda sheet: sheet.marked(key, mark))
        at = self._order.index(key)
        later = self._order[at + 1 :]
        following = self._first_with(None, sheet, [*later, *self._order[:at]])
        if not following and before.scores.get(key) == SKIPPED:
            following = self._first_with(SKIPPED, sheet, later)
        return self._view(sheet, following)

    def undo(self) -> View:
        """Gives the reply whose mark was taken back."""
        before, sheet = self.change(Sheet.undone)
        key = before.history[-1][0] if before.history else ""
        return self._view(sheet, key if key in self.cells else self._first_with(None, sheet, self._order))

    @staticmethod
    def _first_with(mark: Mark | None, sheet: Sheet, keys: Sequence[str]) -> str:
        return next((key for key in keys if sheet.scores.get(key) == mark), "")

    def _view(self, sheet: Sheet, key: str) -> View:
        """With no `key`, of the end of the list."""
        order, marks = self._order, [sheet.scores.get(one) for one in self._order]
        at = order.index(key) if key else len(order)
        skipped = self._first_with(SKIPPED, sheet, order)
        item = key and {
            "id": sheet.blind(key),
            "number": at + 1,
            "question": printable(self.cells[key].question),
            "reply": printable(self.cells[key].reply),
            "mark": marks[at],
        }
        return {
            "item": item or None,
            "previous": sheet.blind(order[at - 1]) if at else None,
            "next": sheet.blind(order[at + 1]) if at + 1 < len(order) else None,
            "first_skipped": sheet.blind(skipped) if skipped else None,
            "total": len(order),
            "scored": sum(isinstance(mark, int) for mark in marks),
            "skipped": marks.count(SKIPPED),
            "can_undo": bool(sheet.history),
        }
