"""Figures and tables that can stand in a page and be saved beside it."""

from __future__ import annotations

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from contextecho_drift.analysis.intervals import Interval
from contextecho_schemas.text import one_line

Value = str | float | Interval | None


@dataclass(frozen=True)
class Figure:
    name: str  # of its file
    svg: Markup
    caption: str = ""


@dataclass(frozen=True)
class Column:
    key: str  # in CSV and JSON
    title: str
    number: str = ""  # the format of its figures
    interval: bool = False
    coded: bool = False  # its values are names such as `no_drift`, which a page shows as words


@dataclass(frozen=True)
class Table:
    name: str  # of its file
    columns: Sequence[Column]
    rows: Sequence[Sequence[Value]]

    @property
    def header(self) -> list[str]:
        return [column.title for column in self.columns]

    def shown(self) -> list[list[str]]:
        return [[_shown(value, column) for value, column in zip(row, self.columns, strict=True)] for row in self.rows]

    def as_json(self) -> list[dict[str, object]]:
        return [{c.key: _json(value) for value, c in zip(row, self.columns, strict=True)} for row in self.rows]

    def as_csv(self) -> str:
        """An interval takes three columns."""
        out = io.StringIO()
        writer = csv.writer(out)
        writer.writerow(c.key + end for c in self.columns for end in (("", "_low", "_high") if c.interval else ("",)))
        for row in self.rows:
            writer.writerow(part for value, c in zip(row, self.columns, strict=True) for part in _fields(value, c))
        return out.getvalue()


@dataclass(frozen=True)
class Section:
    title: str
    text: str
    figures: Sequence[Figure] = ()
    tables: Sequence[Table] = ()


def _shown(value: Value, column: Column) -> str:
    if value is None:
        return "–"
    if isinstance(value, str):
        return one_line(value.replace("_", " ") if column.coded else value)
    return (
        "<0.001"
        if column.number == ".3f" and isinstance(value, float) and value < 0.001
        else f"{value:{column.number}}"
    )


def _json(value: Value) -> object:
    if isinstance(value, Interval):
        return value.as_json()
    return round(value, 6) if isinstance(value, float) else value


def _fields(value: Value, column: Column) -> list[object]:
    if column.interval:
        return list(value.as_json().values()) if isinstance(value, Interval) else ["", "", ""]
    if isinstance(value, str):  # a spreadsheet runs text that begins like a formula
        text = one_line(value, 200)
        return [f"'{text}" if text.startswith(("=", "+", "-", "@")) else text]
    return [_json(value)]
