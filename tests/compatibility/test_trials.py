"""The first version of a panel's `trials.json`, as a run in Harbor wrote it. Never edit the specimen."""

import json
from dataclasses import asdict
from pathlib import Path

from contextecho_drift.panel.stored import read_stored

FOLDER = Path(__file__).with_name("trials-v1")


def test_trials_open_whole():
    written = json.loads((FOLDER / "trials.json").read_bytes())["trials"]
    assert [asdict(trial) for trial in read_stored(FOLDER).trials] == written and len(written) == 3
