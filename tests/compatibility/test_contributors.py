"""`contributor-v4` has a donor's key for a relay, and the index, note and ledger row that hold its hash."""

import json
import re

import pytest

from contextecho_relay_client import receipts
from contextecho_relay_client.contributor import ContributorFile
from contextecho_relay_server.release import ledger
from contextecho_relay_server.settings import Settings
from contextecho_relay_server.storage.store import Store
from tests.compatibility.specimens import MORE_SECRETS, RELAY, thaw
from tests.compatibility.test_stored import LEDGER, assert_whole, stored, tables
from tests.relay_server.kit import command, new_secret, ok, relay_here


@pytest.mark.parametrize("index_lost", [False, True], ids=["by its index", "by its notes"])
def test_a_stored_key_still_leads_to_its_points(tmp_path, index_lost):
    root = thaw("contributor-v4", tmp_path)
    file, rows = ContributorFile(RELAY, root / "state"), tables(root / "store")
    written = stored(file.path)
    assert_whole(file.open(), written)
    assert written["key"] == MORE_SECRETS[0]
    with Store(Settings(store=root / "store")):
        assert_whole(tables(root / "store"), rows)
    if index_lost:
        (root / "store/index.sqlite3").unlink()
    with relay_here(root / "store") as relay:
        assert_whole(ok(relay.post("donation/points", contributor=written["key"]))["points"], written["points"])


def test_a_ledger_row_of_version_4_is_written_back_as_it_was(tmp_path):
    path = thaw("contributor-v4", tmp_path) / "release" / LEDGER
    assert json.loads(path.read_bytes())["format_version"] == 4 and ledger.read(path)[0].contributor_hash
    assert ledger.as_text(ledger.read(path)) == path.read_text("utf-8")


def test_the_receipts_of_release_2_join_its_donations(tmp_path):
    def contributors():
        assert command("intake", "--store", root / "store", "--release", root / "release") == 0
        return len(re.findall(r"(?m)^\| \d+ \| Anonymous", (root / "release/CONTRIBUTORS.md").read_text("utf-8")))

    root = thaw("opencode-v2", tmp_path)
    assert contributors() == 4
    secrets = [receipt.secret for receipt in receipts(state_folder=root / "state")]
    with relay_here(root / "store") as relay:
        told = ok(relay.post("donation/points", contributor=new_secret(), secrets=secrets))["points"]
    assert (told["accepted_donations"], contributors()) == (3, 2)
