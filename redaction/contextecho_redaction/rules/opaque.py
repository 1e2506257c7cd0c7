"""Data that cannot be read, and so cannot be audited; and ids that a vendor could match with its logs."""

from __future__ import annotations

import base64
import binascii
from collections.abc import Iterator
from functools import lru_cache

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rules.base import GUTTER, NOISE, Match, Rule, has
from contextecho_redaction.rules.samples import HEX, noise
from contextecho_redaction.text.spans import WEAK, Span

LONGEST_READABLE = 256
"""An encoded run shorter than this is decoded and searched; a longer one is removed."""


@lru_cache(maxsize=4096)
def decoded(run: str) -> str | None:
    """The text that a run of base64 or hex stands for, if it is text."""
    try:
        if has(r"^(?:[2-7][0-9a-fA-F]|0[9aAdD])+$", run):
            data = bytes.fromhex(run)
        else:
            data = base64.b64decode(run.rstrip("=") + "==", altchars=b"-_" if "-" in run or "_" in run else None)
        text = data.decode("utf-16-le" if data[1:6:2] == b"\0\0\0" else "utf-8")
    except (binascii.Error, ValueError):
        return None
    return text if text.replace("\n", "").replace("\r", "").replace("\t", "").isprintable() else None


def _is_encoded(run: str) -> bool:
    """Long paths and rules of dashes use the same characters."""
    sample = run[:2000]
    if has(r"^[0-9a-fA-F]+$", sample):
        return len(run) >= 2 * LONGEST_READABLE and len(set(sample)) > 10
    separators = sum(map(sample.count, "/_-"))
    return len(set(run[:20_000])) > 12 and has(r"[A-Z]", sample) and has(r"\d", run) and separators < len(sample) / 9


def _blob(match: Match) -> Iterator[Span]:
    if match["declared"] or _is_encoded(match["value"]):
        start, end = match.span("value")
        yield Span(start, end, Kind.BLOB, "", evidence=WEAK)


def _wrapped(match: Match) -> Iterator[Span]:
    lines = match.captures("line")
    if len({len(line) for line in lines}) == 1 and _is_encoded(joined := "".join(lines)) and has(r"[g-z]", joined):
        yield Span(match.start(), match.end(), Kind.BLOB, "", evidence=WEAK)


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
        "wrapped-blob",
        Kind.BLOB,
        rf"(?<![A-Za-z0-9+/])(?:(?P<line>[A-Za-z0-9+/]{{60,76}}+)(?:\r?\n{GUTTER}|\Z)){{4,}}+"
        r"(?:[A-Za-z0-9+/]{2,76}+={0,2}(?=\r?$))?",
        trigger=NOISE + r"[A-Za-z0-9+/]{20,}\r?\n",
        lines=1,
        refine=_wrapped,
        must_catch=("cert:\n«" + "\n".join([noise(64)] * 4) + "\nAb==»\n-- end",),
        must_keep=("\n".join([noise(64, HEX)] * 5),),
    ),
    Rule(
        "line-of-a-key",  # patches and notebooks keep each line as a string of its own
        Kind.BLOB,
        r"\A[-+ ]?(?P<value>[A-Za-z0-9+/]{64}|[A-Za-z0-9+/]{70})\r?\n?\Z",
        trigger=NOISE + r"[A-Za-z0-9+/]{20,}\r?\n",
        accept=(_is_encoded, r"[g-z]"),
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
