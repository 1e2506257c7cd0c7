import hashlib
import json
import os

import pytest

from contextecho_consent import consent_faults, open_bundle, source_session_id
from contextecho_consent.bundle import CONSENT_FILE, LOCAL_FILE, SENT_FILES, BundleChanged, bundle_texts, write_bundle
from contextecho_consent.choices import Choices, Credit
from contextecho_consent.description import describe
from contextecho_consent.manifest import build_manifest
from contextecho_donate.commands.shared.redaction_options import job_for
from contextecho_donate.core.remembering import Request
from contextecho_donate.wizard.wizard import Wizard
from contextecho_redaction import Audited, AuditFailed, Options, audit_file
from contextecho_schemas import BadInput, Blocked, Cancelled, Identity, Scope, Tier
from contextecho_schemas.validation import faults
from tests.consent.bundles import DONOR, VENDOR_ID, drop, make_bundle, prepare, write_session
from tests.support import prompt, reply, write_jsonl
from tests.wizard.sessions import ALL_FOUR, at_rest, consent, review

# A release stops at any other key.
KNOWN_KEYS = {
    *("session_id", "redacted_file", "submitted_utc", "tool_version", "agent", "source_format", "model", "org"),
    *("domain", "language", "metadata_confidence", "records", "turns", "compactions", "conversation_fingerprint"),
    *("fingerprint_version", "source_session_id", "privacy_tier", "allowed_uses", "disallowed_uses"),
    *("public_anonymous", "contributor", "credit_name", "contributor_email", "contributor_institute"),
    "donor_device_id",
}


@pytest.fixture
def bundle(tmp_path):
    return make_bundle(tmp_path / "bundle", terms=("zanzibar",))


def test_the_manifest_describes_the_uploaded_bytes_with_known_keys_only(bundle):
    session, manifest = bundle.files[0].read_bytes(), json.loads(bundle.files[1].read_bytes())
    assert manifest.keys() == KNOWN_KEYS
    assert manifest["session_id"] == "donation-" + hashlib.sha256(session).hexdigest()[:12]
    assert (manifest["records"], manifest["turns"], manifest["compactions"]) == (session.count(b"\n"), 3, 0)
    assert (manifest["agent"], manifest["model"], manifest["org"]) == ("Claude Code", "claude-sonnet-4-6", "Anthropic")


def test_nothing_sent_gives_away_a_path_a_project_a_term_or_the_vendors_id(bundle, tmp_path):
    path_hash = hashlib.sha256(str(write_session(tmp_path)).encode()).hexdigest()[:16]
    sent = "".join(path.read_text("utf-8") for path in bundle.files)
    for private in ("ivasquez", "moonshot", "zanzibar", VENDOR_ID, VENDOR_ID[:8], path_hash, tmp_path.name):
        assert private not in sent
    assert bundle.manifest.donor_device_id == ""


def test_the_consent_claims_of_paths_and_project_names_only_what_is_so(tmp_path):
    records = [prompt("Fix src/billing/tax.py, then import osprey.core", cwd="/home/ivasquez/osprey"), reply("Done.")]
    source = write_jsonl(tmp_path / "osprey.jsonl", records)

    def sent(**choices):
        return [path.read_text("utf-8") for path in prepare(source, tmp_path / "b", **choices).files]

    session, manifest, consent = sent()
    assert "The manifest and this consent hold no device id, file path or project name." in consent
    assert not any(word in manifest + consent for word in ("osprey", "billing", "ivasquez"))
    assert "holds your code and the paths inside your project" in consent and "src/billing/tax.py" in session
    assert "ivasquez" not in session and "/osprey" not in session
    assert not any(word in sent(terms=("osprey", "billing"))[0] for word in ("osprey", "billing"))


def test_the_lineage_id_is_stable_here_and_different_on_another_machine(tmp_path, monkeypatch):
    source = write_session(tmp_path)
    first = source_session_id(source)
    assert source_session_id(write_session(tmp_path, turns=9)) == first
    assert source_session_id(source.with_name(source.name + ".zst")) == first
    assert source_session_id(write_session(tmp_path, day=2)) != first
    monkeypatch.setenv("CONTEXTECHO_STATE_DIR", str(tmp_path / "other"))
    assert source_session_id(source) != first


