"""The first version of the record of an output folder. Never edit the specimen."""

import json
import shutil
from pathlib import Path

from contextecho_consent import source_session_id
from contextecho_schemas.files import write_bytes
from contextecho_schemas.folders import state_dir
from contextecho_schemas.validation import faults
from tests.consent.bundles import write_session
from tests.support import donate

FOLDER = Path(__file__).with_name("output-v1")


def test_the_files_that_it_lists_are_replaced(tmp_path):
    out = shutil.copytree(FOLDER / "folder", tmp_path / "out")
    write_bytes(state_dir() / "outputs" / f"{source_session_id(out)}.json", (FOLDER / "record.json").read_bytes())
    assert donate("export", write_session(tmp_path), "--out", out).returncode == 0
    assert [path.suffix for path in out.iterdir()] == [".html"]
    assert not faults("output", json.loads(next(state_dir().glob("outputs/*")).read_bytes()))
