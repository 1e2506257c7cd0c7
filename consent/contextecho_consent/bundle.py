"""A donation on disk: the three files that are sent, and a fourth that never is."""

from __future__ import annotations

import hashlib
import json
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from contextecho_consent.consent_file import consent_faults, consent_scope, consent_text
from contextecho_consent.manifest import Manifest, donation_id
from contextecho_consent.stored import parse_json, read_typed, write_typed
from contextecho_consent.swap import finish_swap, swapping
from contextecho_discovery import Adapter, open_session
from contextecho_schemas import BadInput, Blocked, DonateError, Progress, Scope
from contextecho_schemas.errors import explain_os_error
from contextecho_schemas.files import atomic_writer, sha256_of, write_text
from contextecho_schemas.folders import state_dir

if TYPE_CHECKING:
    from contextecho_redaction import Audited, Options

FORMAT_VERSION = 1
SESSION_FILE = "session.redacted.jsonl"
MANIFEST_FILE = "manifest.json"
CONSENT_FILE = "CONSENT.md"
LOCAL_FILE = "local-only.json"
SENT_FILES = (SESSION_FILE, MANIFEST_FILE, CONSENT_FILE)
BUNDLE_FILES = (*SENT_FILES, LOCAL_FILE)

_MAX_META_BYTES = 256 << 10
_CHOOSE_ANOTHER = "Choose one of the sessions that `contextecho-donate list` shows."
_PREPARE_AGAIN = "Nothing was sent. Run `contextecho-donate prepare` again."


class BundleChanged(Blocked):
    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} was changed after its audit.",
            "Nothing was sent. To take more out, delete this bundle and prepare the session again with --scrub.",
        )


@dataclass(frozen=True, repr=False)
class _Local:
    sha256: dict[str, str]  # by file name
    terms: tuple[str, ...]
    keep: tuple[str, ...]
    source_bytes: int


@dataclass(frozen=True)
class Bundle:
    """The manifest and consent are held as they were checked, so a later edit to their files is never sent."""

    folder: Path
    manifest: Manifest
    sha256: str
    texts: dict[str, str] = field(repr=False)  # the manifest and the consent, by file name
    terms: tuple[str, ...] = field(default=(), repr=False)
    keep: tuple[str, ...] = field(default=(), repr=False)
    source_bytes: int = 0

    @property
    def files(self) -> tuple[Path, ...]:
        """What would be sent."""
        return tuple(self.folder / name for name in SENT_FILES)

    @property
    def scope(self) -> Scope:
        return consent_scope(self.texts[CONSENT_FILE])

    def audit(self, progress: Progress | None = None) -> Audited:
        """Read everything afresh and run the 13 checks. Raises `BundleChanged` or `AuditFailed`."""
        from contextecho_redaction import Knowledge, Options, audit_file

        if open_bundle(self.folder) != self:
            raise BundleChanged(self.folder)
        options = Options(terms=self.terms, keep=self.keep, identity=self.manifest.identity).on_this_machine()
        report = audit_file(self.folder / SESSION_FILE, Knowledge.given(options), progress)
        if report.sha256 != self.sha256:
            raise BundleChanged(report.path)
        return report.audited()


def bundles_dir(state_folder: Path | None = None) -> Path:
    return state_dir(state_folder) / "bundles"


def new_bundle_folder(state_folder: Path | None = None) -> Path:
    """A place for a bundle whose donor named none."""
    return bundles_dir(state_folder) / f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"


def require_prompt(path: Path, called: str = "") -> None:
    """Without one the format is not understood, so names and disclosures cannot have been looked for."""
    session = open_session(path)
    if any(message.kind == "prompt" for message in session.messages()):
        return
    if next(session.records(), None) is None:
        raise BadInput(f"{called or path} is empty.", _CHOOSE_ANOTHER)
    if session.agent.id == Adapter.id:
        raise BadInput(
            f"{called or path} is in no format that this release knows: no prompt was recognised in it.",
            f"{_CHOOSE_ANOTHER} If an agent has changed its format, upgrade contextecho-donate.",
        )
    raise BadInput(
        f"{called or path} holds no prompt, so there is no conversation to donate.",
        f"{_CHOOSE_ANOTHER} If you dropped all its prompts, bring one back." if called else _CHOOSE_ANOTHER,
    )


