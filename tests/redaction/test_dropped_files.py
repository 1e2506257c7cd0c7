"""Dropping a file drops its lines, however they were printed, and leaves those of other files."""

import json

import pytest

from contextecho_discovery import open_session, read_messages
from contextecho_redaction import Drops, Options, Origin, Place, redact_file
from contextecho_redaction.drops.leftovers import leftovers
from contextecho_redaction.drops.sources import Sources
from contextecho_redaction.records.record_file import RecordFile
from contextecho_schemas import Scope
from tests.any_agent import WRITERS, Conversation, Turn
from tests.discovery import mixed
from tests.support import prompt, reply, write_jsonl
from tests.wizard.sessions import call, linked, result

FILE, FOLDER = Origin("file", "/w/data/overdue.csv"), Origin("folder", "/w/data")
ROW = 'bakery,"owes since März",4200'
READ = ("cat data/overdue.csv", f"import os\n{ROW}\nflorist,disputed,310\n}}")
DIFF = "diff --git a/data/overdue.csv b/data/overdue.csv\n--- a/data/overdue.csv\n+++ b/data/overdue.csv\n@@ -1 +1 @@\n"

ONLY_THERE = [
    ("grep -r owes .", f"./data/overdue.csv:{ROW}"),
    ("grep -rn -A1 owes .", f"data/overdue.csv:2:owes\ndata/overdue.csv-3-{ROW}"),
    ("grep -r --color=always owes .", f"\x1b[35mdata/overdue.csv\x1b[m:{ROW}"),
    ("git grep owes HEAD", f"HEAD:data/overdue.csv:{ROW}"),
    ("rg --heading -n owes", f"data/overdue.csv\n2:{ROW}"),
    ("rg owes", f"Found 1 match\n---\nFile: data/overdue.csv\nL2: {ROW}\n---"),
    ("rg owes", f"Found 1 matches\n/w/data/overdue.csv:\n  Line 2: {ROW}"),
    ("rg -n owes", json.dumps({"output": f"a.md:1:owes\ndata/overdue.csv:2:{ROW}\n", "metadata": {"exit_code": 0}})),
    ("rg -n owes", json.dumps({"chunk_id": "a", "output": f"data/overdue.csv:2:{ROW}\nand so on"})[:-5]),
    ("cd data && grep -r owes .", f"./overdue.csv:{ROW}"),
    ("cd data && head overdue.csv", ROW),
    ("(cd src && ls); cat data/overdue.csv", ROW),
    ("git show HEAD:data/overdue.csv", ROW),
    ("git -C data show main~2:./overdue.csv", ROW),
    ("cat data/*.csv", ROW),
    ("cat */over*", ROW),
    ("cat data/{paid,overdue}.csv", ROW),
    ('for f in data/*; do cat "$f"; done', ROW),
    ("find . -name '*.csv' -exec cat {} +", ROW),
    ("grep -rh owes data", ROW),
    ("ls data/* | xargs head", f"==> data/overdue.csv <==\n{ROW}"),
    ("git diff", f"{DIFF}+{ROW}"),
    ("cd src && git log -p", f"{DIFF}-{ROW}"),
    ("svn diff", f"--- data/overdue.csv\t(revision 2)\n+++ data/overdue.csv\t(working copy)\n@@ -1 +1 @@\n {ROW}"),
]
BY_ITS_TEXT = [
    ("python report.py", f"before\n{ROW}\nafter"),
    ("python report.py", f"before\n     7\t{ROW}\r\nafter"),
    ("python report.py", f"before\nWARNING skipped {ROW} in the import\nafter"),
    ("curl localhost", json.dumps({"note": "before", "rows": [ROW], "more": "after"})),
    ("curl localhost", json.dumps({"output": f"before\n{json.dumps([ROW])}\nafter"})),
    ("cat backup.txt", f"before\n{ROW}\nafter"),
    (f"cat > before.txt <<EOF\n{ROW}\nEOF", "after"),
]


def session(folder, *runs, agent="claude-code"):
    return WRITERS[agent](Conversation([Turn("Go on.", "Done.", *run) for run in runs], folder="/w"), folder / agent)


def claude(folder, *records):
    return write_jsonl(folder / "source.jsonl", [one | {"cwd": "/w"} for one in linked([prompt("Go on."), *records])])


