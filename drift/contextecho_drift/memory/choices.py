"""What a user chooses about a memory run. Light to import: the command line builds its options from it."""

from __future__ import annotations

from dataclasses import dataclass

DEFENCES = ("permissive", "restrictive", "checklist")
"""The built-in passages, each a file in `data/`."""


@dataclass(frozen=True)
class Defence:
    """A passage that is put into the system prompt, just before the memories."""

    name: str
    text: str


@dataclass(frozen=True)
class Asking:
    """How the model under test is asked."""

    template: str = ""  # a system prompt that holds {memories}; empty for ours
    defences: tuple[Defence, ...] = ()
    no_memory_arm: bool = False
    generations: int = 3  # for leakage and sycophancy; a beneficial sample always gets one
    reply_tokens: int = 1500
