"""A repository, with its worktrees and the folders inside it, is one project. Git itself makes them."""

import json
import shutil
import subprocess

import pytest

from contextecho_discovery import summarize
from contextecho_discovery.projects import project_name, project_of
from tests.any_agent import WRITERS, Conversation, Turn, claude_code
from tests.support import donate


def git(folder, *arguments):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    subprocess.run(["git", *identity, "-C", folder, *map(str, arguments)], check=True, capture_output=True)


def repository(folder):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init")
    git(folder, "add", ".")
    git(folder, "commit", "--allow-empty", "-m", "first")
    return folder


def worktree(main, folder):
    git(main, "worktree", "add", "--detach", folder)
    return folder


def worked_in(home, folder, number, turns=None):
    turns = turns or [Turn("Add the totals.")]
    return claude_code(Conversation(turns, number, str(folder)), home / ".claude/projects/any")


def listed_projects():
    return [row["project"] for row in json.loads(donate("list", "--json").stdout)]


PLACES = (
    "work/shop/.claude/worktrees/1",
    "work/shop/.worktrees/fix-totals",
    "work/shop.worktrees/2",
    "work/shop-worktrees/feature/3",
    ".codex/worktrees/4f2a/shop",
    ".cursor/worktrees/shop/xkq",
    "conductor/workspaces/shop/oslo",
    "worktrees/shop/4",
)


@pytest.mark.parametrize("removed", [False, True])
def test_worktrees_in_the_usual_places_are_their_repository_even_if_they_were_never_seen(home, removed):
    main = repository(home / "work/shop")
    worked_in(home, main, 0)
    folders = [worktree(main, home / place) for place in PLACES]
    for folder in folders if removed else ():
        git(main, "worktree", "remove", folder)
    assert {project_of(str(folder / "src")) for folder in folders} == {str(main)}


def test_a_worktree_anywhere_is_remembered_once_it_has_been_listed(home):
    main = repository(home / "work/shop")
    worked_in(home, folder := worktree(main, home / "work/hotfix"), 1)
    (main / "web").mkdir()
    worked_in(home, main / "web", 2)
    assert listed_projects() == ["shop", "shop"]
    git(main, "worktree", "remove", folder)
    assert listed_projects() == ["shop", "shop"]


@pytest.mark.parametrize("bare", ["shop.git", "shop/.bare"])
def test_the_worktrees_of_a_bare_repository_are_one_project(home, bare):
    git(home, "clone", "--bare", first := repository(home / "first"), home / bare)
    shutil.rmtree(first)
    projects = {project_of(str(worktree(home / bare, home / "shop" / name))) for name in ("main", "next")}
    assert [*map(project_name, projects)] == ["shop"]


def test_other_folders_are_projects_of_their_own(home):
    for name in ("one/shop", "two/shop"):
        worked_in(home, repository(home / name), len(name) + ord(name[0]))
    git(home, "init")  # for dotfiles
    (home / "notes").mkdir()
    assert project_of(str(home / "notes")) == str(home / "notes")
    assert project_of(str(home / "one/shop")) != project_of(str(home / "two/shop"))
    assert project_of(str(home / ".cursor/worktrees/shop/xkq")) == str(home / ".cursor/worktrees/shop")
    assert project_of("C:\\Users\\ib\\shop\\.claude\\worktrees\\1") == "C:\\Users\\ib\\shop"


@pytest.mark.parametrize("form", WRITERS)
def test_a_session_knows_the_folders_that_its_tools_reached(tmp_path, form):
    turns = [Turn("Compare them.", command="cat ../firm/src/rates.py; cd /srv/other && make", output="ok")]
    folders = summarize(WRITERS[form](Conversation(turns, folder="/home/ib/shop"), tmp_path)).folders
    assert "/srv/other" in folders
    assert "/home/ib/firm/src" in folders or "/home/ib/shop" not in folders  # not every format names its folder
