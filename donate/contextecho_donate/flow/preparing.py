"""`prepare` without its screen: what is asked for now, on top of all that was chosen for the session before."""

from __future__ import annotations

from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from contextecho_consent import STATEMENTS, Bundle, Consent, prepare_bundle
from contextecho_consent.bundle import require_prompt
from contextecho_consent.conditions import tidy_identity
from contextecho_consent.kept import Credit, check_email, overlaid, with_known_institute
from contextecho_consent.original_agents import original_agent_note
from contextecho_discovery import summarize
from contextecho_discovery.relatives import with_relatives
from contextecho_donate.flow.choices import Edits, Setup
from contextecho_donate.flow.draft import Draft, Saved, Stamp, draft_folder, load_draft
from contextecho_donate.flow.keeping import (
    Past,
    in_words,
    recall,
    still_placed,
    strictest,
    with_identity,
)
from contextecho_donate.flow.locks import exclusive
from contextecho_donate.flow.relatives import both_paths, fitted
from contextecho_redaction import Options, Redaction
from contextecho_redaction.pipeline.workers import Pool
from contextecho_schemas import BadInput, Blocked, Identity, Progress, Scope, Tier
from contextecho_schemas.text import with_and

_NO_CHOICES = Saved(Setup(scope=Scope.EVERYTHING))


@dataclass(frozen=True)
class Wish:
    """What is None or empty stays as it was chosen before. Only what is named here can be looser than that."""

    terms: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    tier: Tier | None = None
    scope: Scope | None = None
    identity: Identity = field(default_factory=Identity)
    public: bool | None = None
    name_model: bool = True
    project_folder: bool = True
    forget: bool = False  # start from no earlier choice
    workers: int | None = None
    with_subagents: bool = False

    def check(self) -> None:
        """Raises for what would be wrong with every session."""
        check_email(tidy_identity(self.identity).email)
        Options(self.terms).on_this_machine()


@dataclass(frozen=True)
class Prepared:
    bundle: Bundle
    redaction: Redaction
    applied: tuple[str, ...]  # the earlier choices that were used, in words
    notes: tuple[str, ...]  # all that the donor should be told, those too

    def moved_to(self, folder: Path) -> Prepared:
        bundle = replace(self.bundle, folder=folder)
        return replace(self, bundle=bundle, redaction=self.redaction.moved_to(bundle.files[0]))


def prepare_session(
    source: Path,
    folder: Path,
    wish: Wish,
    progress: Progress | None = None,
    *,
    state_folder: Path | None = None,
    pool: Pool | None = None,
) -> Prepared:
    """Write a bundle, for a donor who has agreed to the conditions, and keep the choices for the next time."""
    source = with_relatives(source) if wish.with_subagents else source
    require_prompt(source)
    with exclusive("session", source, progress, state_folder):  # or one run's choices would overwrite the other's
        return _prepare(source, folder, wish, progress, state_folder, pool)


def _prepare(
    source: Path, folder: Path, wish: Wish, progress: Progress | None, state_folder: Path | None, pool: Pool | None
) -> Prepared:
    past = recall(source, state_folder)
    earlier = _NO_CHOICES if wish.forget else _earlier(past, source)
    credit = _credit(wish, None if wish.forget else past.credit)
    identity = credit.identity if credit else Identity()
    consent = Consent([statement.id for statement in STATEMENTS], identity, not (credit and credit.public))
    records = summarize(source).records
    to_remove = with_known_institute(identity, state_folder)
    now = replace(with_identity(_with_wish(earlier, wish), to_remove), stamp=Stamp.of(source))
    setup, edits = now.setup, now.edits
    options = Options(
        edits.terms,
        edits.keep,
        setup.tier,
        setup.identity,
        name_model=setup.name_model,
        project_folder=setup.project_folder,
        scope=setup.scope,
        workers=wish.workers,
    ).on_this_machine()
    bundle, redaction = prepare_bundle(
        source, folder, options, consent, progress, state_folder=state_folder, drops=edits.dropped, pool=pool
    )
    past.keep(source, bundle, now, credit, records)
    _end_draft(source, state_folder)

    applied = _applied(earlier, wish, credit)
    notes = [f"Looser than last time, as you asked: {how}" for how in past.looser(now, credit or Credit())]
    if past.forgotten and not wish.forget:
        notes.append(past.forgotten)
    notes += filter(None, [original_agent_note(bundle.manifest.agent)])
    if applied:
        again = f"Your earlier choices for this session apply again: {with_and(applied)}."
        notes.insert(0, f"{again} --forget-choices starts afresh.")
    return Prepared(bundle, redaction, tuple(applied), tuple(notes))


def _earlier(past: Past, source: Path) -> Saved:
    """An unfinished review counts too, but only for what it takes out: nobody has agreed to the rest."""
    kept, drafts = past.starting_point(_NO_CHOICES), (draft_folder(p, past.state_folder) for p in both_paths(source))
    draft = next((fitted(found, source)[0] for found in map(load_draft, drafts) if found), None)
    if not all(still_placed(saved, source) for saved in (kept, draft or kept)):
        raise BadInput(
            "The session file was rewritten since you dropped messages from it, so they cannot be found again.",
            "Drop them again in the wizard. Or add --forget-choices, which also forgets your terms, and repeat those.",
        )
    return strictest(kept, draft) if draft else kept


def _with_wish(earlier: Saved, wish: Wish) -> Saved:
    before = strictest(earlier, replace(_NO_CHOICES, edits=Edits(terms=wish.terms)))
    setup = Setup(
        tier=wish.tier or before.setup.tier,
        identity=before.setup.identity,
        name_model=wish.name_model,
        project_folder=wish.project_folder,
        scope=wish.scope or before.setup.scope,
    )
    edits = replace(before.edits, keep=tuple(dict.fromkeys(before.edits.keep + wish.keep)))
    return Saved(setup, edits, read=before.read)


def _credit(wish: Wish, before: Credit | None) -> Credit | None:
    """None for a donor who has never said anything about it."""
    identity = tidy_identity(wish.identity)
    check_email(identity.email)
    if before:
        identity = overlaid(identity, on=before.identity)
    if wish.public and not identity.name:
        raise BadInput("Public credit needs a name.", "Give one with --donor-name.")
    if wish.public is None and identity == Identity():
        return before
    return Credit(identity, wish.public if wish.public is not None else not before or before.public)


def _applied(earlier: Saved, wish: Wish, credit: Credit | None) -> list[str]:
    """In words, what was not asked for now and yet applies."""
    tier = Tier.FULL_REDACTED if wish.tier else earlier.setup.tier
    scope = Scope.EVERYTHING if wish.scope else earlier.setup.scope
    phrases = in_words(Saved(Setup(tier, scope=scope), earlier.edits))
    if credit:
        given = vars(wish.identity)
        phrases += [f"your {part}" for part, text in vars(credit.identity).items() if text and not given[part]]
        if wish.public is None and not credit.public:
            phrases.append("staying anonymous (--public names you)")
    return phrases


def _end_draft(source: Path, state_folder: Path | None) -> None:
    """What it took out is now kept. A wizard that has it open goes on, and names the difference at consent."""
    for folder in filter(Path.is_dir, (draft_folder(path, state_folder) for path in both_paths(source))):
        with suppress(Blocked), closing(Draft(folder)) as draft:
            draft.forget_choices()
