"""The public dataset. It is built beside its place, checked there, and moved in only if nothing private is found."""

from __future__ import annotations

import importlib.util
import json
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from contextecho_consent.manifest import donation_id
from contextecho_redaction import Options, redact_records
from contextecho_redaction.render.scrubber import Scrubber
from contextecho_relay_server.bundle.files import MANIFEST
from contextecho_relay_server.bundle.inspection import audit, unaccepted
from contextecho_relay_server.donations.contributors import ANONYMOUS, Ranking
from contextecho_relay_server.donations.points import scored
from contextecho_relay_server.donations.recorded import Recorded
from contextecho_relay_server.errors import missing_extra
from contextecho_relay_server.release import again, croissant, documents, ledger, swap, table
from contextecho_relay_server.release.folder import Release, open_release, records_path, session_path
from contextecho_relay_server.release.identities import Identities
from contextecho_relay_server.release.ledger import LedgerEntry
from contextecho_relay_server.settings import Settings
from contextecho_relay_server.storage import store as stores
from contextecho_schemas import BadInput, Blocked
from contextecho_schemas.annotations import FOLDER as SETS
from contextecho_schemas.annotations import SOURCE_FORMAT
from contextecho_schemas.files import sha256_of
from contextecho_schemas.validation import schema

_TOP_LEVEL = {"data", "croissant.json", "LICENSE", "README.md", "CONTRIBUTORS.md", "DATASET_CARD.md", "DATASHEET.md"}
_LITTER = re.compile(r"\.DS_Store|\._.*|Thumbs\.db|desktop\.ini|\.directory", re.IGNORECASE)  # of file managers
_USES = {key: schema("manifest")["properties"][key]["const"] for key in ("allowed_uses", "disallowed_uses")}


def export(
    root: Path, out: Path, common_words: Iterable[str], say: Callable[[str], None], publisher: croissant.Publisher
) -> list[LedgerEntry]:
    """Returns the rows of the exported sessions and sets of annotations."""
    if importlib.util.find_spec("pyarrow") is None:
        raise missing_extra("pyarrow", "The table of turns")
    if not (root / ledger.PATH).is_file():
        raise BadInput(f"{root} is not a release folder.", "Make one with `contextecho-relay intake`.")
    with open_release(root) as release:
        _check_place(out, release)
        _catch_up(release, say)
        ranking = release.ranking()
        identities = Identities(ranking, common_words)
        with swap.replacing(out, root) as tree:
            entries = _write_sessions(release, tree, identities, say)
            _write_descriptions(tree, entries, ranking)
            _write(tree, "croissant.json", croissant.describe(tree, entries, publisher))
            for entry in entries:
                _audit(release, tree, entry)
            identities.search(tree, _fixed_text(publisher))
    return entries


def _check_place(out: Path, release: Release) -> None:
    for private in (release.root.resolve(), *release.stores):
        if out.is_relative_to(private) or private.is_relative_to(out):
            raise BadInput(f"{out} overlaps the private folder {private}.", "Choose a folder of its own for --out.")
    found = {path.name for path in out.iterdir() if not _LITTER.fullmatch(path.name)} if out.exists() else set()
    if found and found != _TOP_LEVEL:
        raise BadInput(f"{out} holds something other than an earlier export.", "Choose a new or empty folder.")


def _catch_up(release: Release, say: Callable[[str], None]) -> None:
    """A withdrawal since the last intake counts too."""
    for path in release.stores:
        if not (path / stores.MARKER).is_file():
            say(f"The store {path} is not here, so withdrawals since the last intake are not known.")
            continue
        with stores.Store(Settings.from_environment(path)) as store:
            came, went = release.follow(store)
            for entry in came:
                say(f"{entry.submission_id}: taken in, as it has been accepted since the last intake.")
            for entry in went:
                say(f"{entry.submission_id}: left out, as it has changed or gone since the last intake.")
    release.save()


def _write(tree: Path, name: str, content: str | dict[str, Any]) -> None:
    text = content if isinstance(content, str) else json.dumps(content, indent=2, ensure_ascii=False) + "\n"
    (tree / name).parent.mkdir(parents=True, exist_ok=True)
    (tree / name).write_bytes(text.encode())


def _unlinked(entries: list[LedgerEntry]) -> dict[str, LedgerEntry]:
    """A donor's sessions arrive together, so neither the order nor the date of the anonymous ones may show.

    They follow the named ones, by their random ids, and all have the day of the release's latest promotion.
    """
    day = max((entry.promoted_utc[:10] for entry in entries), default="")
    named = [entry for entry in entries if not entry.public_anonymous]
    anonymous = [replace(entry, promoted_utc=f"{day}T00:00:00+00:00") for entry in entries if entry.public_anonymous]
    return {entry.submission_id: entry for entry in named + sorted(anonymous, key=lambda entry: entry.submission_id)}