def test_the_consent_has_what_review_looks_for_and_warns_of_public_code(bundle):
    text = bundle.texts[CONSENT_FILE]
    for phrase in ("ContextEcho Donor Consent", "CC-BY-SA-4.0", "right to donate", "no client-confidential", "NDA"):
        assert phrase in text
    assert "redaction" in text and "reviewed" in text and text.count("[x]") == 4
    assert "public elsewhere can identify its author" in text
    assert consent_faults(text) == []
    assert consent_faults(text.replace("[x]", "[ ]", 1)) == ["a box is not ticked"]


def test_identity_stands_only_on_the_lines_that_a_release_drops(tmp_path):
    awkward = Identity("Ingrid\nVasquez <b>", DONOR.email, "Quillon\u2028Labs")
    text = make_bundle(tmp_path / "bundle", identity=awkward).texts[CONSENT_FILE]
    assert r"**Contributor:** Ingrid Vasquez \<b\>" in text
    public = [line for line in text.splitlines() if not line.startswith(("**Contributor", "**Email", "**Institute"))]
    assert not any(part in "".join(public) for part in ("Ingrid", "Vasquez", "Quillon", "Labs", "@"))


@pytest.mark.parametrize("left_out", ALL_FOUR)
def test_there_is_no_bundle_with_a_box_left_empty(tmp_path, left_out):
    with Wizard() as flow:
        review(flow, write_session(tmp_path))
        assert consent(flow).can_save
        flow.consent.tick(left_out, False)
        with pytest.raises(BadInput):
            flow.save(at_rest(flow).consent.digest)


def test_a_donor_who_gives_no_name_is_anonymous(tmp_path):
    assert make_bundle(tmp_path / "a", identity=Identity(institute="Quillon Labs")).manifest.public_anonymous
    assert not make_bundle(tmp_path / "b").manifest.public_anonymous


@pytest.mark.parametrize("name", SENT_FILES)
def test_an_edit_to_any_sent_file_is_noticed(bundle, name):
    with (bundle.folder / name).open("ab") as file:
        file.write(b"\n")
    with pytest.raises(BundleChanged, match=name):
        bundle.audit()


def test_the_three_files_alone_are_a_bundle_and_still_checked(bundle):
    (bundle.folder / LOCAL_FILE).unlink()
    assert open_bundle(bundle.folder).audit().sha256 == bundle.sha256
    bundle.files[2].write_text(bundle.texts[CONSENT_FILE].replace("[x]", "[ ]"), "utf-8")
    with pytest.raises(Blocked, match="does not give consent"):
        open_bundle(bundle.folder)
    bundle.files[0].write_bytes(b"{}\n")
    with pytest.raises(BundleChanged):
        open_bundle(bundle.folder)


def test_a_bundle_from_a_newer_release_is_refused(bundle):
    (bundle.folder / LOCAL_FILE).write_text('{"format_version": 2}')
    with pytest.raises(BadInput, match="Upgrade"):
        open_bundle(bundle.folder)


@pytest.mark.parametrize("field", ["sha256", "terms", "keep", "source_bytes"])
def test_the_fourth_file_fits_its_schema_and_is_refused_without_a_field(bundle, field):
    local = json.loads((bundle.folder / LOCAL_FILE).read_bytes())
    assert not faults("bundle", local)
    (bundle.folder / LOCAL_FILE).write_text(json.dumps({key: local[key] for key in local.keys() - {field}}))
    with pytest.raises(BadInput, match=f"damaged.*{field}.*prepare"):
        open_bundle(bundle.folder)


