"""What one file of the store holds."""

from __future__ import annotations

from dataclasses import dataclass, field

from contextecho_consent.choices.values import Choices
from contextecho_schemas import Place

ReadMark = tuple[int, int, bool]
"""A message that was read: its line, its part, and whether only its outline was."""


@dataclass(frozen=True)
class Edit:
    """What a change did to the lists of one entry."""

    key: str
    added: Choices
    removed: Choices


@dataclass(frozen=True)
class Change:
    """One step that can be undone, whatever has been done since."""

    id: str  # later ones sort after earlier ones
    label: str
    edits: tuple[Edit, ...]


@dataclass(frozen=True)
class BundleNote:
    records: int = 0  # of the source that it covered, if these choices are all that made it
    outdated: bool = False  # the donor has taken more out since
    terms_ignored: tuple[str, ...] = ()  # that were known, and that the donor asked to leave out of account
    despite_no: bool = False  # the project's code was not the donor's to publish, and they asked for it all the same


@dataclass(frozen=True)
class Stamp:
    """How a source began, as releases up to 0.2.0 knew it."""

    size: int
    sha256: str


@dataclass(frozen=True)
class DropsByLine:
    """As those releases stored them. They become marks once a source is at hand that begins as `stamp` says."""

    stamp: Stamp | None
    drops: tuple[Place, ...] = ()
    cut: Place | None = None


@dataclass(frozen=True)
class Entry:
    """The donor's and a project's have only `choices`, and a project's `own_code` too."""

    choices: Choices = field(default_factory=Choices)
    agreed: Choices | None = None  # those of all levels together, when the last bundle was made
    bundles: dict[str, BundleNote] = field(default_factory=dict)  # by their session's digest
    paths: dict[str, str] = field(default_factory=dict)  # wherever it has lain, by `source_session_id`
    project: str = ""  # its key
    first_message: str = ""  # its digest
    unfinished: bool = False  # it has been reviewed since the last bundle
    history: tuple[Change, ...] = ()
    read: tuple[ReadMark, ...] = ()
    by_line: DropsByLine | None = None
    own_code: bool | None = None  # the answer to whether the code is the donor's to publish
    folders: tuple[str, ...] = ()  # that its bundles' work was done in, for the policy once the session has gone
    unticked: bool = False  # the list offered it, and the donor took the tick away
