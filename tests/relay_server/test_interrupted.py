"""Intake and export, stopped at each of their renames."""

import os
import shutil
from itertools import count

import pytest

from tests.relay_server.kit import QUINN, bundle, new_secret, ok, snapshot, traces

pytest.importorskip("pyarrow")
SECRET = new_secret()


def before_each_rename(patch, happen):
    for name in ("rename", "replace"):
        real = getattr(os, name)
        patch.setattr(os, name, lambda *args, real=real, **options: happen() or real(*args, **options))


def test_what_a_kill_leaves_at_any_rename_goes_with_the_withdrawal(relay, maintainer, tmp_path, monkeypatch):
    """A kill leaves the disk as it is at that moment, so every such moment's leftovers are put back together."""
    mine, left = relay.donate(bundle(say=["MARKERTEXT"]), SECRET), {}

    def note():
        files = snapshot(tmp_path).items()
        left.update({path: data for path, data in files if ".partial-" in path or path.endswith(".exporting")})

    with monkeypatch.context() as patch:
        before_each_rename(patch, note)
        assert (maintainer.intake(), maintainer.export()) == (0, 0)
    shutil.rmtree(maintainer.out)
    for path, data in left.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_bytes(data)
    ok(relay.owner("withdraw", mine, SECRET))
    places = {path.split("/")[0][:8] for path in traces(tmp_path, "MARKERTEXT", *QUINN.values()) if ".partial" in path}
    assert places == {"store", "release", ".partial"}
    assert maintainer.intake() == 0
    assert traces(tmp_path, "MARKERTEXT", ".partial-", *QUINN.values()) == []


def test_an_interrupted_export_leaves_the_earlier_one(relay, maintainer, tmp_path, monkeypatch):
    relay.donate(bundle())
    assert (maintainer.intake(), maintainer.export()) == (0, 0)
    earlier = snapshot(maintainer.out)
    relay.donate(bundle("other"))
    maintainer.intake()
    renames = []

    def interrupt():
        renames.append(1)
        if len(renames) == number + 1:
            raise KeyboardInterrupt

    for number in count():
        renames.clear()
        with monkeypatch.context() as patch:
            before_each_rename(patch, interrupt)
            code = maintainer.export()
        if len(renames) <= number:
            break
        assert (code, snapshot(maintainer.out), list(tmp_path.glob(".partial-*"))) == (130, earlier, [])
    assert number >= 2 and len(list(maintainer.out.glob("data/sessions/*"))) == 2


def test_an_earlier_releases_leftovers_go_and_a_strangers_stay(maintainer, tmp_path):
    (maintainer.store / "pending").mkdir(parents=True)
    for name in (".partial-0a1b2c3d/new/data", ".partial-ffffffff/mine"):
        (tmp_path / name).mkdir(parents=True)
    assert (maintainer.intake(), maintainer.export()) == (0, 0)
    assert [path.name for path in tmp_path.glob(".partial-*")] == [".partial-ffffffff"]
    (maintainer.out / ".DS_Store").touch()
    assert maintainer.export() == 0
    (maintainer.out / ".git").mkdir()
    assert maintainer.export() == 2
