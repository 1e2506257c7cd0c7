"""A multipart body, written to a folder as it arrives and stopped at the first byte over a limit."""

from __future__ import annotations

import io
import os
from pathlib import Path
from typing import BinaryIO

from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header

from contextecho_relay_server.bundle.files import FILES, SESSION
from contextecho_relay_server.errors import Refused, malformed
from contextecho_relay_server.settings import Settings
from contextecho_schemas.protocol import OWNERSHIP_PART

MAX_PARTS = 32
SPARE_BYTES = 4 << 20
"""Room for part headers, and for parts that are ignored."""


def body_limit(settings: Settings) -> int:
    return settings.max_session_bytes + 3 * settings.max_meta_bytes + SPARE_BYTES


def too_large(what: str, limit: int) -> Refused:
    return Refused(413, f"{what} is too large: this relay takes at most {limit} bytes.", "Nothing was stored.")


class Receiver:
    """Only the protocol's own part names become file names; a part's `filename` is never used."""

    def __init__(self, content_type: str, folder: Path, settings: Settings) -> None:
        self._folder = folder
        self._limits = dict.fromkeys((*FILES, OWNERSHIP_PART), settings.max_meta_bytes)
        self._limits[SESSION] = settings.max_session_bytes
        self._sizes: dict[str, int] = {}
        self._sink: BinaryIO | None = None
        self._name = ""
        self._field = self._value = self._disposition = b""
        self._parts = self._received = 0
        self._ended = False
        self.ownership: bytes | None = None  # it holds a secret, so it never touches the disk
        kind, options = parse_options_header(content_type)
        if kind != b"multipart/form-data" or not 0 < len(options.get(b"boundary", b"")) <= 200:
            raise malformed(SESSION, "Send the three files as multipart/form-data.")
        self._parser = MultipartParser(
            options[b"boundary"],
            {
                "on_header_field": self._on_field,
                "on_header_value": self._on_value,
                "on_header_end": self._on_header_end,
                "on_headers_finished": self._begin_part,
                "on_part_data": self._on_data,
                "on_part_end": self.close,
                "on_end": self._on_end,
            },
        )

    def feed(self, data: bytes) -> None:
        try:
            self._parser.write(data)
        except FormParserError:
            raise Refused(400, "The multipart body is malformed.") from None
        self._received += len(data)
        if self._received - sum(self._sizes.values()) > SPARE_BYTES:
            raise too_large("What was sent beside the three files", SPARE_BYTES)

    def finish(self) -> None:
        for name in FILES:
            if name not in self._sizes:
                raise malformed(name, f"The file part {name} is missing.")
        if not self._ended:
            raise Refused(400, "The multipart body is cut short.", "Nothing was stored. Try again.")

    def close(self) -> None:
        sink, self._sink = self._sink, None
        if isinstance(sink, io.BytesIO):
            self.ownership = sink.getvalue()
        elif sink:
            sink.close()

    def _on_field(self, data: bytes, start: int, end: int) -> None:
        self._field += data[start:end]

    def _on_value(self, data: bytes, start: int, end: int) -> None:
        self._value += data[start:end]

    def _on_header_end(self) -> None:
        if self._field.lower() == b"content-disposition":
            self._disposition = self._value
        self._field = self._value = b""

    def _begin_part(self) -> None:
        _, options = parse_options_header(self._disposition)
        self._name, self._disposition = options.get(b"name", b"").decode("latin-1"), b""
        self._parts += 1
        if self._parts > MAX_PARTS or self._name in self._sizes:
            raise Refused(400, "The multipart body repeats a part, or has too many.")
        if self._name == OWNERSHIP_PART:
            self._sizes[self._name], self._sink = 0, io.BytesIO()
        elif self._name in FILES and b"filename" in options:
            self._sizes[self._name] = 0
            flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
            self._sink = os.fdopen(os.open(self._folder / self._name, flags, 0o600), "wb")

    def _on_data(self, data: bytes, start: int, end: int) -> None:
        if self._sink:
            self._sizes[self._name] += end - start
            if self._sizes[self._name] > self._limits[self._name]:
                raise too_large(self._name, self._limits[self._name])
            self._sink.write(data[start:end])

    def _on_end(self) -> None:
        self._ended = True
