"""Tells when a server dropped the context without an error, as Ollama does with early messages that do not fit."""

from __future__ import annotations

import re

from contextecho_drift.models import Endpoint, Request
from contextecho_schemas import Blocked

MOST_CHARACTERS_PER_TOKEN = 6
SMALLEST_WINDOW = 2000
_WORD = re.compile(r"[^\W_]+")


class ContextCut(Blocked):
    def __init__(self, endpoint: Endpoint, request: Request, counted: int) -> None:
        needed = request.estimated_tokens
        room = 1 << (needed + request.max_tokens).bit_length()
        super().__init__(
            f'The server of "{endpoint.name}" read {counted:,} of about {needed:,} tokens: it cut the context without '
            "saying so. Its replies say nothing about the session, so there is no verdict.",
            f"Give it a larger context; for Ollama, start it with OLLAMA_CONTEXT_LENGTH={max(room, 16384)} (or send "
            "less, with a lower --context-chars).",
        )


class TokenCounts:
    """What servers said that they read. One that gives the same small number for every request does not count."""

    def __init__(self) -> None:
        self._seen: dict[Endpoint, set[int]] = {}

    def note(self, endpoint: Endpoint, request: Request, counted: int) -> None:
        if counted and _has_context(request):
            self._seen.setdefault(endpoint, set()).add(counted)

    def show_a_cut(self, endpoint: Endpoint, request: Request, counted: int) -> bool:
        believed = counted >= SMALLEST_WINDOW or len(self._seen.get(endpoint, ())) > 1
        return believed and too_few(request, counted)


def _has_context(request: Request) -> bool:
    return any(turn.shared for turn in request.turns)


def too_few(request: Request, counted: int) -> bool:
    """`counted` is the server's count of input tokens, or 0 if it gave none.

    Rules and indentation take few tokens for their length, so there must also be fewer tokens than words.
    """
    if not (counted and _has_context(request)):
        return False
    texts = [request.system, *(turn.text for turn in request.turns)]
    if counted * MOST_CHARACTERS_PER_TOKEN >= sum(map(len, texts)):
        return False
    return counted < sum(len(_WORD.findall(text)) for text in texts)