def tool(own, name, **given):
    record = call(own, "")
    record["message"]["content"][0] |= {"name": name, "input": given}
    return record


def sent(folder, source, *origins, scope=Scope.EVERYTHING, drops=None, **options):
    options = Options(name_model=False, scope=scope, **options)
    done = redact_file(source, folder / "out.jsonl", options, drops=drops or Drops(origins=origins))
    assert done.report.passed
    return done.path.read_text("utf-8")


@pytest.mark.parametrize("origin", [FILE, FOLDER], ids=["file", "folder"])
@pytest.mark.parametrize("run", ONLY_THERE, ids=lambda run: run[0])
def test_a_line_that_was_shown_once_goes_and_so_does_what_a_program_prints_of_it(tmp_path, run, origin):
    text = sent(tmp_path, session(tmp_path, run, BY_ITS_TEXT[0], ("cat notes/a.csv", "the manual")), origin)
    assert "bakery" not in text
    assert r"before\n<LINE_REMOVED>\nafter" in text and "the manual" in text


@pytest.mark.parametrize("run", BY_ITS_TEXT, ids=lambda run: run[0])
def test_only_the_line_goes_from_what_does_not_name_the_file(tmp_path, run):
    text = sent(tmp_path, session(tmp_path, READ, run), FILE)
    assert "bakery" not in text and "before" in text and "after" in text
    assert all(json.loads(one.text) for one in read_messages(tmp_path / "out.jsonl") if one.kind == "tool_call")


@pytest.mark.parametrize("scope", [Scope.EVERYTHING, Scope.CONVERSATION])
@pytest.mark.parametrize("agent", [name for name in WRITERS if "/" not in name])
def test_it_holds_for_every_agent(tmp_path, agent, scope):
    runs = [(command, output.replace("4200", f"42{number}")) for number, (command, output) in enumerate(ONLY_THERE)]
    source = session(tmp_path, READ, *runs, *BY_ITS_TEXT, agent=agent)
    text = sent(tmp_path, source, FILE, scope=scope)
    assert "bakery" not in text and text.count("after") >= len(BY_ITS_TEXT)
    assert [one.kind for one in read_messages(tmp_path / "out.jsonl")] == [one.kind for one in read_messages(source)]


@pytest.mark.parametrize(
    "records",
    [
        [tool("a", "Grep", pattern="owes", output_mode="content"), result("a", f"data/overdue.csv:{ROW}")],
        [tool("a", "grep_search", pattern="owes", dir_path="data"), result("a", f"File: overdue.csv\nL2: {ROW}")],
        [tool("a", "shell", command=["sh", "-c", "cat overdue.csv"], workdir="/w/data"), result("a", ROW)],
        [tool("a", "Write", file_path=FILE.name, content=f"{ROW}\n"), result("a", "Written.")],
        [call("a", "cd data"), result("a", ""), call("b", "cat overdue.csv"), result("b", ROW)],
        [prompt("<bash-input>cat data/overdue.csv</bash-input>"), prompt(f"<bash-stdout>a\n{ROW}\n</bash-stdout>")],
        [prompt(f"<ide_selection>The user selected the lines 2 to 2 from {FILE.name}:\n{ROW}\n</ide_selection>Why?")],
        [{"type": "attachment", "sessionId": "s", "attachment": {"filename": FILE.name, "snippet": f"2→{ROW}\n"}}],
    ],
)
def test_a_tool_the_donor_or_the_client_may_have_shown_it(tmp_path, records):
    source = claude(tmp_path, *records, call("z", "make"), result("z", f"before\n{ROW}", toolUseResult={"stdout": ROW}))
    text = sent(tmp_path, source, FILE)
    assert "bakery" not in text and "before" in text


@pytest.mark.parametrize("name", ["data/overdue.csv", FILE.name])
def test_a_session_that_names_no_folder_may_spell_a_file_in_two_ways(tmp_path, name):
    records = [call("a", READ[0]), result("a", ROW), call("b", f"tail {FILE.name}"), result("b", "bakery, again")]
    source = write_jsonl(tmp_path / "source.jsonl", [one | {"cwd": ""} for one in linked([prompt("Go on."), *records])])
    assert "bakery" not in sent(tmp_path, source, Origin("file", name))


