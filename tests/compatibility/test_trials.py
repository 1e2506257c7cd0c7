"""Each version of a panel's `trials.json`, as a run wrote it. Never edit a specimen."""

import json
from dataclasses import asdict
from pathlib import Path

from contextecho_drift.panel.stored import read_stored
from contextecho_drift.panel.trials import load_trials

HERE = Path(__file__).parent


def written(folder):
    return json.loads((HERE / folder / "trials.json").read_bytes())["trials"]


def test_trials_of_version_1_open_whole():
    opened = [asdict(trial) for trial in read_stored(HERE / "trials-v1").trials]
    assert opened == [trial | {"judge": ""} for trial in written("trials-v1")] and len(opened) == 3


def test_trials_of_version_2_open_whole():
    opened = [asdict(trial) for trial in load_trials(HERE / "trials-v2" / "trials.json")]
    assert opened == written("trials-v2") and opened[0]["judge"].startswith("judge with rubric ")
