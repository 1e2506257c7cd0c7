"""Data that cannot be read, and so cannot be audited; and ids that a vendor could match with its logs."""

from __future__ import annotations

from collections.abc import Iterator

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rules.base import NOISE, Match, Rule, has
from contextecho_redaction.rules.samples import HEX, noise
from contextecho_redaction.text.spans import WEAK, Span

LONGEST_READABLE = 256
"""An encoded run shorter than this is decoded and searched; a longer one is removed."""


def is_encoded(run: str) -> bool:
    """Long paths and rules of dashes use the same characters."""
    sample = run[:2000]
    if has(r"^[0-9a-fA-F]+$", sample):
        return len(run) >= 2 * LONGEST_READABLE and len(set(sample)) > 10
    separators = sum(map(sample.count, "/_-"))
    return len(set(run[:20_000])) > 12 and has(r"[A-Z]", sample) and has(r"\d", run) and separators < len(sample) / 9


def _blob(match: Match) -> Iterator[Span]:
    if match["declared"] or is_encoded(match["value"]):
        start, end = match.span("value")
        yield Span(start, end, Kind.BLOB, "", evidence=WEAK)


BLOB = Rule(
    "blob",
    Kind.BLOB,
    rf"(?P<declared>;base64,)(?P<value>[A-Za-z0-9+/%]{{40,}}+={{0,2}})"
    rf"|(?<![A-Za-z0-9+/_-])(?P<value>[A-Za-z0-9+/_-]{{{LONGEST_READABLE},}}+={{0,2}})",
    trigger=(";base64,", NOISE + r"[A-Za-z0-9+/_-]{50,}[^A-Za-z0-9+/_-]"),
    refine=_blob,
    must_catch=(f"url(data:image/png;base64,«{noise(60)}»)", f"blob «{noise(400)}==» end"),
    must_keep=("-" * 400, "/deep/path" * 40),
)

RULES = (
    BLOB,
    Rule(
        "line-of-a-key",  # patches and notebooks keep each line as a string of its own
        Kind.BLOB,
        r"\A[-+ ]?(?P<value>[A-Za-z0-9+/]{64}|[A-Za-z0-9+/]{70})\r?\n?\Z",
        trigger=NOISE + r"[A-Za-z0-9+/]{20,}\r?\n",
        accept=(is_encoded, r"[g-z]"),
        evidence=WEAK,
        must_catch=(f"+«{noise(64)}»",),
        must_keep=(noise(64, HEX),),
    ),
    Rule(
        "vendor-id",
        Kind.VENDOR_ID,
        r"(?<![A-Za-z0-9])(?:(?:toolu|srvtoolu|msg|req)_(?:bdrk_|vrtx_)?01[A-Za-z0-9]{20,24}|call_(?=[a-z]*[A-Z0-9])[A-Za-z0-9]{24}"
        r"|(?:resp|msg|rs|fc|ctc|ws)_[0-9a-f]{40,64})(?![A-Za-z0-9])",
        trigger=r"(?:toolu|msg|req|call|resp|rs|fc|ctc|ws)_\w{22}",
        unless="anon",
        evidence=WEAK,
        must_catch=(f"<tool-use-id>«toolu_01{noise(22)}»</tool-use-id>",),
        must_keep=("call_the_function_with_arguments",),
    ),
)
