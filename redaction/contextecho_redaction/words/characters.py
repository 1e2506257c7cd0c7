"""Long texts are mostly ASCII, with an arrow or a dash here and there. Their bytes are far quicker to search."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

_USUAL = bytes(byte for byte in range(128) if byte not in b"\x00\x1b")
_ALIKE = {"İ": "i", "\xa0": " ", "’": "'", "ς": "σ"} | dict.fromkeys("‐‑‒–—―−﹘﹣－", "-")


def unusual_in(text: str) -> str:
    """Its characters beyond ASCII, its escapes and its nulls."""
    if text.isascii() and "\x1b" not in text and "\x00" not in text:
        return ""
    return _taken_apart(text)[1]


def utf8(text: str) -> bytes:
    return text.encode() if text.isascii() else _taken_apart(text)[0]


@lru_cache(maxsize=1)
def _taken_apart(text: str) -> tuple[bytes, str]:
    """Several searches ask about the same text in a row."""
    data = text.encode("utf-8", "surrogatepass")
    return data, data.translate(None, _USUAL).decode("utf-8", "surrogatepass")


def fold(text: str) -> str:
    """Lower case with every character in its place, so that an offset in one is an offset in the other."""
    if text.isascii():
        return text if len(text) < 100 and text.islower() else text.lower()  # no second copy of each of many values
    for character, plain in _ALIKE.items():
        text = text.replace(character, plain)
    return text.lower().replace("ς", "σ")


def folded_beyond_ascii(text: str) -> bytes:
    """The UTF-8 of `fold`, but ASCII may keep its capitals."""
    if text.isascii():
        return text.encode()
    data, others = _taken_apart(text)
    if others.lower() != others:
        return fold(text).encode("utf-8", "surrogatepass")
    for character in filter(others.__contains__, _ALIKE):
        data = data.replace(character.encode(), _ALIKE[character].encode())
    return data


def character_offsets(data: bytes, offsets: Iterable[int]) -> dict[int, int]:
    """For offsets in UTF-8. One that is inside a character counts it."""
    characters = {}
    position = count = 0
    for offset in sorted(offsets):
        end = offset
        while end < len(data) and data[end] & 0xC0 == 0x80:
            end += 1
        count += len(data[position:end].decode("utf-8", "surrogatepass"))
        characters[offset], position = count, end
    return characters
