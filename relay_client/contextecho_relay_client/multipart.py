"""The upload's body, streamed from the audited bytes."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from contextecho_consent import SESSION_FILE

if TYPE_CHECKING:
    from contextecho_redaction import Audited

_SLICE = 64 << 10  # a time-out applies to each slice, so a slow line must be able to finish one


class Upload:
    """A multipart body of known length that can be sent more than once."""

    def __init__(self, session: Audited, small_parts: dict[str, bytes], sent: Callable[[int, int], None]) -> None:
        boundary = secrets.token_hex(16)
        self.content_type = f"multipart/form-data; boundary={boundary}"
        self._session = session
        self._sent = sent
        small = b"".join(_part_header(boundary, name) + data + b"\r\n" for name, data in small_parts.items())
        self._head = small + _part_header(boundary, SESSION_FILE)
        self._tail = f"\r\n--{boundary}--\r\n".encode()

    def __len__(self) -> int:
        return len(self._head) + self._session.size + len(self._tail)

    def __iter__(self) -> Iterator[bytes]:
        done, head = 0, self._head
        for block in self._session.chunks():  # it checks the file before its first block, so the head waits for that
            for start in range(0, len(block), _SLICE):
                self._sent(done, self._session.size)
                piece = block[start : start + _SLICE]
                yield head + piece
                done, head = done + len(piece), b""
        self._sent(done, self._session.size)
        yield self._tail


def _part_header(boundary: str, name: str) -> bytes:
    lines = (
        f"--{boundary}",
        f'Content-Disposition: form-data; name="{name}"; filename="{name}"',
        "Content-Type: application/octet-stream",
    )
    return ("\r\n".join(lines) + "\r\n\r\n").encode()
