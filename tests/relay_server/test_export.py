import hashlib
import json
import re
import sqlite3
import sys
from contextlib import closing

import pytest

from contextecho_redaction.values.matcher import Matcher
from contextecho_relay_server.release.finder import Finder
from contextecho_schemas.validation import faults
from tests.relay_server.kit import MARA, QUINN, STRAY_EMAIL, bundle, command, new_secret, ok, snapshot, traces
from tests.support import donate, github_token, prompt, read_jsonl, reply, tool_result, write_jsonl

pq = pytest.importorskip("pyarrow.parquet")
SECRET = new_secret()


def table(maintainer):
    return pq.read_table(maintainer.out / "data/turns.parquet").to_pylist()


def test_two_donors_from_their_sessions_to_a_public_dataset(relay, maintainer, tmp_path, monkeypatch):
    ids = []
    for number, (who, options) in enumerate([(QUINN, ["--anonymous"]), (MARA, [])]):
        text = f"I am {who['name']} ({who['email']}) of {who['institute']}. Fix it."
        talk = [prompt(text, timestamp=f"2026-03-0{number + 1}T10:00:00Z"), reply("Fixed.")]
        source, folder = write_jsonl(tmp_path / f"{number}.jsonl", talk), tmp_path / f"bundle{number}"
        options += [word for part, value in who.items() for word in (f"--donor-{part}", value)]
        assert donate("prepare", source, "--out", folder, "--agree", *options).returncode == 0
        ids.append(json.loads(donate("submit", folder, "--relay-url", relay.url, "--json").stdout)["submission_id"])
    assert donate("withdraw", ids[1]).returncode == 0
    assert (maintainer.intake(), maintainer.export("--url", "https://example.org/sessions")) == (0, 0)

    [row] = read_jsonl(maintainer.out / "data/donations/ledger.jsonl")
    assert (faults("ledger", row), row["public_credit"]) == ([], "Anonymous donor")
    assert list(maintainer.out.glob("data/sessions/*")) == [maintainer.out / row["session_path"]]
    private = [word for who in (QUINN, MARA) for word in (*who["name"].split(), who["email"], who["institute"])]
    assert traces(maintainer.out, *private, ids[1]) == []
    assert not [word for word in private if word in str(table(maintainer))]

    datasets, mlcroissant = pytest.importorskip("datasets"), pytest.importorskip("mlcroissant")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    described = mlcroissant.Dataset(maintainer.out / "croissant.json")
    assert not described.metadata.issues.errors and not described.metadata.issues.warnings
    assert [record["session-turns/role"] for record in described.records("session-turns")] == [b"user", b"assistant"]
    loaded = datasets.load_dataset(str(maintainer.out), split="train", cache_dir=str(tmp_path / "cache"))
    assert list(loaded["kind"]) == ["prompt", "reply"] and loaded[1]["text"] == "Fixed."


def test_the_originals_private_fields_stay_behind(relay, maintainer):
    given = bundle(donor=MARA, anonymous=False, invented_key="surprise", say=["one\u2028two"])
    relay.donate(given)
    assert (maintainer.intake(), maintainer.export()) == (0, 0)
    keys = "donor_device_id source_session_id conversation_fingerprint redacted_file contributor_email invented_key"
    private = [*(given.manifest[key] for key in keys.split()), "moonshot", MARA["institute"]]
    assert traces(maintainer.out, *private, str(maintainer.store)) == []
    assert traces(maintainer.out / "data/sessions", "\u2028") == []
    assert traces(maintainer.out, MARA["name"]) == ["CONTRIBUTORS.md", "data/donations/ledger.jsonl"]
    for file in json.loads((maintainer.out / "croissant.json").read_bytes())["distribution"]:
        assert hashlib.sha256((maintainer.out / file["contentUrl"]).read_bytes()).hexdigest() == file["sha256"]


def test_both_agents_make_the_same_rows(relay, maintainer):
    def item(**payload):
        return {"type": "response_item", "payload": payload}

    codex = [
        item(type="message", role="user", content=[{"type": "input_text", "text": "List."}]),
        {"type": "event_msg", "payload": {"type": "user_message", "message": "List."}},
        item(type="function_call_output", call_id="t1", output="a.py"),
        {"type": "compacted", "payload": {}},
    ]
    claude = [prompt("List."), tool_result("a.py"), {"type": "system", "subtype": "compact_boundary"}]
    relay.donate(bundle("codex", length=0, extra=codex, agent="Codex CLI"))
    relay.donate(bundle("claude", length=0, extra=claude))
    assert (maintainer.intake(), maintainer.export()) == (0, 0)
    rows = [(row["role"], row["text"], row["turn"], row["compactions"]) for row in table(maintainer)]
    assert rows == [("user", "List.", 1, 0), ("tool", "a.py", 1, 0), ("system", "", 1, 1)] * 2


