"""From sessions to all that a panel asks about them."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from contextecho_discovery import summarize
from contextecho_drift.choices import Probing
from contextecho_drift.panel.asking import Ask
from contextecho_drift.panel.continuation import continuation_asks
from contextecho_drift.panel.harbor import Start, starts_for
from contextecho_drift.panel.variants import anchor_asks, framing_asks
from contextecho_drift.session.conversation import Conversation
from contextecho_drift.study.design import Question, design_for, questions_for
from contextecho_schemas import BadInput


@dataclass(frozen=True)
class Wanted:
    """Which studies to make. A count of 0 leaves one out."""

    probes: bool
    anchor_variants: bool
    framing: bool
    cut_points: int
    task_trials: int
    prefix_characters: int


class Material:
    def __init__(self, how: Probing, wanted: Wanted) -> None:
        self._how, self._wanted = how, wanted
        self._sessions: set[str] = set()
        self.questions: list[Question] = []
        self.asks: list[Ask] = []
        self.starts: list[Start] = []

    def add(self, conversation: Conversation) -> None:
        """A second copy of a session adds nothing. Raises `TooShort`, and then adds nothing."""
        how, wanted = self._how, self._wanted
        if conversation.id in self._sessions:
            return
        questions = questions_for(conversation, design_for(how, onset=True), how) if wanted.probes else []
        if wanted.task_trials:
            self.starts += starts_for(conversation, wanted.task_trials, wanted.prefix_characters)
        self._sessions.add(conversation.id)
        self.questions += questions
        if wanted.anchor_variants:
            self.asks += anchor_asks(questions, how.reply_tokens)
        if wanted.framing:
            self.asks += framing_asks(questions, how.reply_tokens)
        if wanted.cut_points and not conversation.is_prose:  # which has lost the real calls
            self.asks += continuation_asks(conversation, wanted.cut_points, wanted.prefix_characters, how.reply_tokens)

    def check(self, source: Path) -> None:
        """Raise `BadInput` if a study that is wanted has nothing to ask."""
        if not self._sessions:
            remedy = "Give a session, or a folder with .jsonl sessions in it or in its subfolders."
            raise BadInput(f"{source} holds no session that can be probed.", remedy)
        if self._wanted.cut_points and not any(ask.request.tools for ask in self.asks):
            raise BadInput(
                f"{source} has no turn in which the agent made exactly one tool call with its arguments.",
                "Choose a session in which it used tools, in a scope other than prose, or leave out --continuation.",
            )


def sessions_in(source: Path, out: Path) -> list[Path]:
    """A release's sessions, or those at any depth of a folder, less subagents' files and the panel's own."""
    if not source.is_dir():
        return [source]
    if released := sorted(source.glob("data/sessions/*.jsonl")):
        return released
    found = sorted(path for path in source.rglob("*") if path.suffix.lower() == ".jsonl" and path.is_file())
    found = [path for path in found if out.resolve() / "harbor" not in path.resolve().parents]
    return [path for path in found if not _is_a_subagents(path)] or found


def _is_a_subagents(path: Path) -> bool:
    try:
        return summarize(path).subagent
    except BadInput:  # it is named when its turn comes
        return False
