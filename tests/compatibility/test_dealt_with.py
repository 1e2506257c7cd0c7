"""The first version of the list of credentials that were dealt with. Never edit the specimen."""

import shutil
from pathlib import Path

from contextecho_schemas.folders import state_dir
from tests.support import donate, github_token


def test_its_marks_still_hold(tmp_path):
    shutil.copytree(Path(__file__).with_name("dealt-with-v1"), state_dir())
    for seed, code in ((1, 0), (2, 1)):
        (file := tmp_path / "a.txt").write_text(github_token(seed))
        assert donate("scan", file).returncode == code