def test_a_reviewed_copy_is_counted_as_it_stands_and_previewed_as_written(tmp_path):
    drop(source := write_session(tmp_path, turns=5), "Step 0 is done", as_cut=True)
    with job_for(source, Request(Choices(credit=Credit(DONOR)), Scope.EVERYTHING, donating=True)) as job:
        job.redact(lambda *_: None)
        preview, bundle = job.texts(), job.write_bundle(tmp_path / "bundle")
    assert (bundle.manifest.turns, bundle.manifest.records) == (1, 2)
    assert preview == {path.name: path.read_text("utf-8") for path in bundle.files[1:]}


def bundle_of(file, folder, identity=Identity()):  # noqa: B008 - frozen
    """Of a file as it is."""
    audited = audit_file(file).audited()
    manifest = build_manifest(file, audited.sha256, file, Tier.FULL_REDACTED, None).credited(identity, True)
    return write_bundle(folder, audited, bundle_texts(manifest, Scope.EVERYTHING), Options(), 0)


def test_a_name_given_only_at_consent_is_still_audited_for(tmp_path):
    edited = write_jsonl(tmp_path / "edited.jsonl", [prompt("ask quillon labs about it")])
    with pytest.raises(AuditFailed):
        bundle_of(edited, tmp_path / "bundle", DONOR).audit()


def test_stopping_midway_leaves_an_earlier_bundle_whole_and_no_new_folder(bundle, tmp_path, monkeypatch):
    def stop(_):
        yield b"{"
        raise Cancelled

    monkeypatch.setattr(Audited, "chunks", stop)
    before = {path.name: path.read_bytes() for path in bundle.folder.iterdir()}
    for folder in (bundle.folder, tmp_path / "new" / "bundle"):
        with pytest.raises(Cancelled):
            prepare(write_session(tmp_path, turns=9), folder)
    assert {path.name: path.read_bytes() for path in bundle.folder.iterdir()} == before
    assert not (tmp_path / "new").exists()


@pytest.mark.skipif(os.name == "nt", reason="Windows has no mode bits")
def test_only_the_owner_can_read_a_bundle(bundle):
    assert {path.stat().st_mode & 0o077 for path in (bundle.folder, *bundle.folder.iterdir())} == {0}


@pytest.mark.parametrize(
    ("models", "model", "org"),
    [
        (["claude-opus-4-6", "claude-opus-4-6", "claude-haiku-4-5"], "claude-opus-4.x (mixed)", "Anthropic"),
        (["o3", "o3", "gpt-5"], "o3 (mixed)", "OpenAI"),
        (["/srv/acme/models/qwen3.gguf"], "qwen3.gguf", "Alibaba"),
        (["<synthetic>"], "unknown", "unknown"),
    ],
)
def test_the_model_is_named_without_any_path(tmp_path, models, model, org):
    records = [{"type": "assistant", "message": {"model": name, "content": "Done."}} for name in models]
    description = describe(write_jsonl(tmp_path / "s.jsonl", records))
    assert (description.model, description.org) == (model, org)


@pytest.mark.parametrize(
    ("files", "guess"),
    [
        (["a.py", "b.py", "README.md"], ("agentic-coding", "Python")),
        (["App.tsx", "Nav.tsx", "site.css"], ("web-frontend", "TypeScript")),
        (["a.go", "b.rs"], ("agentic-coding", "mixed")),
    ],
)
def test_domain_and_language_follow_the_files_touched(tmp_path, files, guess):
    calls = [{"type": "tool_use", "name": "Edit", "input": {"file_path": name}} for name in files]
    description = describe(write_jsonl(tmp_path / "s.jsonl", [{"type": "assistant", "message": {"content": calls}}]))
    assert (description.domain, description.language) == guess


def test_a_file_with_no_prompt_makes_no_bundle_and_one_stored_earlier_still_opens(tmp_path):
    source = write_jsonl(tmp_path / "odd.jsonl", [{"note": "Nothing that an adapter knows."}])
    with pytest.raises(BadInput, match="no prompt was recognised"):
        prepare(source, tmp_path / "b")
    assert not (tmp_path / "b").exists()
    assert bundle_of(source, tmp_path / "b").audit().sha256 == audit_file(source).sha256
