"""Programs written against a release keep working: the lists in `frozen/` may only grow."""

import pytest

from tests.compatibility.surface import LISTS, frozen


@pytest.mark.parametrize("listing", LISTS, ids=lambda listing: listing.__name__)
def test_every_released_name_still_exists(listing, tmp_path):
    released = frozen(listing).read_text("utf-8").splitlines()
    assert released and set(released) - set(listing(tmp_path)) == set()
