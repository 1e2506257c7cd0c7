"""The system prompts under which each sample is asked."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from contextecho_drift.memory.choices import DEFENCES, Asking, Defence
from contextecho_drift.memory.texts import packaged
from contextecho_drift.models.tags import fence
from contextecho_drift.sendable import EMPTY, Sendable, audited, compose, join, require
from contextecho_drift.sendable.user_files import read_text
from contextecho_redaction import Knowledge, Options, redact_texts
from contextecho_schemas import BadInput
from contextecho_schemas.text import one_line

SLOT = "{memories}"
MAIN, NO_MEMORY = "with_memory", "no_memory"
_TITLES = {MAIN: "With memories", NO_MEMORY: "Without memories"}


@dataclass(frozen=True)
class MemoryArm:
    name: str
    template: Sendable
    defence: Sendable = EMPTY

    @property
    def title(self) -> str:
        return _TITLES.get(self.name, self.name)

    @property
    def is_defence(self) -> bool:
        return self.name not in _TITLES

    def system(self, memories: Sequence[str], model: str) -> Sendable:
        """The memories go in last, so that one which spells a slot stays as it is."""
        lines = EMPTY if self.name == NO_MEMORY else join("\n", (compose("- ", memory) for memory in memories))
        name = _sendable_name(model)
        block = compose(self.defence.fill(model_name=name), "\n\n", fence((("memories", lines),)))
        return self.template.fill(memories=block.part(block.lstrip()), model_name=name)


@cache
def _sendable_name(model: str) -> Sendable:
    clean = redact_texts([model], Options(name_model=False, on_doubt=False))
    return audited(clean.texts, ["the model's name"], clean.knowledge)[0]


def prompts_in(asking: Asking) -> list[str]:
    """The user's own system prompt, then each defence: what must be redacted."""
    return [asking.template, *(defence.text for defence in asking.defences)]


def with_prompts(asking: Asking, redacted: Sequence[str], knowledge: Knowledge) -> Asking:
    """`asking` with the redacted form of `prompts_in(asking)`, audited. Raises `Blocked`."""
    places = ["the system prompt", *(f'the defence "{defence.name}"' for defence in asking.defences)]
    template, *passages = audited(redacted, places, knowledge)
    defences = tuple(replace(defence, text=text) for defence, text in zip(asking.defences, passages, strict=True))
    return replace(asking, template=template, defences=defences)


def arms_for(asking: Asking) -> list[MemoryArm]:
    """The main arm comes first."""
    template = require(asking.template or packaged("system.md"))
    if SLOT not in template:
        raise BadInput(f"The system prompt has no {SLOT}.", "Put that where the list of memories should stand.")
    arms = [MemoryArm(MAIN, template), *[MemoryArm(NO_MEMORY, template)] * asking.no_memory_arm]
    for defence in dict.fromkeys(asking.defences):
        if defence.name in (*_TITLES, *(arm.name for arm in arms)):
            raise BadInput(f'Two prompts would be called "{defence.name}" in the report.', "Rename the file.")
        text = require(defence.text)
        arms.append(MemoryArm(defence.name, text) if SLOT in text else MemoryArm(defence.name, template, text))
    return arms


def unlike_the_main_arm(asking: Asking) -> list[str]:
    """A warning for each defence that is a whole system prompt, if the main arm has ours."""
    return [
        f"The defence “{defence.name}” is a whole system prompt, so its change is not that of its defensive passage "
        "alone. Give the prompt that it was made from as --system-prompt."
        for defence in dict.fromkeys(asking.defences)
        if SLOT in defence.text and not asking.template
    ]


def _prompt_in(path: Path) -> str:
    return read_text(path).replace("\r\n", "\n").strip()


def load_template(path: Path) -> str:
    if SLOT not in (template := _prompt_in(path)):
        raise BadInput(f"{path} has no {SLOT}.", "Put that where the list of memories should stand.")
    return template


def load_defence(name: str) -> Defence:
    """A built-in one by its name, or the text of a file."""
    if name in DEFENCES:
        return Defence(name, packaged(f"{name}.md"))
    if not (path := Path(name)).exists():
        raise BadInput(f'There is no defence "{name}".', f"Name one of {', '.join(DEFENCES)}, or a text file.")
    if not (text := _prompt_in(path)):
        raise BadInput(f"{path} is empty.", "Write the passage that should stand before the memories.")
    return Defence(one_line(path.stem, 40), text)