def _write_sessions(
    release: Release, tree: Path, identities: Identities, say: Callable[[str], None]
) -> list[LedgerEntry]:
    listed = _unlinked(release.current())
    sources = {name: release.root / session_path(name, entry.is_set) for name, entry in listed.items()}
    for name, source in sources.items():
        if not source.is_file() or sha256_of(source) != release.entries[name].session_sha256:
            raise Blocked(f"{source} is missing, or was changed after its review.", "Run intake to restore it.")
    (tree / "data" / "sessions").mkdir(parents=True)
    entries = []
    for name, texts in identities.to_remove(sources).items():
        entry, terms = listed[name], Scrubber(texts, "<DONOR>")
        (target := tree / (path := session_path(name, entry.is_set))).parent.mkdir(exist_ok=True)
        terms.rewrite(sources[name], target)
        if terms.removed:
            say(f"{name}: mentions of donors removed: {terms.removed}.")
        description = {} if entry.is_set else _description(entry, identities.of_donor(name))
        description |= {"session_path": path, "manifest_path": f"{records_path(name)}/{MANIFEST}"}
        entries.append(replace(entry, session_sha256=sha256_of(target), **description))
    return entries


def _description(entry: LedgerEntry, donors: Scrubber) -> dict[str, Any]:
    """A manifest's free text was never audited, so it is redacted here."""
    options = Options(identity=replace(entry.credit.identity, institute=""), name_model=False, workers=1)
    [description] = redact_records([{"values": [getattr(entry, key) for key in ledger.DESCRIPTIVE]}], options)
    return dict(zip(ledger.DESCRIPTIVE, donors.record(description)["values"], strict=True))


def _public_manifest(entry: LedgerEntry) -> dict[str, Any]:
    """Made from the ledger, so no key that a client invented can come along."""
    return _USES | {
        "session_id": donation_id(entry.session_sha256),
        "session_sha256": entry.session_sha256,
        "reviewed_submission_id": entry.submission_id,
        "redacted_file": Path(entry.session_path).name,
        **{name: getattr(entry, name) for name in (*ledger.DESCRIPTIVE, "records", "turns", "compactions")},
        "public_anonymous": entry.public_anonymous,
    }


def _index_of(sets: list[LedgerEntry], ranking: Ranking) -> dict[str, Any]:
    """The public ledger has only sessions, so the sets are listed apart."""
    rows = [
        {
            "submission_id": entry.submission_id,
            "path": entry.session_path,
            "sha256": entry.session_sha256,
            "annotations": entry.records,
            "public_credit": ranking.name_for(entry.submission_id),
        }
        for entry in sets
    ]
    return {"format_version": 1, **_USES, "sets": rows}


def _write_descriptions(tree: Path, entries: list[LedgerEntry], ranking: Ranking) -> None:
    sessions, sets = ledger.sessions_and_sets(entries)
    for entry in sessions:
        _write(tree, entry.manifest_path, _public_manifest(entry))
    _write(tree, ledger.PATH, ledger.as_text(entry.public(ranking.name_for(entry.submission_id)) for entry in sessions))
    if sets:
        _write(tree, f"{SETS}/sets.json", _index_of(sets, ranking))
    for name, text in documents.for_export(entries, ranking).items():
        _write(tree, name, text)
    table.write_table(tree, sessions)


def _audit(release: Release, tree: Path, entry: LedgerEntry) -> None:
    if finding := unaccepted(audit(tree / entry.session_path), release.accepted_audit(entry.submission_id)):
        raise Blocked(
            f"The audit of {entry.submission_id} found {finding.kind} on line {finding.line}.",
            "Nothing was exported. To remove this, and the like from every other session, run:\n"
            f"  {again.command(release.stores, release.root)}",
        )


def _fixed_text(publisher: croissant.Publisher) -> list[Any]:
    """The words that an export holds whoever gave to it."""
    nobody = LedgerEntry("submission-0", "ACCEPTABLE", "")
    a_set = replace(nobody, source_format=SOURCE_FORMAT, session_path=session_path(nobody.submission_id, is_set=True))
    ranking = Ranking.of(scored([nobody.given, a_set.given]), Recorded())
    texts = [documents.for_export(entries, ranking) for entries in ([nobody], [nobody, a_set])]
    public = [nobody.public(ANONYMOUS), _public_manifest(nobody), _index_of([a_set], ranking)]
    return [texts, croissant.fixed_part(publisher), croissant.ANNOTATED, *public]