def write_bundle(folder: Path, audited: Audited, texts: dict[str, str], options: Options, source_bytes: int) -> Bundle:
    """Its four files appear in `folder` only once all are complete. `options` are those that made `audited`."""
    try:
        with swapping(folder) as stage:
            with atomic_writer(stage / SESSION_FILE) as sink:
                sink.writelines(audited.chunks())
            digests = {SESSION_FILE: audited.sha256}
            for name, text in texts.items():
                write_text(stage / name, text)
                digests[name] = sha256_of(stage / name)
            write_typed(stage / LOCAL_FILE, _Local(digests, options.terms, options.keep, source_bytes), FORMAT_VERSION)
    except OSError as error:
        raise explain_os_error(error, f"write the bundle in {folder}") from error
    return open_bundle(folder)


def bundle_texts(manifest: Manifest, scope: Scope) -> dict[str, str]:
    """The manifest and the consent, by file name."""
    as_json = json.dumps(manifest.as_json(), indent=2, ensure_ascii=False)
    return {MANIFEST_FILE: as_json + "\n", CONSENT_FILE: consent_text(manifest, scope)}


def open_bundle(folder: Path) -> Bundle:
    """Load a bundle, refusing one that was edited. The three sent files are enough; the fourth adds the choices."""
    finish_swap(folder)
    _check_complete(folder)
    sent = {name: (folder / name).read_bytes() for name in (MANIFEST_FILE, CONSENT_FILE)}
    digests = {name: hashlib.sha256(data).hexdigest() for name, data in sent.items()}
    digests[SESSION_FILE] = sha256_of(folder / SESSION_FILE)
    local = _read_local(folder) or _Local(digests, (), (), 0)
    for name in SENT_FILES:
        if digests[name] != local.sha256.get(name):
            raise BundleChanged(folder / name)
    manifest = Manifest.from_json(parse_json(folder / MANIFEST_FILE, sent[MANIFEST_FILE], _PREPARE_AGAIN))
    if manifest.session_id != donation_id(digests[SESSION_FILE]):
        raise BundleChanged(folder / SESSION_FILE)
    texts = {name: data.decode("utf-8", "replace") for name, data in sent.items()}
    if faults := consent_faults(texts[CONSENT_FILE]):
        raise Blocked(f"{folder / CONSENT_FILE} does not give consent: {faults[0]}.", _PREPARE_AGAIN)
    return Bundle(folder, manifest, digests[SESSION_FILE], texts, local.terms, local.keep, local.source_bytes)


def forget_terms(folder: Path) -> None:
    """Take the donor's terms out of a sent bundle's fourth file. It can still be opened and audited."""
    with suppress(DonateError, OSError):  # a folder that cannot be written to must not hide that the upload worked
        if local := _read_local(folder):
            write_typed(folder / LOCAL_FILE, replace(local, terms=()), FORMAT_VERSION)


def _read_local(folder: Path) -> _Local | None:
    path = folder / LOCAL_FILE
    return read_typed(path, _Local, FORMAT_VERSION, _PREPARE_AGAIN) if path.exists() else None


def _check_complete(folder: Path) -> None:
    if not folder.is_dir():
        raise BadInput(f"{folder} is not a folder.", "Name the folder that `contextecho-donate prepare` wrote.")
    for name in SENT_FILES:
        if not (folder / name).is_file():
            raise BadInput(f"{folder} is not a complete bundle: {name} is missing.", _PREPARE_AGAIN)
        if name != SESSION_FILE and (folder / name).stat().st_size > _MAX_META_BYTES:
            raise BundleChanged(folder / name)
