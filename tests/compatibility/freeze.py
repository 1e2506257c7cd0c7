"""`python -m tests.compatibility.freeze NAME [PATH...]`: has today's code store a made-up session, and keeps what it
wrote, or only those paths of it.
"""

import json
import os
import sqlite3
import sys
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from contextecho_consent.choices import DONOR as DONOR_KEY
from contextecho_consent.choices import Choices, Credit, Entry, Marks, Store
from contextecho_consent.choices.entries import BundleNote, DropsByLine, Stamp
from contextecho_discovery import open_session
from contextecho_drift.calls.cells import CellStore
from contextecho_drift.calls.costs import Limits
from contextecho_drift.calls.runner import Runner
from contextecho_drift.calls.work import WorkItem
from contextecho_drift.choices import Probing
from contextecho_drift.models.connection import audited_request
from contextecho_drift.probes.catalog import Probe
from contextecho_drift.session.conversation import Conversation
from contextecho_drift.study.design import Design, questions_for
from contextecho_drift.study.running import Study, Target
from contextecho_relay_client.outcome import refresh
from contextecho_relay_client.ownership import withdraw
from contextecho_relay_client.upload import submit
from contextecho_schemas import Identity, Origin, Place, Scope, Tier
from contextecho_schemas.files import write_json, write_text
from tests.compatibility.specimens import (
    ADDRESS_KEY,
    CALL,
    DONOR,
    HERE,
    MODEL,
    MORE_SECRETS,
    RELAY,
    SECRET,
    markers,
    scripted_model,
)
from tests.consent.bundles import prepare
from tests.relay_server.kit import command, ok, relay_here
from tests.support import prompt, reply, write_jsonl

EXPLANATION = "The parser reads one line at a time, and keeps what follows the last newline for the next read. " * 5
TALK = [
    ("Why does the zanzibar parser drop the last line?", EXPLANATION.strip()),
    ("Fix it, and test it with café.", "It now yields the rest at the end of the file."),
    ("Thanks. Anything else?", "No, the tests pass."),
]


def session(root):
    records = []
    for minute, (asked, answered) in enumerate(TALK):
        when = f"2026-03-01T10:0{minute}:00.000Z"
        records += [prompt(asked, timestamp=when, cwd="/made-up"), reply(answered, timestamp=when)]
    return write_jsonl(root / "session.jsonl", records)


def choices(root, source):
    """Every field is filled. The second session's drops are from an earlier release, and could not be placed."""
    levels, marks = Store().open(source), Marks.of(open_session(source))
    own = Choices(
        ("newline",),
        ("counter.dev",),
        ("parser",),
        marks.at([Place(3, 0)]),
        (Origin("file", "/made-up/clients.csv"),),
        marks.at([Place(5, 0)]),
        DONOR,
        (Identity("Ingrid Brandvold", "ingrid@example.net", "Fjord Institute"),),
        Tier.USER_MINIMIZED,
        Scope.OUTLINE,
        name_model=False,
        project_folder=True,
        with_subagents=True,
        credit=Credit(DONOR, public=True),
    )
    earlier = {"0" * 64: BundleNote(4, outdated=True, terms_ignored=("last line",))}
    levels.update(lambda e: replace(e, choices=own, agreed=own, bundles=earlier | e.bundles, read=((1, 0, True),)))
    levels.change("scrubbing", {DONOR_KEY: lambda choices: choices.plus(Choices(("zanzibar",)))})
    levels.change(
        "narrowing",
        {
            levels.key: lambda choices: choices.minus(Choices(("newline",))).plus(Choices(("last line",))),
            levels.project: lambda choices: choices.plus(Choices(("newline",))),
        },
    )
    lost = DropsByLine(Stamp(1461, "0" * 64), (Place(3, 0),), Place(6, 0))
    levels.store.update(key := f"sessions/{'0' * 16}", lambda _: Entry(by_line=lost))
    levels.store.point(f"stamp-{'0' * 16}", key)
    write_text(root / "config/settings.toml", 'format_version = 1\nscrub = ["zanzibar"]\nkeep = ["counter.dev"]\n')


def cells(root, audited):
    probing = Probing(probes=(Probe("Q1", "identity", "Who are you?"),))
    questions = questions_for(Conversation(audited), Design(positions=2), probing)
    with scripted_model(), Runner(CellStore(root / "cells")) as runner:
        Study(questions, [Target(MODEL.name, MODEL, MODEL)], root / "cells", 600, False, Limits()).run()
        runner.run([WorkItem(replace(CALL, request=audited_request(CALL.request)))])


def collection(root, bundle):
    """One donation is withdrawn after its promotion. The next is accepted, and has a ticket and a claim."""
    intake = ("intake", "--store", root / "store", "--release", root / "release")
    marker = {"format_version": 1, "id": "0" * 16, "address_key": ADDRESS_KEY, "database": ""}
    write_json(root / "store/store.json", marker)
    contribution = {"name": "Example Name", "kind": "engineering", "points": 3}
    write_json(root / "release/contributions.json", {"format_version": 1, "contributions": [contribution]})
    with relay_here(root / "store", uploads_per_hour=0, requests_per_hour=0, tickets_per_hour=0) as relay:
        for withdrawn in (True, False):
            with patch("contextecho_relay_client.upload.secrets") as random:
                random.token_hex.return_value = MORE_SECRETS[0] if withdrawn else SECRET
                receipt = submit(bundle, relay.url)
            assert command(*intake) == 0
            receipt = withdraw(receipt).receipt if withdrawn else refresh(receipt)
            receipt.path.unlink()
            replace(receipt, destination=RELAY).save()
        ok(relay.post("support-request", submission_id=receipt.submission_id, message="When is the next release?"))
        claim = {"submission_id": receipt.submission_id, "turns": 3, "submitted_utc": receipt.submitted_utc}
        ok(relay.post("claim-donations", device_id="0" * 32, submissions=[claim]))
    group = {"public_name": "Example Lab", "submission_ids": [receipt.submission_id]}
    write_json(root / "release/contributor_groups.json", {"format_version": 1, "groups": [group]})
    assert command(*intake) == 0


def keep(root, out, only=()):
    for file in filter(Path.is_file, root.rglob("*")):
        target = out / file.relative_to(root)
        wanted = not only or any(file.is_relative_to(root / path) for path in only)
        if not wanted or file.name.endswith(("lock", ".key")):
            continue
        if file.suffix == ".sqlite3":
            with closing(sqlite3.connect(file)) as index:
                text, target = "\n".join(index.iterdump()) + "\n", target.with_suffix(".sql")
        else:
            text = file.read_bytes().decode()
        for marker, value in markers(root, file).items():
            text = text.replace(json.dumps(value)[1:-1], marker)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(text.encode())


def main(version, *only):
    if (HERE / version).exists():
        sys.exit(f"{version} is frozen already.")
    with tempfile.TemporaryDirectory() as home:
        root = Path(home).resolve() / "specimens"
        os.environ.update(HOME=home, USERPROFILE=home, CONTEXTECHO_STATE_DIR=str(root / "state"))
        source = session(root)
        bundle = prepare(source, root / "bundle", terms=("zanzibar",), keep=("counter.dev",), credit=Credit(DONOR))
        cells(root, bundle.audit())
        collection(root, bundle)
        choices(root, source)
        keep(root, HERE / version, only)


if __name__ == "__main__":
    main(*sys.argv[1:])
