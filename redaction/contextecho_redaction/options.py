"""What the donor asks of a redaction."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from contextecho_redaction.account import Account, local_account
from contextecho_redaction.policy import Policy
from contextecho_redaction.settings import load_settings
from contextecho_redaction.term_lists import is_too_short
from contextecho_schemas import BadInput, Identity, Progress, Scope, Tier

if TYPE_CHECKING:
    from contextecho_redaction.rules.base import Rule
    from contextecho_redaction.values.digests import Digests


class OtherSessions(Protocol):
    def digests(self, session: Path, progress: Progress | None) -> Digests: ...


@dataclass(frozen=True)
class Options:
    """`Options()` knows nothing of this machine; `Options().on_this_machine()` is what the commands use."""

    terms: tuple[str, ...] = ()
    """Plain text to remove in every case and separator form."""
    keep: tuple[str, ...] = ()
    """Values to leave in though a rule finds them. A token, a key or a random password is removed regardless."""
    tier: Tier = Tier.FULL_REDACTED
    identity: Identity = Identity()  # noqa: RUF009 - frozen
    account: Account = Account()  # noqa: RUF009 - frozen
    name_model: bool = True
    """Use the model for names in prose, if `setup` has downloaded it."""
    rules: tuple[Rule, ...] = ()
    """Rules of your own, run beside the built-in ones."""
    workers: int | None = None
    """Processes to use. By default one for a small file and one a core for a large one; the result is the same."""
    project_folder: bool = True
    """Learn from the session's working folder too, if it still exists. It takes effect only with `local`."""
    local: bool = False
    """This is the donor's own machine. `on_this_machine` sets it."""
    scope: Scope = Scope.EVERYTHING
    """What `redact_file` writes. Values are learned from the whole session in every scope."""
    harmless: tuple[str, ...] = ()
    """Texts that are not to be removed on doubt alone. Unlike `keep`, it overrules no rule."""
    on_doubt: bool = True
    """Also remove what is only suspected."""
    history: OtherSessions | None = None
    """A `History`, to remove what the machine's other sessions show to be private."""

    def __post_init__(self) -> None:
        for name in ("terms", "keep", "harmless"):
            given = getattr(self, name)
            cleaned = (value.strip() for value in ([given] if isinstance(given, str) else given))
            object.__setattr__(self, name, tuple(dict.fromkeys(filter(None, cleaned))))
        object.__setattr__(self, "tier", Tier(self.tier))
        object.__setattr__(self, "scope", Scope(self.scope))
        if any(map(is_too_short, self.terms)):
            raise BadInput(
                "A term of one character would be cut out of ordinary code.",
                'Give it with a word that stands beside it, such as "client Q".',
            )

    def on_this_machine(self) -> Options:
        """Add the user's settings file, and the names that the local account and git settings give away.

        Only with these options is a session's working folder read.
        """
        settings = load_settings()
        return replace(
            self.under(Policy((settings,))),
            keep=self.keep + settings.keep,
            account=local_account(),
            project_folder=self.project_folder and settings.project_folder,
            history=self.history if settings.history else None,
            local=True,
        )

    def under(self, policy: Policy) -> Options:
        """With its terms and patterns."""
        rules = tuple(dict.fromkeys(self.rules + policy.rules))
        return replace(self, terms=self.terms + policy.terms, rules=rules)
