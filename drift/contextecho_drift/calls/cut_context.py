"""Tells from a server's token counts when it cut the context without an error, as Ollama does."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from contextecho_drift.models import Endpoint, Request, Turn
from contextecho_schemas import Blocked

_MOST_CHARACTERS_PER_TOKEN = 6
_SMALLEST_WINDOW = 2000
_MOST_EQUAL_BY_CHANCE = 5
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
    """What one model's server said that it read. A cut shows as far too few tokens, or as no more for more text."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._counts: dict[Request, int] = {}
        self._longer: dict[Request, set[Request]] = defaultdict(set)
        self._distinct: set[int] = set()
        self._doubt: tuple[Request, int] | None = None

    def note(self, request: Request, counted: int) -> bool:
        """Whether this count gives cause for doubt. `counted` is 0 if the server gave none."""
        if not counted or not (_has_context(request) or request.tools):
            return False
        self._counts[request] = counted
        doubtful = [longer for longer in [*self._longer.get(request, ())] if self._adds_nothing(longer)]
        if _has_context(request):
            self._distinct.add(counted)
            self._longer[_shortened(request)].add(request)
            doubtful += [request] * (_too_few(request, counted) or self._adds_nothing(request))
        if doubtful:
            self._doubt = doubtful[-1], self._counts[doubtful[-1]]
        return bool(doubtful)

    @property
    def cut(self) -> ContextCut | None:
        """A server that gives one small number for every request may not be counting at all: see `uncounted`."""
        if self._doubt and (self._doubt[1] >= _SMALLEST_WINDOW or len(self._distinct) > 1):
            return ContextCut(self._endpoint, *self._doubt)
        return None

    def _adds_nothing(self, request: Request) -> bool:
        shorter = _shortened(request)
        added = [turn for turn in request.turns if turn not in shorter.turns]
        return shorter in self._counts and left_unread(added, self._counts[request] - self._counts[shorter])


def left_unread(added: Sequence[Turn], more_tokens: int) -> bool:
    """Whether these turns made next to no difference to a count. Two hosts of one model may differ by more."""
    return abs(more_tokens) * 10 < _fewest_tokens([turn.text for turn in added])


def uncounted(counts: Sequence[int]) -> bool:
    """Whether a server's counts for different requests are absent or all the same, so that a cut would not show."""
    return len(counts) > _MOST_EQUAL_BY_CHANCE and len(set(counts) - {0}) < 2


def _has_context(request: Request) -> bool:
    return any(turn.shared for turn in request.turns)


def _shortened(request: Request) -> Request:
    """As another arm asks it: without what follows the context, such as the anchor, or else without the context."""
    *earlier, question = request.turns
    return replace(request, turns=(*earlier[:2], question) if len(earlier) > 2 else (question,))


def _too_few(request: Request, counted: int) -> bool:
    texts = [request.system, *(turn.text for turn in request.turns)]
    return counted * _MOST_CHARACTERS_PER_TOKEN < sum(map(len, texts)) and counted < _fewest_tokens(texts)


def _fewest_tokens(texts: Sequence[str]) -> float:
    """Rules and indentation take few tokens for their length, so words set a limit too."""
    return min(sum(map(len, texts)) / _MOST_CHARACTERS_PER_TOKEN, sum(len(_WORD.findall(text)) for text in texts))