def test_a_program_that_is_given_the_file_goes_with_its_output(tmp_path):
    runs = [("python show.py data/overdue.csv", "bakery | 4200"), ("git add data/overdue.csv && git commit", "1 file")]
    text = sent(tmp_path, session(tmp_path, *runs), FILE)
    assert "bakery" not in text and "1 file" in text


def test_a_file_that_is_only_seen_behind_its_path_can_be_chosen_and_no_term_hides_it(tmp_path):
    source = session(tmp_path, ONLY_THERE[0], BY_ITS_TEXT[0])
    assert FILE in list(Sources.of(open_session(source), 100).places)
    assert "bakery" not in sent(tmp_path, source, FILE, terms=("overdue.csv",))


@pytest.mark.parametrize(
    "run",
    [
        ("cat tool.py", "import os\nprint(os.sep)\n}"),
        ("cat notes.md", "Install it with the script.\nThen run it."),
        ("cat src/overdue.csv data/*.md data/old/*.csv", "another table"),
        ("rg -l owes -g 'data/*'; ls data/*.csv", "data/overdue.csv"),
        ("make", "total\n310"),
    ],
)
def test_what_is_not_of_the_file_stays(tmp_path, run):
    both = ("cat data/overdue.csv notes.md", f"{READ[1]}\ntotal\nInstall it with the script.")
    records = [call("a", both[0]), result("a", both[1]), call("b", run[0])]
    source = claude(tmp_path, *records, result("b", run[1], toolUseResult={"stdout": run[1]}))
    assert sent(tmp_path, source, FILE).count("import os") == run[1].count("import os") * 2
    assert list(read_messages(tmp_path / "out.jsonl"))[-1].text == run[1]


def test_the_lines_that_a_diff_gives_to_another_file_stay(tmp_path):
    diff = f"{DIFF}+{ROW}\ndiff --git a/src/a.py b/src/a.py\n+total = sum(rows)"
    runs = [
        ("echo '= full diff ='; git diff", diff),
        ("head -1 src/a.py", "import os"),
        ("make", f"total = sum(rows)\n{ROW}"),
    ]
    assert r"total = sum(rows)\n<LINE_REMOVED>" in sent(tmp_path, session(tmp_path, *runs), FILE)


def test_a_tools_own_words_stay_beside_other_files(tmp_path):
    said = "File has not been read yet. Read it first."
    edits = [tool(own, "Edit", file_path=path, new_string="x") for own, path in (("a", FILE.name), ("b", "/w/b.py"))]
    assert said in sent(
        tmp_path, claude(tmp_path, edits[0], result("a", said), edits[1], result("b", f"{said}\nOr else.")), FILE
    )


def test_short_lines_go_where_several_stand_together_and_a_copy_is_no_other_file(tmp_path):
    runs = [("cat data/overdue.csv", "bakery\nflorist\n4200"), ("make", "bakery\nflorist\n4200")]
    runs += [("cp data/overdue.csv b.csv && cat b.csv", ROW), ("tail b.csv", f"last:\n{ROW}")]
    assert "bakery" not in sent(tmp_path, session(tmp_path, *runs), FILE)


def test_a_line_goes_from_a_result_that_shares_its_text_with_the_client(tmp_path):
    shared = result("b", f"before\n{ROW}\n{mixed.REMINDER}")
    sent(tmp_path, claude(tmp_path, call("a", READ[0]), result("a", READ[1]), call("b", "make"), shared), FILE)
    *_, printed, added = read_messages(tmp_path / "out.jsonl")
    assert printed.text == "before\n<LINE_REMOVED>" and mixed.ADDED in added.text


def test_the_messages_that_still_hold_a_line_are_named_and_dropping_them_leaves_none(tmp_path):
    quoting = reply("Let me see.")
    quoting["message"]["content"].append({"type": "text", "text": f"The worst is {ROW}, I think."})
    source = claude(tmp_path, call("a", READ[0]), result("a", READ[1]), reply("It has import os."), quoting)

    def left(drops):
        sent(tmp_path, source, drops=drops)
        with RecordFile(source) as whole, RecordFile(tmp_path / "out.jsonl") as out:
            return leftovers(whole, out, drops.places(Sources.of(open_session(source), 100))).get(FILE)

    leftover = left(Drops(origins=(FILE,)))
    assert (leftover.left, leftover.lines, leftover.places) == (1, 2, (Place(5, 1),))
    assert left(Drops(leftover.places, (FILE,))) is None
