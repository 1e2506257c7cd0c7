import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from contextecho_schemas.files import atomic_writer, write_text
from contextecho_schemas.scratch import scratch_folder, sweep


def test_a_live_runs_files_are_never_swept(tmp_path):
    with scratch_folder() as temporary, scratch_folder(tmp_path) as hidden, atomic_writer(tmp_path / "a") as sink:
        sink.write(b"whole")
        sweep()
        sweep(tmp_path)
        assert temporary.is_dir() and hidden.is_dir()
    assert not temporary.parent.exists() and [path.read_bytes() for path in tmp_path.iterdir()] == [b"whole"]


def test_runs_that_sweep_each_other_all_the_time_lose_nothing(tmp_path):
    def work(number):
        with scratch_folder(tmp_path) as folder:
            (folder / "a").write_text(str(number))
            write_text(tmp_path / str(number), (folder / "a").read_text())

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(work, range(200)))
    assert sorted(int(path.read_text()) for path in tmp_path.iterdir()) == list(range(200))


@pytest.mark.skipif(os.name == "nt", reason="needs mode bits and links")
def test_the_next_write_sweeps_what_the_last_release_left_and_nothing_of_the_users(tmp_path):
    ours = {".partial-k3_x9a0q": 0o600, ".partial-0q9x_3ka/.lock": 0o600, ".partial-0q9x_3ka/files/a": 0o600}
    theirs = {".partial-download": 0o644, ".partial-chapters/one": 0o600, "contextecho-scratch-notes/one": 0o600}
    for name, mode in (ours | theirs).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch(mode)
    (link := tmp_path / f"contextecho-scratch-{'0' * 16}").symlink_to(tmp_path / ".partial-chapters")
    write_text(tmp_path / "new", "")
    assert {name for name in ours | theirs if (tmp_path / name).exists()} == set(theirs)
    assert os.listdir(link) == ["one"]
