"""A made-up agent that keeps a session as one JSON document. Nothing outside this file knows its format."""

import json
from pathlib import Path

from contextecho_discovery import Adapter, Facts, Layout, Message, agents
from contextecho_discovery.agents.allow_list import built_up, each
from contextecho_discovery.agents.base import as_text, mapping, string
from contextecho_discovery.agents.layout import COMMON, Opaque, Title, words

KINDS = {"visitor": "prompt", "quill": "reply", "harness": "context"}


class Quill(Adapter):
    id = "quill"
    name = manifest_name = "Quill"
    source_format = "quill-json"
    layout = COMMON | Layout(
        vocabulary=words("quillFormat entries speaker visitor quill harness body ticket follows errands engine"),
        structure=words("speaker engine"),
        texts=words("body yield"),
        tool_data=words("orders"),
        places=words("desk"),
        ids=words("ticket follows stub"),
        parent_links=words("follows"),
        call_links=words("stub"),
        copies=words("shown"),
        opaque=frozenset({Opaque("wax", "SIGNATURE")}),
        titles=frozenset({Title("heading")}),
    )

    def roots(self):
        return [Path.home() / ".quill"]

    def files(self, root):
        return root.glob("*.quill")

    def load(self, path):
        if path.suffix != ".quill" or not path.is_file():
            return None
        document = json.loads(path.read_bytes())
        entries = document.pop("entries")
        return [document, *entries]

    def wrote(self, record):
        return "quillFormat" in record or string(record.get("speaker")) in KINDS

    def facts(self, record):
        found = {"cwd": "desk", "model": "engine", "title": "heading", "id": "ticket", "parent": "follows"}
        return Facts(**{fact: string(record.get(key)) for fact, key in found.items()})

    def messages(self, record, line):
        facts = self.facts(record)
        links = {"id": facts.id, "parent": facts.parent}
        if (kind := KINDS.get(string(record.get("speaker")))) and (text := string(record.get("body"))):
            yield Message(line, kind, text, at=(("body",),), **links)
        for index, errand in enumerate(map(mapping, record.get("errands", ()))):
            for kind, key in (("tool_call", "orders"), ("tool_result", "yield")):
                at = (("errands", index, key),)
                yield Message(line, kind, as_text(errand[key]), call_id=errand["stub"], at=at, **links)

    def narrowed(self, record, messages):
        frame = each("quillFormat speaker engine ticket follows") | {"errands": [each("stub")]}
        return built_up(record, frame, messages) if messages or "quillFormat" in record else None


def register(monkeypatch, agent=None):
    """What adding it to `AGENTS` does."""
    monkeypatch.setattr(agents, "AGENTS", (*agents.AGENTS, agent or Quill()))


def write_session(first, confided, output, ids):
    """Two prompts, two replies and a tool's run, each stored twice. `ids` are six made-up ids."""
    errand = {"stub": ids[5], "orders": {"run": "cat pay"}, "yield": output}
    entries = [
        {"speaker": "harness", "body": "The desk is ready."},
        {"speaker": "visitor", "body": first, "shown": f"> {first}"},
        {"speaker": "quill", "engine": "quill-3", "body": "Looking.", "errands": [errand], "shown": output, "wax": "x"},
        {"speaker": "visitor", "body": confided, "shown": f"> {confided}"},
        {"speaker": "quill", "engine": "quill-3", "body": "Done."},
    ]
    for entry, own, parent in zip(entries, ids, [None, *ids], strict=False):
        entry |= {"ticket": own, "follows": parent}
    document = {"quillFormat": 1, "desk": "/home/ibrandvold/ledgerline", "heading": "Staff cuts", "entries": entries}
    path = Path.home() / ".quill" / "first.quill"
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(document, indent=2), "utf-8")
    return path
