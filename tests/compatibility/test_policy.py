"""The first policy files, and the first note of the folders behind a model's replies."""

import shutil
from pathlib import Path

from contextecho_consent.origins import folders_behind_cells, note_folders_behind_cells
from contextecho_redaction.policy import policy_for
from contextecho_relay_client import relay_address
from contextecho_schemas import Scope
from contextecho_schemas.folders import config_dir, state_dir

SPECIMENS = Path(__file__).parent / "policy-v1"


def test_both_files_open(tmp_path):
    shutil.copytree(SPECIMENS, config_dir())
    policy = policy_for([str(shutil.copytree(SPECIMENS, tmp_path / "project")), "/srv/shop"])
    assert (policy.terms, len(policy.rules), policy.widest) == (("zanzibar",), 2, Scope.OUTLINE)
    assert [file.name for file in policy.forbidding] == [".contextecho.toml", "settings.toml"]
    assert relay_address() == "https://relay.example.org"


def test_the_folders_behind_replies_open(tmp_path):
    note_folders_behind_cells(tmp_path, ["/srv/blog"])
    (note,) = state_dir().glob("origins/*.json")
    shutil.copy(SPECIMENS / "origin.json", note)
    assert folders_behind_cells(tmp_path) == ("/srv/shop",)
