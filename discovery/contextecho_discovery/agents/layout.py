"""What an agent's keys mean, as data. Redaction and the editor read this, and know no format themselves."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import NamedTuple


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


class Opaque(NamedTuple):
    """A value that cannot be read, and so cannot be audited."""

    key: str
    what: str  # SIGNATURE, ENCRYPTED, or FILE for an image or a document
    within: str = ""  # only in an object of this type


class Title(NamedTuple):
    """A field that retells the prompts in other words."""

    key: str
    within: str = ""


@dataclass(frozen=True)
class Layout:
    """Each field is a set of keys unless it says otherwise. A key that is in none is read as plain text."""

    vocabulary: frozenset[str] = frozenset()
    """The client's own keys, record kinds and tool names. No term changes them, or the file could not be read."""
    structure: frozenset[str] = frozenset()
    """Their values say what kind of thing an object is."""
    labels: frozenset[str] = frozenset()
    """Their values are structure if they are in the vocabulary, and text otherwise."""
    texts: frozenset[str] = frozenset()
    """Words from a person, a model or a tool."""
    tool_data: frozenset[str] = frozenset()
    """A tool's own structure, in which an `id` is the user's and not the vendor's."""
    times: frozenset[str] = frozenset()
    places: frozenset[str] = frozenset()
    """Where the work was done. They are redacted, and stay when a message is dropped."""
    ids: frozenset[str] = frozenset()
    """The client's ids wherever they stand. Outside tool data, any key that is named like an id is one too."""
    quoted_ids: frozenset[str] = frozenset()
    """Ids that turn up in text as well, such as in a file name."""
    commits: frozenset[str] = frozenset()
    """Those of the ids that hold a commit of the project."""
    parent_links: frozenset[str] = frozenset()
    """They hold the id of an earlier record."""
    call_links: frozenset[str] = frozenset()
    """They hold the id of the tool call that an object belongs to."""
    copies: frozenset[str] = frozenset()
    """A second copy of a message in the same record."""
    profile: frozenset[str] = frozenset()
    """They describe the donor's account or machine, and nothing of the conversation."""
    emptied: frozenset[str] = frozenset()
    """Objects that do the same."""
    opaque: frozenset[Opaque] = frozenset()
    titles: frozenset[Title] = frozenset()
    client_tags: frozenset[str] = frozenset()
    """How text begins that the client sent in the user's name. Turns are counted by them, so they are never changed."""
    markers: frozenset[str] = frozenset()
    """Where one writer's words end in a text and another's begin. What stands between them is redacted on its own."""

    def __or__(self, other: Layout) -> Layout:
        return Layout(**{part.name: getattr(self, part.name) | getattr(other, part.name) for part in fields(self)})

    def removing(self) -> Layout:
        """The part that only takes things out, which is safe to apply to any file."""
        return Layout(
            ids=self.ids,
            quoted_ids=self.quoted_ids,
            commits=self.commits,
            profile=self.profile,
            emptied=self.emptied,
            opaque=self.opaque,
        )


def tag_length(text: str, client_tags: frozenset[str]) -> int:
    """How much of a text's start marks it as the client's."""
    return next(map(len, filter(text.startswith, client_tags)), 0)


_MEDIA = {Opaque("data", "FILE", kind) for kind in ("base64", "image", "audio")}

COMMON = Layout(
    vocabulary=words(
        """arguments assistant base64 cmd command completed content cwd data description document file_path id image
        image_url input input_tokens instructions kind line_number media_type message mode model name output
        output_tokens privacy_tier redacted_raw_line role source status stderr stdout summary system text timestamp
        total_tokens type usage user version"""
    ),
    structure=words("type role model status version"),
    labels=words("name kind"),
    texts=words("text content message output stdout stderr thinking summary command cmd prompt lines"),
    tool_data=words("input arguments"),
    times=words("timestamp"),
    places=words("cwd"),
    call_links=words("id"),
    profile=words("timezone"),
    opaque=frozenset({Opaque("base64", "FILE"), *_MEDIA}),
)
"""What the model APIs, and so all agents, have in common. An adapter adds its own keys: `COMMON | Layout(…)`."""


@dataclass(frozen=True)
class Memory:
    """Where an agent keeps long-term memory, as glob patterns. In each, the most personal come first."""

    home: tuple[str, ...] = ()
    project_personal: tuple[str, ...] = ()
    project_shared: tuple[str, ...] = ()
    archive: tuple[str, ...] = ()  # under the home: many files, each of little weight
    folder_settings: tuple[
        tuple[str, str], ...
    ] = ()  # a JSON file under the home, and its key that names a folder of notes
    imports: bool = False  # whether the agent loads a file that a memory file names as @path