def test_what_changed_since_the_last_intake_is_honoured(relay, maintainer):
    gone, shy = (relay.donate(bundle(topic, anonymous=False), SECRET) for topic in ("one", "two"))
    assert (maintainer.intake(), maintainer.export()) == (0, 0)
    ok(relay.owner("withdraw", gone, SECRET))
    ok(relay.owner("credit", shy, SECRET, public_anonymous=True))
    assert maintainer.export() == 0
    assert traces(maintainer.out, gone, QUINN["name"]) == []
    ok(relay.owner("withdraw", shy, SECRET))
    assert (maintainer.export(), table(maintainer)) == (0, [])


def test_an_anonymous_donor_is_removed_from_other_sessions_and_descriptions(relay, maintainer):
    relay.donate(bundle(domain=f"work for {QUINN['institute']}", language=f"Vandersloot's {STRAY_EMAIL}"))
    relay.donate(bundle("other", donor=MARA, say=["Ask QUINN VANDERSLOOT or quinn_vandersloot."]))
    assert (maintainer.intake(), maintainer.export()) == (0, 0)
    assert traces(maintainer.out, "Vandersloot", "Tidewater", STRAY_EMAIL) == []
    assert "Ask <DONOR> or <DONOR>." in [row["text"] for row in table(maintainer)]


def test_a_name_that_may_be_a_word_stops_the_export_until_someone_decides(relay, maintainer, capsys):
    hidden = relay.donate(bundle(donor=QUINN | {"name": "Wren", "institute": "Data"}))
    relay.donate(bundle("other", donor=MARA, say=["Wren is a scripting language."]))
    assert (maintainer.intake(), maintainer.export()) == (0, 1)
    message = capsys.readouterr().err
    assert f"the name of the donor of {hidden}" in message and "Wren" not in message
    assert sorted(path.name for path in maintainer.out.parent.iterdir()) == ["release", "store"]
    assert maintainer.export("--common-word", "wren") == 0
    assert "Wren is a scripting language." in [row["text"] for row in table(maintainer)]


def test_a_name_chosen_to_damage_other_sessions_does_not(relay, maintainer):
    relay.donate(bundle(donor=QUINN | {"name": "Token Bucket"}, anonymous=False))
    relay.donate(bundle("own", donor=MARA | {"name": "Mark"}, anonymous=False, say=["Use pytest.mark here."]))
    for topic in "abcd":
        relay.donate(bundle(topic, donor=MARA, domain="token bucket", say=["Use a token bucket."]))
    assert (maintainer.intake(), maintainer.export(), len(maintainer.sessions())) == (0, 0, 6)
    assert traces(maintainer.out, "<DONOR>") == []


def test_one_person_may_give_by_name_and_anonymously(relay, maintainer):
    relay.donate(bundle("one", anonymous=False))
    relay.donate(bundle("two"))
    assert (maintainer.intake(), maintainer.export()) == (0, 0)
    credits = [row["public_credit"] for row in read_jsonl(maintainer.out / "data/donations/ledger.jsonl")]
    assert credits == [QUINN["name"], "Anonymous donor"]


def test_a_donors_text_stays_text(relay, maintainer):
    from markdown_it import MarkdownIt

    name = "../<img src=x onerror=alert(1)> | [me](javascript:x) **b** `c` &amp; {{ 7*7 }} _x_ \\"
    relay.donate(bundle(donor=MARA | {"name": name}, anonymous=False, model="<script>x</script>\n# Title"))
    assert (maintainer.intake(), maintainer.export()) == (0, 0)
    for file, text in (("CONTRIBUTORS.md", name), ("DATASET_CARD.md", "<script>x</script> # Title")):
        cells = MarkdownIt().enable("table").parse((maintainer.out / file).read_text("utf-8"))
        assert [("text", text)] in [[(part.type, part.content) for part in cell.children or ()] for cell in cells]
    assert not [path for path in snapshot(maintainer.out.parent) if "img" in path]


