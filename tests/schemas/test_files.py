import errno
import os
import pickle

import pytest

from contextecho_schemas import Blocked, Cancelled
from contextecho_schemas.files import atomic_writer, write_text
from contextecho_schemas.text import printable


@pytest.mark.parametrize(
    ("failure", "raised"), [(OSError(errno.ENOSPC, "No space"), Blocked), (KeyboardInterrupt(), KeyboardInterrupt)]
)
def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, failure, raised):
    write_text(path := tmp_path / "a", "old")
    with pytest.raises(raised), atomic_writer(path) as sink:
        sink.write(b"half")
        raise failure
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("a", "old")]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_files_and_new_folders_are_the_owners_alone(tmp_path):
    write_text(path := tmp_path / "new" / "a", "")
    assert (path.stat().st_mode & 0o777, path.parent.stat().st_mode & 0o777) == (0o600, 0o700)


def test_an_error_crosses_processes_whole():
    error = pickle.loads(pickle.dumps(Cancelled("Stopped.", "Retry.")))
    assert (type(error), error.cause, error.remedy, str(error)) == (Cancelled, "Stopped.", "Retry.", "Stopped. Retry.")


def test_text_cannot_drive_a_terminal():
    assert printable("a\x1b[2J\x9b\u202e\tb\n") == "a␛[2J\ufffd\ufffd\tb\n"
