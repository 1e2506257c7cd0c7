import pytest
from hypothesis import given
from hypothesis import strategies as st

from contextecho_redaction import format_terms, parse_terms


@pytest.mark.parametrize("between", [",", " , ", ";", "\n", "\r\n", "\r", "\n\n", "，", "、", "،"])
def test_a_list_reads_the_same_however_it_is_parted(between):
    assert parse_terms(between.join(["Zorbax", "Karsten Institute", "星河科技", ""])) == (
        "Zorbax",
        "Karsten Institute",
        "星河科技",
    )


@pytest.mark.parametrize("quoted", ['"Smith, Jones and Co"', "“Smith, Jones and Co”", "«Smith, Jones and Co»"])
def test_quotes_hold_a_term_together(quoted):
    assert parse_terms(f"{quoted}, Zorbax") == ("Smith, Jones and Co", "Zorbax")


@given(st.lists(st.text('ab ,;"“”、', min_size=1).map(str.strip).filter(bool), unique=True))
def test_a_written_list_is_read_back(terms):
    assert parse_terms(format_terms(terms)) == tuple(terms)
