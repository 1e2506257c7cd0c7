"""Release 0.2.0 took all OpenCode sessions for copies of one. `opencode-v2` is what it made of these, in this order:

a donor's billing session, the same grown, their chess session, their weather session, and another donor's garden one.
It was written with a fingerprint of 4 lines in place of 48, to keep the files short. `objections-v3` has a rejected and
withdrawn upload, and its receipt, as version 3 of the index, the notes and receipts hold them.
"""

import json

import pytest

from contextecho_relay_client import receipts
from contextecho_relay_client.donations import other_copies
from contextecho_relay_server.settings import Settings
from contextecho_relay_server.storage.store import Store
from tests.any_agent import plain_turns, write_session
from tests.compatibility.specimens import thaw
from tests.compatibility.test_stored import LEDGER, assert_whole, tables
from tests.relay_server.kit import bundle, command, new_secret, ok, relay_here
from tests.support import donate, read_jsonl

pytest.importorskip("pyarrow")


def exported(root):
    assert command("export", "--release", root / "release", "--out", root / "public") == 0
    texts = [path.read_text("utf-8") for path in root.glob("public/data/sessions/*")]
    return sorted((text.split("Improve the ")[1].split(",")[0], text.count("Improve the")) for text in texts)


@pytest.mark.parametrize("index_lost", [False, True], ids=["by its index", "by its notes"])
def test_every_session_that_was_pushed_out_is_exported_again(tmp_path, index_lost):
    root = thaw("opencode-v2", tmp_path)
    assert len(list(root.glob("release/data/sessions/*"))) == 1
    if index_lost:
        (root / "store/index.sqlite3").unlink()
    else:
        assert exported(root) == [("billing", 3), ("chess", 4), ("weather", 5)]
    for _ in range(2):
        assert command("intake", "--store", root / "store", "--release", root / "release") == 0
        assert exported(root) == [("billing", 3), ("chess", 4), ("garden", 7), ("weather", 5)]
    current = [row for row in read_jsonl(root / "release" / LEDGER) if row["decision"] == "ACCEPTABLE"]
    assert [len(row["supersedes_submission"]) for row in sorted(current, key=lambda row: row["turns"])] == [1, 0, 0, 0]


def test_its_receipts_tie_only_true_copies(tmp_path, monkeypatch):
    monkeypatch.setenv("CONTEXTECHO_STATE_DIR", str(thaw("opencode-v2", tmp_path) / "state"))
    assert len({receipt.conversation_fingerprint for receipt in receipts()}) == 1
    copies = {receipt.turns: [other.turns for other in other_copies(receipt)] for receipt in receipts()}
    assert copies == {2: [3], 3: [2], 4: [], 5: []}


def test_opencode_sessions_of_one_donor_all_reach_the_dataset(tmp_path):
    lengths = {"billing": 25, "chess": 60, "weather": 30}
    with relay_here(tmp_path / "store") as relay:
        for number, (topic, length) in enumerate(lengths.items()):
            source = write_session("opencode", tmp_path, plain_turns(length, topic), number=number)
            assert donate("prepare", source, "--out", tmp_path / topic, "--agree", "--no-name-model").returncode == 0
            assert donate("submit", tmp_path / topic, "--relay-url", relay.url).returncode == 0
            assert command("intake", "--store", tmp_path / "store", "--release", tmp_path / "release") == 0
    assert exported(tmp_path) == sorted(lengths.items())


@pytest.mark.parametrize("index_lost", [False, True], ids=["by its index", "by its notes"])
def test_version_3_keeps_an_objection_and_a_fingerprints_version(tmp_path, index_lost):
    root = thaw("objections-v3", tmp_path)
    (receipt,), rows = receipts(state_folder=root / "state"), tables(root / "store")
    fields = json.loads(receipt.path.read_bytes())
    assert fields.pop("format_version") == 3 and fields["fingerprint_version"] == "identity-v1"
    assert_whole(receipt, fields)
    with Store(Settings(store=root / "store")):
        assert_whole(tables(root / "store"), rows)
    if index_lost:
        (root / "store/index.sqlite3").unlink()
    with relay_here(root / "store") as relay:
        assert ok(relay.upload(bundle(**receipt.lineage), new_secret()))["status"] == "held"
