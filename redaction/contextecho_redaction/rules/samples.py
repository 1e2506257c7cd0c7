"""Made-up secrets for the rules' examples, so that none stands whole in the source."""

from __future__ import annotations

import base64
import random
import string

ALNUM = string.ascii_letters + string.digits
HEX = "0123456789abcdef"
UPPER = string.ascii_uppercase + "234567"


def noise(length: int, alphabet: str = ALNUM) -> str:
    return "".join(random.Random(length).choices(alphabet, k=length))


def b64(text: str) -> str:
    return base64.b64encode(text.encode()).decode()


def armour(edge: str) -> str:
    return f"{'-' * 5}{edge} RSA PRIVATE KEY{'-' * 5}"


PASSWORD = noise(6, "bdkmrtaeiou").title() + "!" + noise(3, string.digits)
