import time
from email.utils import formatdate

from contextecho_schemas.protocol import retry_after


def test_a_wait_is_understood_in_each_form():
    assert retry_after({"Retry-After": "90"}) == retry_after({"RateLimit": '"api";r=0;t=90'}) == 90
    assert retry_after({"Retry-After": "0.3"}) == 0.3
    assert 3000 < retry_after({"Retry-After": formatdate(time.time() + 3600, usegmt=True)}) <= 3600
    assert retry_after({"Retry-After": formatdate(0, usegmt=True)}) == 0


def test_anything_else_asks_for_no_wait():
    for headers in ({}, {"Retry-After": "inf"}, {"Retry-After": "soon", "RateLimit": '"api";r=7;t=90'}):
        assert retry_after(headers) is None
