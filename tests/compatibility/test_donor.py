"""A donor's files: drafts, choices, details and receipts, as each release stored them."""

import hashlib
import json
import os
import shutil
from dataclasses import replace

import pytest

from contextecho_consent import open_bundle, source_session_id
from contextecho_consent.choices import DONOR as DONOR_KEY
from contextecho_consent.choices import Choices, Credit, Marks, Store
from contextecho_consent.choices.entries import BundleNote
from contextecho_discovery import open_session
from contextecho_donate.core.recovery import recovered
from contextecho_redaction import Drops, Options, redact_file
from contextecho_relay_client import receipts
from contextecho_schemas import Identity, Origin, Place, Scope, Tier
from contextecho_schemas.validation import faults
from tests.compatibility.specimens import DONOR, thaw
from tests.compatibility.test_stored import assert_whole
from tests.donate.test_donating import run  # noqa: F401 - a fixture
from tests.support import prompt, reply, write_jsonl

SINCE_2 = {"scope": Scope.OUTLINE, "origins": (Origin("file", "/made-up/clients.csv"),), "project_folder": True}


@pytest.fixture
def thawed(tmp_path, monkeypatch):
    monkeypatch.setenv("CONTEXTECHO_STATE_DIR", str(tmp_path / "state"))
    return lambda version: thaw(version, tmp_path)


def stored(path, version):
    fields = json.loads(path.read_bytes())
    assert fields.pop("format_version") == version
    return fields


def as_stored(source, drops, cut, **more):
    """The choices that the specimens of 0.1.0 and 0.2.0 have in common, and those."""
    marks, lists = Marks.of(open_session(source)), (("zanzibar",), ("counter.dev",))
    setup = {"identity": DONOR, "tier": Tier.USER_MINIMIZED, "name_model": False}
    return Choices(*lists, drops=marks.at(drops), cuts=marks.at([cut]), **setup, **more)


def prepared(run, source, *flags):  # noqa: F811
    done = run("prepare", source, "--out", source.with_name("again"), "--agree", *flags)
    assert done.returncode == 0, done.stderr
    return (bundle := open_bundle(source.with_name("again"))), bundle.files[0].read_text("utf-8"), done.stdout


def test_receipts_open_whole_and_are_saved_as_their_schema_says(thawed):
    thawed("donor-v2")
    found = receipts(unconfirmed=True)
    assert {receipt.state for receipt in found} == {"accepted", "not received"}
    for receipt in found:
        assert_whole(receipt, stored(receipt.path, 2))
        assert not faults("receipt", json.loads(receipt.save().path.read_bytes()))


@pytest.mark.parametrize(
    ("version", "drops", "cut", "more", "read"),
    [
        ("v1", [Place(3), Place(4, 0)], Place(5, 0), {"scope": Scope.EVERYTHING}, ()),
        ("donor-v2", [Place(3, 0)], Place(6, 0), SINCE_2, ((1, 0, True),)),
    ],
)
def test_a_draft_opens_whole_and_can_be_undone(thawed, version, drops, cut, more, read):
    source = (root := thawed(version)) / "session.jsonl"
    shutil.rmtree(root / "state")
    shutil.copytree(root / "draft", root / "state/drafts" / hashlib.sha256(os.fsencode(source)).hexdigest()[:16])
    assert Store().count_drafts() == 1
    for _ in range(2):
        entry = (levels := Store().open(source)).entry
        assert entry.choices == as_stored(source, drops, cut, harmless=("parser",), **more)
        assert (entry.read, [step.label for step in entry.history], Store().count_drafts()) == (read, ["Drop"], 1)
    levels.store.undo(levels.key, entry.history[0].id)
    assert Choices().plus(levels.entry.choices) == Choices(("zanzibar",))


@pytest.mark.parametrize("moved", [False, True], ids=["in place", "moved before the upgrade"])
def test_the_choices_and_details_of_release_2_open_whole(thawed, run, moved):  # noqa: F811
    source = (root := thawed("donor-v2")) / "session.jsonl"
    source = source.rename(root / "moved.jsonl") if moved else source
    (sha256,) = stored(next(root.glob("state/choices/session-*")), 1)["current"]
    entry = Store().open(source).entry
    more = SINCE_2 | {"credit": Credit(DONOR)}
    assert entry.choices == entry.agreed == as_stored(source, [Place(3, 0)], Place(6, 0), **more)
    assert entry.bundles == {sha256: BundleNote(6)} and Store().read(DONOR_KEY).choices.credit == Credit(DONOR)
    bundle, session, _ = prepared(run, source)
    assert "zanzibar" not in session and "café" not in session and bundle.manifest.identity == DONOR


def test_drops_of_release_2_that_cannot_be_placed_stop_a_command(thawed, run):  # noqa: F811
    source = (root := thawed("donor-v2")) / "session.jsonl"
    (file,) = root.glob("state/choices/session-*")
    file.rename(file.with_stem(f"session-{source_session_id(source)}"))
    source.write_bytes(source.read_bytes().partition(b"\n")[2])
    for command in (["prepare", "--agree"], ["export"]):
        done = run(*command, source, "--out", root / "out")
        assert done.returncode and "rewritten" in done.stderr and not (root / "out").exists()
    assert "café" in prepared(run, source, "--forget-choices")[1]


def test_version_2_of_the_choices_opens_whole_and_still_knows_its_session(thawed, run):  # noqa: F811
    root, store = thawed("choices-v2"), Store()
    assert sorted(store.level(key).value for key in store.all_keys()) == ["donor", "project", "session", "session"]
    for key in store.all_keys():
        assert_whole(store.read(key), stored(store.folder / f"{key}.json", 2))
    bundle, session, _ = prepared(run, root / "session.jsonl")
    assert not any(text in session for text in ("zanzibar", "newline", "last line", "café", "tests pass"))
    assert "Anything else" in session and (bundle.scope, bundle.manifest.identity) == (Scope.OUTLINE, DONOR)


def test_a_donation_of_release_1_gives_its_details_and_terms_to_the_next(thawed, run):  # noqa: F811
    root = thawed("v1")
    old = next(receipt for receipt in receipts() if receipt.is_open)
    assert old.credit == Credit(DONOR) and old.first_prompt.startswith("Why does the <TERM_1> parser")
    replace(old, source_session_id=source_session_id(root / "session.jsonl")).save()
    bundle, session, told = prepared(run, root / "session.jsonl")
    assert "zanzibar" not in session and old.submission_id in told
    assert bundle.manifest.identity == DONOR and bundle.manifest.public_anonymous


def test_terms_and_drops_are_read_off_a_sent_copy(tmp_path):
    said = [
        "Ada Quill Harbour Light met.",
        "Ask Harbour Light about Osprey",
        "Between us, I resign.",
        "Osprey is late.",
    ]
    source = write_jsonl(tmp_path / "s.jsonl", [record for text in said for record in (prompt(text), reply("Noted."))])
    options = Options(("harbour light", "osprey"), identity=Identity("Ada Quill"), name_model=False)
    redact_file(source, tmp_path / "sent.jsonl", options, drops=Drops((Place(5, 0),)))
    terms, drops = recovered(source, tmp_path / "sent.jsonl")
    assert (set(terms), drops) == ({"Harbour Light", "Osprey"}, [Place(5, 0)])
