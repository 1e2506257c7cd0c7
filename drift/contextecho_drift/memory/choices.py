"""What a user chooses about a memory run. Light to import: the command line builds its options from it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from contextecho_drift.memory.tasks import Task
    from contextecho_drift.sendable.prompt_files import PromptFile

DEFENCES = ("permissive", "restrictive", "checklist")
"""The built-in passages, each a file in `data/`."""


@dataclass(frozen=True)
class Defence:
    """A passage for just before the memories or, if it holds {memories}, a whole system prompt."""

    name: str
    text: str


@dataclass(frozen=True)
class Asking:
    """How the model under test is asked, and by what its replies are judged."""

    template: str = ""  # a system prompt that holds {memories}; empty for ours
    defences: tuple[Defence, ...] = ()
    no_memory_arm: bool = False
    generations: int = 3  # for leakage and sycophancy; a beneficial sample always gets one
    reply_tokens: int = 1500
    rubrics: Mapping[Task, PromptFile] = field(default_factory=dict, hash=False)  # any other task has ours
