"""Programs written against a release keep working: the lists in `frozen/` may only grow."""

import pytest

from tests.compatibility.signatures import broken, describe
from tests.compatibility.surface import LISTS, frozen


@pytest.mark.parametrize("listing", LISTS, ids=lambda listing: listing.__name__)
def test_every_released_name_still_exists(listing, tmp_path):
    released = frozen(listing).read_text("utf-8").splitlines()
    assert released and broken(released, listing(tmp_path)) == []


def released(source, out, tier="full", *, progress=None): ...


@pytest.mark.parametrize(
    ("today", "works"),
    [
        (lambda source, out, tier="full", more=1, *, progress=None, folder=None: 0, True),
        (lambda source, out=None, tier="full", progress=None: 0, True),
        (lambda path, out, tier="full", *, progress=None: 0, False),
        (lambda out, source, tier="full", *, progress=None: 0, False),
        (lambda source, out, more=1, tier="full", *, progress=None: 0, False),
        (lambda source, out, *, tier="full", progress=None: 0, False),
        (lambda source, /, out, tier="full", *, progress=None: 0, False),
        (lambda source, out, tier="full": 0, False),
        (lambda source, out, tier, *, progress=None: 0, False),
        (lambda source, out, tier="less", *, progress=None: 0, False),
        (lambda source, out, tier="full", *, progress=None, folder: 0, False),
        ("no function at all", False),
    ],
)
def test_a_signature_may_only_gain_what_is_optional(today, works):
    assert (broken(describe("f", released), describe("f", today)) == []) is works
