"""The project's folder, read with real repositories."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from contextecho_discovery import local_files
from contextecho_redaction import Kind, Options, redact_file
from contextecho_redaction.donor import disk_env, disk_git
from contextecho_redaction.rules.samples import noise
from contextecho_redaction.text.spans import WEAK
from contextecho_relay_server.donations.scrubbing import scrub
from contextecho_schemas import BadInput
from contextecho_schemas.files import write_text
from contextecho_schemas.folders import config_dir
from tests.consent.bundles import prepare

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")
posix = pytest.mark.skipif(os.name == "nt", reason="needs links, FIFOs and a shell")

PASSWORD, UNNAMED = "Plum" + "-tree77x", noise(32)
OTHER, RANDOM = "Heron" + "-Dock-9182", noise(24)
REFTABLE = (Path(__file__).parent / "reftable.ref").read_bytes()
"""By git 2.56: the commit of the test below, on the branch feature/ZORB-412-totals, made by Ysolde Kovarik."""


def git(folder, *words, **more):
    return subprocess.run(["git", *words], cwd=folder, check=True, capture_output=True, **more).stdout.decode().strip()


def commit_as(folder, authors):
    stream = "".join(
        f"commit refs/heads/main\ncommitter {who} {1_700_000_000 + n} +0000\ndata 1\nx\n"
        for n, who in enumerate(authors)
    )
    git(folder, "fast-import", "--force", input=stream.encode())


@pytest.fixture
def project(home):
    folder = home / "code" / "checkout"
    folder.mkdir(parents=True)
    git(folder, "init", "-b", "main")
    commit_as(folder, ["Oluwaseun Brandvik <obrandvik@gmail.com>", "GitHub Actions <actions@github.com>"])
    git(folder, "config", "user.name", "Ysolde Kovarik")
    git(folder, "config", "user.email", "yk@quorvane.io")
    git(folder, "commit", "--allow-empty", "-m", "Start")
    git(folder, "remote", "add", "origin", "https://github.com/tavolino/brindlewick.git")
    git(folder, "branch", "feature/ZORB-412-totals")
    (folder / "package.json").write_text(
        json.dumps({"license": "MIT", "version": "1.0.0", "name": "@marrowby/fennelgate"})
    )
    plain = "DEBUG=true\nPORT=8080\nADMIN_PASSWORD=sunshine\nPIN_SECRET=20240131\nDOCS=https://docs.python.org/3/\n"
    (folder / ".env").write_text(f"DB_PASSWORD={PASSWORD}\nUPSTREAM={UNNAMED}\n{plain}")
    return folder


def session(tmp_path, folder, text):
    record = {"type": "user", "cwd": str(folder), "sessionId": "s", "message": {"role": "user", "content": text}}
    (path := tmp_path / "session.jsonl").write_text(json.dumps(record) + "\n")
    return path


@pytest.fixture
def run(tmp_path):
    def run(folder, text, options=None):
        options = options or Options(name_model=False).on_this_machine()
        result = redact_file(session(tmp_path, folder, text), tmp_path / "out.jsonl", options)
        assert result.report.passed
        return json.loads(result.path.read_text())["message"]["content"], result

    return run


def test_what_the_folder_knows_goes_where_the_session_shows_it_bare(project, run):
    old = git(project, "rev-parse", "HEAD~2")[:9]
    bare = ["tavolino", "BrindlewickClient", "marrowby", "fennelgate", "quorvane", "kovarik", "obrandvik", "ZORB-9"]
    bare += ["oluwaseun brandvik", old, PASSWORD, UNNAMED]
    text = "".join(f"I think that it is the same as\n{word}, and we should look at it.\n" for word in bare)
    assert run(project, text, Options(name_model=False, on_doubt=False))[0] == text
    left, result = run(project, text)
    assert [word for word in bare if word in left] == []
    assert result.folders_read == (project.resolve(),)
    assert all(one.reason for one in result.removed if one.kind not in (Kind.HOME, Kind.MACHINE))


def test_plain_values_and_machines_do_not_spread(project, run):
    text = "true, 8080, sunshine, 20240131, https://docs.python.org/3/, GitHub Actions, gmail, feature, totals"
    assert run(project, text)[0] == text


def test_what_the_session_does_not_show_goes_nowhere(project, run):
    text = f"Ask Brandvik about {git(project, 'rev-parse', 'HEAD~2')[:7]}"
    left, result = run(project, text)
    assert left == "Ask <PERSON_1> about c000001"
    everything = session(result.path.parent, project, text).read_text()
    assert [one.value for one in result.removed if one.value not in everything] == []
    assert result.report.suspects == ()
    written = b"".join(
        path.read_bytes() for path in Path.home().rglob("*") if path.is_file() and project not in path.parents
    )
    assert not any(word.encode() in written for word in ("Oluwaseun", "marrowby", PASSWORD))


def test_of_thousands_of_authors_only_whole_names_count(project, run):
    surnames = [f"Bel{a}{b}{c}ski" for a in "bcdfgklmnprst" for b in "aeiou" for c in "bcdfgklmnprstvz"]
    commit_as(
        project, [f"{first} {last} <{last}@post.org>" for first in ("Ingrid", "Mark", "Grace") for last in surnames]
    )
    left, result = run(project, "Mark the Grace period, says Ingrid Belbabski; belcadski is a variable")
    assert left == "Mark the Grace period, says <PERSON_1>; belcadski is a variable"
    assert [one.evidence for one in result.removed if one.kind is Kind.PERSON] == [WEAK]


@pytest.mark.parametrize("where", ["subfolder", "worktree", "packed", "shallow"])
def test_the_repository_is_found(project, run, where):
    folder = project.parent / "elsewhere"
    if where == "subfolder":
        (folder := project / "services" / "billing").mkdir(parents=True)
    elif where == "worktree":
        git(project, "worktree", "add", str(folder))
    elif where == "packed":
        git(folder := project, "gc")
        shutil.rmtree(project / ".git" / "logs")
    else:
        git(project, "clone", "--depth", "3", project.as_uri(), str(folder))
        git(folder, "remote", "set-url", "origin", "git@github.com:tavolino/brindlewick.git")
    assert run(folder, "tavolino, obrandvik")[0] == "<ORG_1>, <USER_1>"


@posix
def test_nothing_in_the_folder_is_run(project, run, tmp_path, monkeypatch):
    marker, program = tmp_path / "ran", project / "bin" / "git"
    options = Options(name_model=False).on_this_machine()
    write_text(program, f"#!/bin/sh\n: > '{marker}'\n")
    program.chmod(0o755)
    signed = git(project, "cat-file", "commit", "HEAD").replace(
        "\n\n", "\ngpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----\n\n", 1
    )
    git(project, "update-ref", "HEAD", git(project, "hash-object", "-wt", "commit", "--stdin", input=signed.encode()))
    (project / "more").write_text(f"[gpg]\nprogram = {program}\n[log]\nshowSignature = true\n")
    for key in ("core.fsmonitor", "core.pager", "core.sshCommand", "remote.origin.uploadpack"):
        git(project, "config", key, str(program))
    git(project, "config", "include.path", "../more")
    git(project, "config", "remote.origin.promisor", "true")
    subprocess.run(["git", "log", "-1"], cwd=project, capture_output=True, check=False)
    marker.unlink()  # git itself does fall for it
    monkeypatch.setenv("PATH", f".{os.pathsep}{program.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.chdir(program.parent)
    before = {path: path.stat().st_mtime_ns for path in project.rglob("*")}
    assert run(project, "obrandvik", options)[0] == "<USER_1>"
    assert not marker.exists()
    assert {path: path.stat().st_mtime_ns for path in project.rglob("*")} == before


def test_without_git_the_files_are_still_read(project, run, monkeypatch):
    head = git(project, "rev-parse", "HEAD")[:7]
    monkeypatch.setenv("PATH", "")
    assert (
        run(project, f"It is in tavolino at {head}, and is by obrandvik")[0]
        == "It is in <ORG_1> at c000001, and is by obrandvik"
    )


@posix
def test_links_out_fifos_and_huge_files_are_left_alone(project, run, tmp_path, monkeypatch):
    (project / ".env").rename(tmp_path / "outside")
    (project / ".env").symlink_to(tmp_path / "outside")
    (project / ".env.large").write_text("# x\n" * local_files.LARGEST + f"DB_PASSWORD={PASSWORD}\n")
    (project / ".env.example").write_text(f"DB_PASSWORD={PASSWORD}\n")
    tip = git(project, "rev-parse", "HEAD")
    (stored := project / ".git" / "objects" / tip[:2] / tip[2:]).unlink()
    for path in (project / ".env.local", project / "go.mod", stored):
        os.mkfifo(path)
    monkeypatch.setattr(disk_git, "SECONDS", 0.2)
    assert run(project, f"tavolino {PASSWORD}")[0] == f"<ORG_1> {PASSWORD}"


def test_a_git_file_cannot_lead_to_any_repository(project, run):
    write_text(project.parent / "elsewhere" / ".git", f"gitdir: {project / '.git'}\n")
    assert run(project.parent / "elsewhere", "tavolino")[0] == "tavolino"


def test_a_shared_clone_gives_the_authors_unless_it_borrows_through_a_link(project, run):
    git(project, "clone", "--shared", str(project), str(copy := project.parent / "elsewhere"))
    assert run(copy, "obrandvik")[0] == "<USER_1>"
    if os.name != "nt":
        (project / ".git/objects/more").symlink_to(project.parent)
        assert run(copy, "obrandvik")[0] == "obrandvik"


@pytest.mark.parametrize(
    "where", ["worktree", "inner worktree", "removed worktree", "removed beside", "submodule", "git kept apart"]
)
def test_the_whole_project_is_read_from_any_part_of_it(project, run, where):
    folder = project.parent / "elsewhere"
    if where == "submodule":
        git(project, "init", str(folder))
        commit_as(folder, ["Ann Lee <a@gmail.com>"])
        git(project, "-c", "protocol.file.allow=always", "submodule", "add", "-b", "main", str(folder), "libs/tides")
        folder = project / "libs/tides"
    elif where == "git kept apart":
        git(folder := project, "init", "--separate-git-dir", str(project.parent / "store"))
    else:
        beside = project.parent / "checkout.worktrees/fix"
        folder = {"worktree": folder, "removed beside": beside}.get(where, project / ".claude/worktrees/fix")
        git(project, "worktree", "add", str(folder))
        if "removed" in where:
            git(project, "worktree", "remove", str(folder))
    assert run(folder, f"tavolino, obrandvik, {PASSWORD}")[0] == "<ORG_1>, <USER_1>, <SECRET_1>"


def test_a_repository_that_only_lies_in_another_does_not_open_it(project, run):
    git(project, "init", "inner")
    assert run(project / "inner", f"tavolino, {PASSWORD}")[0] == f"tavolino, {PASSWORD}"


@posix
def test_a_worktree_may_link_to_a_file_of_the_main_checkout(project, run):
    git(project, "worktree", "add", str(folder := project.parent / "elsewhere"))
    (project / ".env").rename(project / "local-settings")
    (folder / ".env").symlink_to(project / "local-settings")
    assert run(folder, PASSWORD)[0] == "<SECRET_1>"


@pytest.mark.parametrize(
    ("name", "is_read"),
    [
        *((name, True) for name in ("backend/.env", "apps/web/.env.local", ".env_prod", ".env copy", ".env.district")),
        *((name, True) for name in (".env.zz", "deploy/prod.env", "worker/.dev.vars")),
        *((name, False) for name in ("api/.env.example", ".env.dist", "node_modules/x/.env", ".environment.py")),
    ],
)
def test_env_files_are_found_at_any_depth(project, run, name, is_read):
    for number in range(20):
        write_text(project / f".env.{number}", "DEBUG=1\n")
    write_text(project / name, f"DB_PASSWORD={OTHER}\n")
    assert re.fullmatch(
        r"got <SECRET_\d> back" if is_read else f"got {OTHER} back", run(project, f"got {OTHER} back")[0]
    )


@pytest.mark.parametrize(
    ("line", "value"),
    [
        *((line, RANDOM) for line in ("  ONE={}", "ONE   =   {}", "ONE: {}", "one.two={}", "ONE=`{}`")),
        *((line, OTHER) for line in ("export DB_PASSWORD='{}' # old", "# DB_PASSWORD={}", 'A="\nDB_PASSWORD={}')),
        ("DB_PASSWORD={}", "Größe" + "-Quay-4471"),
        ('DB_PASSWORD="Heron\\$Dock' + '-9182"', "Heron$Dock-9182"),
        ("DB_PASSWORD=Heron$$Dock" + "-9182", "Heron$Dock-9182"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_an_env_file_is_read_as_its_program_reads_it(project, run, line, value, encoding):
    (project / ".env").write_bytes(f"DEBUG=1\r\n{line.format(value)}\r\n".encode(encoding))
    left = run(project, f"got {value} back", Options(name_model=False, on_doubt=False).on_this_machine())[0]
    assert re.fullmatch(r"got <SECRET_\d> back", left)


def test_the_top_is_read_even_when_time_runs_out(project, run, monkeypatch):
    write_text(project / "backend/.env", f"DB_PASSWORD={OTHER}\n")
    monkeypatch.setattr(disk_env, "SECONDS", -1)
    assert run(project, f"got {PASSWORD} and {OTHER}")[0] == f"got <SECRET_1> and {OTHER}"


@pytest.mark.parametrize("settings", [".gitconfig", "code/new/.git/config"])
def test_an_identity_and_a_remote_from_included_settings_are_learned(home, run, settings):
    git(home, "init", str(folder := home / "code" / "new"))
    git(folder, "remote", "add", "origin", "work:ledger.git")
    with (home / settings).open("a") as file:
        file.write('[includeIf "gitdir:~/code/"]\n\tpath = ~/git/work ; for the office\n')
    write_text(home / "git/work", '[user] email = "ykovarik@quorvane.io"\n[include]\npath = short\npath = work\n')
    write_text(home / "git/short", '[url "git@github.com:tavolino/"]\n\tinsteadOf = work:\n')
    left = run(folder, "ykovarik of quorvane pushes to tavolino")[0]
    assert re.sub(r"_\d", "", left) == "<USER> of <ORG> pushes to <ORG>"


@pytest.mark.parametrize("cut", [None, 0, 30, 150, 260])
def test_a_reftable_gives_branches_commits_and_authors(home, run, cut):
    git(home, "init", "-b", "main", str(folder := home / "code" / "new"))
    commit_as(folder, ["Oluwaseun Brandvik <obrandvik@gmail.com>"])
    text = f"obrandvik, kovarik, ZORB-9, {git(folder, 'rev-parse', 'main')[:7]}"
    for name in ("refs/heads", "logs"):
        shutil.rmtree(folder / ".git" / name)
    write_text(folder / ".git/refs/heads", "this repository uses the reftable format\n")
    write_text(folder / ".git/reftable/tables.list", "1.ref\n")
    (folder / ".git/reftable/1.ref").write_bytes(REFTABLE[:cut])
    left = run(folder, text)[0]
    assert left == "<USER_1>, <DONOR_1>, <TICKET_1>-9, c000001" if cut is None else "kovarik" in left


def test_a_home_is_not_read_nor_is_its_repository(project, run, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(project))
    (project / "ledger").mkdir()
    for folder in (project, project.parent, project.anchor):
        assert run(folder, "tavolino")[1].folders_read == ()
    assert run(project / "ledger", "tavolino")[0] == "tavolino"


@pytest.mark.parametrize("path", [r"\\server\share\x", "//server/share/x", r"\\?\UNC\server\x", "code/x", ""])
def test_a_network_or_relative_path_is_never_touched(path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "realpath", lambda path: pytest.fail(f"{path} was looked at"))
        assert local_files.local_folder(path) is None


@pytest.mark.parametrize("name", ["gone", "a\0b", "x" * 300, "checkout.txt"])
def test_a_folder_that_is_not_there_is_no_error(project, run, name):
    (project.parent / "checkout.txt").touch()
    assert run(f"{project.parent}/{name}", "tavolino")[1].folders_read == ()


def test_a_redacted_file_names_no_folder(project, run, tmp_path):
    once = run(project, "hello")[1].path
    assert redact_file(once, tmp_path / "twice.jsonl", Options(name_model=False).on_this_machine()).folders_read == ()


def test_it_can_be_turned_off(project, run):
    assert run(project, "tavolino", Options(name_model=False, project_folder=False).on_this_machine())[0] == "tavolino"
    write_text(config_dir() / "settings.toml", "format_version = 1\nproject_folder = false\n")
    assert run(project, "tavolino")[0] == "tavolino"
    write_text(config_dir() / "settings.toml", 'project_folder = "no"\n')
    with pytest.raises(BadInput, match="project_folder"):
        Options().on_this_machine()


def test_a_relay_reads_no_folder(project, tmp_path):
    bundle = prepare(source := session(tmp_path, project, "tavolino"), tmp_path / "bundle")
    shutil.copy(source, bundle.files[0])  # an upload may name any folder of the relay's machine
    (tmp_path / "scrubbed").mkdir()
    assert scrub(bundle.folder, tmp_path / "scrubbed", (), redact=True)
    assert "tavolino" in (tmp_path / "scrubbed" / bundle.files[0].name).read_text()


def test_the_command_says_so_and_names_no_folder(project, tmp_path):
    def redact(*flags):
        source, out = session(tmp_path, project, "tavolino"), tmp_path / "out.jsonl"
        command = [sys.executable, "-m", "contextecho_donate", "redact", source, "--out", out, *flags]
        said = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        assert "checkout" not in said
        return said, "tavolino" in out.read_text()

    said, left = redact()
    assert ("Read the project's folder" in said, left) == (True, False)
    assert json.loads(redact("--json")[0])["project_folders_read"] == 1
    said, left = redact("--no-project-folder")
    assert ("Read the project's folder" in said, left) == (False, True)
