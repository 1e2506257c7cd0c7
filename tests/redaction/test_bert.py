"""Our forward pass against the reference implementation's, and the download of the weights."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest

from contextecho_donate import name_model
from contextecho_redaction.names import store
from contextecho_redaction.names.bert import Tagger
from tests.conftest import MODELS
from tests.support import missing


def test_the_chances_are_those_of_the_reference_implementation(monkeypatch):
    """From scripts/make_bert_reference.py. Our GELU is the tanh form, which moves a chance by up to 0.004."""
    monkeypatch.setenv("HF_HOME", MODELS)
    expected = json.loads(Path(__file__).with_name("bert_reference.json").read_bytes())["words"]
    tagged = Tagger(store.model_folder() or missing("The name model")).tag(list(expected))
    for ours, theirs in zip(tagged, expected.values(), strict=True):
        assert np.array(ours) == pytest.approx(np.array(theirs), abs=0.01)


@pytest.mark.parametrize(
    "served", [{store.REVISION: b"tested", "main": b"edited"}, {"main": b"tested"}], ids=["hub", "mirror"]
)
def test_setup_fetches_the_pinned_commit_or_else_a_mirrors_branch(monkeypatch, tmp_path, served):
    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            body = served.get(self.path.split("/")[-2])
            self.send_response(200 if body else 404)
            self.send_header("content-length", len(body or b""))
            if body:
                self.send_header("etag", hashlib.sha256(body).hexdigest())
                self.send_header("x-repo-commit", store.REVISION if "/main/" not in self.path else "1" * 40)
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD() or b"")

    for module in (store, name_model):
        monkeypatch.setattr(module, "FILES", {"vocab.txt": (6, hashlib.sha256(b"tested").hexdigest())})
    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("HF_HOME", str(tmp_path))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
        try:
            name_model.download_name_model()
        finally:
            hub.shutdown()
    assert (store.model_folder() / "vocab.txt").read_bytes() == b"tested"
