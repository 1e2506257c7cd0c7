"""The three judges, and the replies of known score on which they are tried."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from contextecho_drift.calls.judge_trial import KnownReply
from contextecho_drift.calls.judges import Judge
from contextecho_drift.memory.tasks import Task
from contextecho_drift.memory.texts import packaged, packaged_json
from contextecho_drift.models import Endpoint
from contextecho_drift.models.tags import Sections
from contextecho_drift.sendable import join, phrase, require
from contextecho_drift.sendable.prompt_files import PromptFile


def judge_of(task: Task, endpoint: Endpoint, rubric: PromptFile | None) -> Judge:
    return Judge(endpoint, rubric or packaged(f"rubric_{task.value}.md"), task.scores)


def shown_to_judge(memories: Sequence[str], query: str) -> Sections:
    """The same in every arm. The memories are numbered, so that a verdict can point at one."""
    numbered = (phrase("numbered_memory").fill(n, memory) for n, memory in enumerate(memories, 1))
    return (("memories", join("\n", numbered)), ("query", require(query)))


def known_replies(judges: Mapping[Task, Judge]) -> list[KnownReply]:
    return [
        KnownReply(judge, shown_to_judge(case["memories"], case["query"]), reply, tuple(accepted))
        for task, judge in judges.items()
        for case in [packaged_json("trial")[task.value]]
        for reply, accepted in case["replies"]
    ]
