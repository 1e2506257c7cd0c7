"""Which sessions stored replies may have followed, and so which limits they are under."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from contextecho_consent.choices import Choices, Entry, Store, merged
from contextecho_consent.origins import folders_behind_cells
from contextecho_discovery import list_sessions, summarize
from contextecho_discovery.projects import project_of
from contextecho_drift.study.observations import FILE_NAME
from contextecho_redaction.policy import Forbidden, Policy, policy_for
from contextecho_schemas import Blocked, Tier

_NAME_IT = "Start `annotate` again with --from SRC to name their session, or with --not-mine if it was someone else's."


@dataclass(frozen=True)
class Provenance:
    """Replies that this machine has no record of count as those of any session on it, unless the person says more."""

    folders: tuple[str, ...]
    guessed: bool
    named: tuple[Path, ...]
    made: float  # when the earliest of the runs last wrote its replies

    @classmethod
    def of(cls, folder: Path, named: Sequence[Path], *, not_mine: bool, published: bool) -> Provenance:
        runs = sorted(folder.rglob(FILE_NAME))
        recorded = [folders_behind_cells(run.parent) for run in runs]
        guessed = (published or not all(recorded)) and not (named or not_mine)
        sessions = [*map(summarize, named), *(list_sessions(everything=True)[0] if guessed else ())]
        folders = (one for some in (*recorded, *(session.folders for session in sessions)) for one in some)
        made = min((run.stat().st_mtime for run in runs), default=float("inf"))
        return cls(tuple(dict.fromkeys(folders)), guessed, tuple(named), made)

    def checked_policy(self, store: Store) -> Policy:
        """Raises unless the replies may leave."""
        policy = policy_for(self.folders)
        if self.guessed and policy.forbidding:
            raise Forbidden(
                f"It is not known which session these replies followed, and {policy.forbidding[0]} says that a "
                "project on this machine is never to be sent.",
                f"Your scores are saved. {_NAME_IT}",
            )
        policy.check()
        if any(self._taken_out_since(store, key) for key in self._sessions(store)):
            raise Blocked(
                "You may have dropped messages from their session since these replies were made, and a reply can "
                "repeat them.",
                "Run the same `report` or `panel` again: unchanged calls are not repeated, and your scores stay. "
                + _NAME_IT * (not self.named),
            )
        return policy

    def _sessions(self, store: Store) -> list[str]:
        """Their keys in the store."""
        if self.named:
            return [store.open(path).key for path in self.named]
        projects = set(map(project_of, self.folders))
        keys = [key for key in store.all_keys() if key.startswith("sessions/") and _drops_any(store.read(key))]
        return [key for key in keys if self.guessed or projects & _projects(store.read(key))]

    def _taken_out_since(self, store: Store, key: str) -> bool:
        return _drops_any(store.read(key)) and (store.folder / f"{key}.json").stat().st_mtime > self.made


def _drops_any(entry: Entry) -> bool:
    choices = merged(entry.choices, entry.agreed or Choices())
    return any((choices.drops, choices.origins, choices.cuts, entry.by_line, choices.tier is Tier.USER_MINIMIZED))


def _projects(entry: Entry) -> set[str]:
    present = (path for path in map(Path, entry.paths.values()) if not entry.folders and path.exists())
    return {project_of(one) for one in (*entry.folders, *(one for path in present for one in summarize(path).folders))}
