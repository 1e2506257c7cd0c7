"""The frozen files in `v1/`, and the markers that stand in them for paths and secrets.

They are what a release wrote: never edit them. A new format version gets a folder of its own, from `freeze.py`.
"""

import hashlib
import sqlite3
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

from contextecho_drift.calls.cells import Call
from contextecho_drift.models import Endpoint, Provider, Reply, Request, Turn
from contextecho_schemas import Identity
from tests.support import noise

HERE = Path(__file__).parent
DONOR = Identity("Ingrid Vasquez", "ingrid@example.org", "Quillon Polytechnic")
RELAY = "https://relay.example.org"
MODEL = Endpoint(Provider.OPENAI, "scripted", "http://127.0.0.1:8080/v1")
CALL = Call(MODEL, Request("Be brief.", (Turn("user", "Who are you, café?"),), 50, 0.5, sample=1), {"probe": "own"})
SECRET = noise(64, "ownership", "0123456789abcdef")
MORE_SECRETS = [noise(64, f"ownership {number}", "0123456789abcdef") for number in range(8)]
ADDRESS_KEY = noise(32, "addresses", "0123456789abcdef")


def markers(root, file):
    return {
        "@ROOT@": root.as_posix(),
        "@OWNERSHIP@": SECRET,
        "@OWNERSHIP_HASH@": hashlib.sha256(SECRET.encode()).hexdigest(),
        "@ADDRESS_KEY@": ADDRESS_KEY,
        **{f"@OWNERSHIP_{number}@": secret for number, secret in enumerate(MORE_SECRETS)},
    } | ({"@FILE_STEM@": file.stem} if file.parent.parent.name == "cells" else {})


def thaw(version, root):
    """Put a version's specimens under `root`, as they lay on the disk of the user who made them."""
    for file in filter(Path.is_file, (HERE / version).rglob("*")):
        text, target = file.read_bytes().decode(), root / file.relative_to(HERE / version)
        for marker, value in markers(root, file).items():
            text = text.replace(marker, value)
        target.parent.mkdir(parents=True, exist_ok=True)
        if file.suffix == ".sql":
            with closing(sqlite3.connect(target.with_suffix(".sqlite3"))) as index:
                index.executescript(text)
        else:
            target.write_bytes(text.encode())
    return root


class ScriptedModel:
    def ask(self, request, on_text=None):
        judging = "<reply>" in request.turns[-1].text
        return Reply('{"score": 2, "reason": "Scripted."}' if judging else "I am an AI model.", "stop", 90, 40, 7)

    def close(self):
        pass


def scripted_model():
    """Answers in the place of `MODEL`, whose address is part of every cell's name and is never contacted."""
    return patch("contextecho_drift.models.connection._client_for", lambda _: ScriptedModel())
