"""The last of very many values goes in the same spellings as the first."""

import base64
import json

import pytest

from tests.support import donate, github_token, noise, prompt, read_jsonl, reply, write_jsonl
from tests.wizard.sessions import call, linked, result

ROWS = 2500


def coined(seed):
    return "".join(map("".join, zip(noise(4, seed, "bdfgklmnprstvz"), noise(4, f"{seed}v", "aeiou"), strict=True)))


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def customer(number):
    """A row of a table, and its values as they are written elsewhere."""
    first, last, handle = coined(f"f{number}"), coined(f"l{number}"), f"{coined(f'h{number}')}7"
    email, token = f"{first}.{last}@fjordpost.no", github_token(number)
    spellings = {
        f"{last.title()}, {first.title()}": "<PERSON_",
        f"{first}_{last}": "<PERSON_",
        f"{first[0]}{last}": "<PERSON_",
        last.title(): "<PERSON_",
        handle: "<USER_",
        encoded(f"to: {email}"): "<EMAIL_",
        token[10:30]: "<SECRET_",
    }
    return f"{email} {handle}@fjordpost.no {token}", spellings


@pytest.mark.parametrize("workers", [1, 2])
def test_every_spelling_goes_and_other_text_stays(tmp_path, workers):
    table = "\n".join(customer(number)[0] for number in range(ROWS))
    spellings = customer(0)[1] | customer(ROWS - 1)[1]
    said = [prompt("Count the rows, please."), call("t", "cat rows.txt"), result("t", table)]
    source = write_jsonl(tmp_path / "in.jsonl", linked([*said, *(reply(f"See {one} here.") for one in spellings)]))
    done = donate("redact", source, "--out", tmp_path / "out.jsonl", "--no-name-model", "--workers", workers)
    assert done.returncode == 0, done.stderr
    first, _, _, *replies = read_jsonl(tmp_path / "out.jsonl")
    assert first["message"]["content"] == "Count the rows, please."
    for record, (spelling, placeholder) in zip(replies, spellings.items(), strict=True):
        assert f"See {placeholder}" in json.dumps(record) and spelling not in json.dumps(record)
