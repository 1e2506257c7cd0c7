import pytest

from contextecho_schemas.text import decoded


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(encoding, end):
    assert decoded(f"Våxtorp{end}青鸾{end}".encode(encoding)) == "Våxtorp\n青鸾\n"


def test_no_other_encoding_is_guessed_at():
    with pytest.raises(UnicodeDecodeError):
        decoded("Våxtorp".encode("cp1252"))
    assert decoded("Våxtorp".encode("cp1252"), "replace") == "V\ufffdxtorp"