def test_only_findings_that_a_maintainer_accepted_pass_the_last_audit(relay, maintainer, capsys):
    mine = relay.donate(bundle(say=[STRAY_EMAIL]))
    ok(relay.decide(mine, "accept"))
    assert (maintainer.intake(), maintainer.export()) == (0, 0)
    published, [row] = snapshot(maintainer.out), maintainer.ledger().values()
    session = maintainer.release / row["session_path"]
    reviewed = session.read_bytes()
    maintainer.store.joinpath("store.json").unlink()  # as when a release is exported on another machine
    for text in (github_token(), "b.other@kestrelworks.io"):
        session.write_bytes(edited := reviewed + json.dumps(reply(text)).encode() + b"\n")
        assert (maintainer.export(), "changed after its review" in capsys.readouterr().err) == (1, True)
        forged = row | {"session_sha256": hashlib.sha256(edited).hexdigest()}
        write_jsonl(maintainer.release / "data/donations/ledger.jsonl", [forged])
        assert (maintainer.export(), f"The audit of {mine}" in capsys.readouterr().err) == (1, True)
    assert snapshot(maintainer.out) == published


def test_no_other_folder_is_overwritten(relay, maintainer, tmp_path, capsys, monkeypatch):
    assert maintainer.export() == 2
    maintainer.intake()
    (notes := tmp_path / "notes").mkdir()
    (notes / "README.md").write_text("mine")
    for out in (notes, notes / "README.md", tmp_path, maintainer.release / "public", maintainer.store):
        assert command("export", "--release", maintainer.release, "--out", out) == 2
    assert snapshot(notes) == {"README.md": b"mine"}
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert (maintainer.export(), '"relay" extra' in capsys.readouterr().err) == (2, True)


def test_the_scope_and_the_publisher_are_described(relay, maintainer, capsys):
    relay.donate(bundle(scope="outline"))
    relay.donate(bundle("other", length=1))
    assert (maintainer.intake(), maintainer.export(), "--url" in capsys.readouterr().err) == (0, 0, True)
    assert maintainer.export("--url", "example.org") == 2
    assert maintainer.export("--url", "https://example.org/set", "--creator", QUINN["institute"]) == 0
    described = json.loads((maintainer.out / "croissant.json").read_bytes())
    assert (described["url"], described["creator"]["name"]) == ("https://example.org/set", QUINN["institute"])
    rows = read_jsonl(maintainer.out / "data/donations/ledger.jsonl")
    assert sorted(row["scope"] for row in rows) == ["everything", "outline"]
    assert sorted(row["scope"] for row in table(maintainer)) == ["everything"] * 2 + ["outline"] * 6
    assert "| outline | 1 |" in (maintainer.out / "DATASET_CARD.md").read_text("utf-8")


def test_a_person_is_ranked_once_and_a_label_is_nobodys_name(relay, maintainer):
    relay.donate(bundle(donor=MARA))
    retyped = [{}, {"institute": ""}, {"institute": "TP", "email": QUINN["email"].upper()}, {"email": ""}]
    others = [{"email": "another@tidewater-labs.io", "institute": ""}, {"name": "anonymous  Donor 1"}]
    for number, typed in enumerate([*retyped, *others]):
        relay.donate(bundle(f"topic {number}", donor=QUINN | typed, anonymous=False, donor_device_id=""))
    assert (maintainer.intake(), maintainer.export()) == (0, 0)
    ranked = re.findall(r"(?m)^\| \d+ \| (.*?) \| \d+ \| (\d*) \|", (maintainer.out / "CONTRIBUTORS.md").read_text())
    labels = [("Anonymous donor 1", ""), ("Anonymous donor 2", "")]
    assert sorted(ranked) == sorted([(QUINN["name"], "4"), (QUINN["name"], "1"), *labels])


def test_finding_donors_takes_a_few_searches_however_many_there_are(monkeypatch):
    searches, spans = [], Matcher.spans
    monkeypatch.setattr(Matcher, "spans", lambda self, text: searches.append(text) or spans(self, text))
    finder = Finder(["Max", *(f"Velora Quin{n}bek" for n in range(100)), "MAX", "Max Pelo"])
    assert sorted(finder.in_values(["Ask max pelo."])) == ["MAX", "Max", "Max Pelo"] and len(searches) < 10


def test_two_copies_that_an_earlier_console_accepted_are_exported_once(relay, maintainer):
    relay.donate(bundle())
    maintainer.intake()
    longer = relay.donate(bundle(length=9))
    with closing(sqlite3.connect(relay.store / "index.sqlite3", isolation_level=None)) as index:
        index.execute("UPDATE submissions SET status = 'accepted', approved_sha256 = sha256")
    assert (maintainer.export(), {row["submission_id"] for row in table(maintainer)}) == (0, {longer})
