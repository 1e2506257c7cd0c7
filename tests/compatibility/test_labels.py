"""The first versions of `labels.json` and of a set's bundle, both with test labels. Never edit the specimens."""

import json
from dataclasses import asdict
from pathlib import Path

from contextecho_consent import SESSION_FILE, open_bundle
from contextecho_drift.labels.pairing import Labels
from contextecho_drift.labels.sheet import Sheet
from contextecho_drift.panel.stored import read_stored
from contextecho_relay_server.bundle.annotations import ALWAYS_HELD
from contextecho_relay_server.bundle.inspection import inspect
from contextecho_schemas.annotations import read_set
from tests.support import read_jsonl

FOLDER = Path(__file__).with_name("labels-v1")


def test_a_sheet_opens_whole_and_still_finds_its_reply():
    sheet = Sheet.read(FOLDER / "labels.json")
    assert {"format_version": 1} | json.loads(json.dumps(asdict(sheet))) == json.loads(
        (FOLDER / "labels.json").read_bytes()
    )
    pairs, unpaired = Labels.found(FOLDER).pairs(read_stored(FOLDER.with_name("v1") / "cells").observations)
    assert [(pair.first, pair.second) for pair in pairs["scripted"]] == [(2, 3)] and not unpaired


def test_a_saved_set_opens_whole_and_a_relay_takes_it():
    file = open_bundle(FOLDER / "bundle").folder / SESSION_FILE
    assert [{"format_version": 1, **asdict(one)} for one in read_set(file)] == read_jsonl(file)
    assert inspect(file.parent).objection == ALWAYS_HELD
