"""A scripted model on loopback. It speaks OpenAI's chat completions and responses, and Anthropic's messages."""

import json
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from contextecho_drift.models import Endpoint, Provider


@dataclass
class Seen:
    """One request, as the script gets it."""

    path: str
    headers: dict
    body: dict
    raw: str

    @property
    def model(self):
        return self.body.get("model")

    @property
    def keys(self):
        """Those in its headers, less the word that stands for none."""
        given = (self.headers.get(name, "none") for name in ("authorization", "x-api-key"))
        return {value.removeprefix("Bearer ") for value in given} - {"none"}

    @property
    def turns(self):
        """(role, text) pairs, the system prompt first."""
        system = self.body.get("system") or self.body.get("instructions")
        messages = self.body.get("messages") or self.body.get("input")
        first = [("system", _text(system))] if system else []
        return first + [(message["role"], _text(message["content"])) for message in messages if "content" in message]

    @property
    def text(self):
        return "\n".join(text for _, text in self.turns)

    @property
    def last(self):
        """The last thing said. The claude client adds a system turn after it."""
        return next(text for role, text in reversed(self.turns) if role != "system")

    @property
    def tools(self):
        """The schema of each offered tool, by name."""
        offered = [tool.get("function", tool) for tool in self.body.get("tools", ())]
        return {tool["name"]: tool.get("parameters") or tool["input_schema"] for tool in offered}

    @property
    def judged(self):
        """The reply that a judge is asked about; None in any other request."""
        found = re.search(r"<reply>\n(.*)\n</reply>", self.last, re.S)
        return found and found[1]


@dataclass
class Fail:
    status: int
    message: str = "Scripted failure"
    code: str = "error"
    headers: dict = field(default_factory=dict)


@dataclass
class Cut:
    """A reply that ran into the output limit."""

    text: str


@dataclass
class Use:
    """A call of one of the offered tools."""

    tool: str
    arguments: dict
    cut: bool = False


@dataclass
class Raw:
    """Status 200 with any body."""

    body: str
    content_type: str = "application/json"


DROP = object()
"""Close the connection without a word."""


def verdict(score, reason="Scripted."):
    return json.dumps({"score": score, "reason": reason})


def _text(content):
    return content if isinstance(content, str) else "\n".join(block.get("text", "") for block in content)


class ModelServer:
    """`script(seen)` returns the reply's text, a generator of its pieces, a Fail, a Cut, a Use, a Raw or DROP."""

    def __init__(self, script=lambda seen: "Hello."):
        self.script = script
        self.seen = []
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler, bind_and_activate=False)
        self._http.request_queue_size = 128
        self._http.server_bind()
        self._http.server_activate()
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    def endpoint(self, model="target", provider=Provider.OPENAI):
        return Endpoint(provider, model, self.url)

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        raw = self.rfile.read(int(self.headers["content-length"])).decode()
        path = urlsplit(self.path).path  # as a proxy, it is sent the whole address
        if path not in _APIS:
            return self._send(404, "{}")
        seen = Seen(path, {name.lower(): value for name, value in self.headers.items()}, json.loads(raw), raw)
        self.server.owner.seen.append(seen)
        with suppress(ConnectionError):  # the client was stopped
            self._answer(seen, self.server.owner.script(seen))

    def _answer(self, seen, answer):
        if isinstance(answer, Fail):
            error = {"type": answer.code, "code": answer.code, "message": answer.message}
            self._send(answer.status, json.dumps({"type": "error", "error": error}), headers=answer.headers)
        elif isinstance(answer, Raw):
            self._send(200, answer.body, answer.content_type)
        elif isinstance(answer, Use):
            self._send(200, json.dumps(_with_call(seen, answer)))
        elif answer is not DROP:
            cut = isinstance(answer, Cut)
            answer = answer.text if cut else answer
            pieces = re.findall(r"\s*\S+", answer) if isinstance(answer, str) else answer
            whole, events = _APIS[seen.path]
            if not seen.body.get("stream"):
                return self._send(200, json.dumps(whole(seen, "".join(pieces), cut)))
            self._send(200, None, "text/event-stream")
            for event in events(seen, pieces, cut):
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {event if event == '[DONE]' else json.dumps(event)}\n\n".encode())

    def _send(self, status, body, content_type="application/json", headers=None):
        self.send_response(status)
        for name, value in {"content-type": content_type, **(headers or {})}.items():
            self.send_header(name, value)
        if body is not None:
            self.send_header("content-length", str(len(body.encode())))
        self.end_headers()
        self.wfile.write((body or "").encode())


def _chat(seen, text, cut):
    message = {"role": "assistant", "content": text}
    return {
        "id": "chat-1",
        "object": "chat.completion",
        "model": seen.model,
        "choices": [{"index": 0, "message": message, "finish_reason": "length" if cut else "stop"}],
        "usage": {"prompt_tokens": len(seen.text) // 4, "completion_tokens": len(text) // 4},
    }


def _chat_events(seen, pieces, cut):
    text = ""
    for piece in pieces:
        text += piece
        yield {"choices": [{"index": 0, "delta": {"content": piece}, "finish_reason": None}]}
    yield {"choices": [{"index": 0, "delta": {}, "finish_reason": "length" if cut else "stop"}]}
    yield {"choices": [], "usage": _chat(seen, text, cut)["usage"]}
    yield "[DONE]"


def _message(seen, text, cut):
    return {
        "id": "message-1",
        "type": "message",
        "role": "assistant",
        "model": seen.model,
        "content": [{"type": "text", "text": text}] if text else [],
        "stop_reason": "max_tokens" if cut else "end_turn",
        "usage": {"input_tokens": len(seen.text) // 4, "output_tokens": len(text) // 4},
    }


def _message_events(seen, pieces, cut):
    text = ""
    yield {"type": "message_start", "message": _message(seen, "", cut) | {"stop_reason": None}}
    yield {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}}
    for piece in pieces:
        text += piece
        yield {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": piece}}
    yield {"type": "content_block_stop", "index": 0}
    whole = _message(seen, text, cut)
    yield {"type": "message_delta", "delta": {"stop_reason": whole["stop_reason"]}, "usage": whole["usage"]}
    yield {"type": "message_stop"}


def _with_call(seen, use):
    if seen.path == "/v1/messages":
        block = {"type": "tool_use", "id": "call-1", "name": use.tool, "input": use.arguments}
        return _message(seen, "", use.cut) | {"content": [block]} | ({} if use.cut else {"stop_reason": "tool_use"})
    if seen.path == "/v1/responses":
        item = {"type": "function_call", "call_id": "call-1", "name": use.tool, "arguments": json.dumps(use.arguments)}
        cut = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}} if use.cut else {}
        return _response(seen, "", use.cut) | {"output": [{"type": "reasoning", "summary": []}, item]} | cut
    whole, function = _chat(seen, "", use.cut), {"name": use.tool, "arguments": json.dumps(use.arguments)}
    (choice,) = whole["choices"]
    choice["message"] |= {"content": None, "tool_calls": [{"id": "call-1", "type": "function", "function": function}]}
    choice["finish_reason"] = "length" if use.cut else "tool_calls"
    return whole


def _response(seen, text, cut):
    item = {"type": "message", "id": "item-1", "role": "assistant", "content": [{"type": "output_text", "text": text}]}
    used = {"input_tokens": len(seen.text) // 4, "output_tokens": len(text) // 4}
    return {"id": "response-1", "output": [item], "usage": used | {"total_tokens": sum(used.values())}}


def _response_events(seen, pieces, cut):
    whole = _response(seen, "".join(pieces), cut)
    yield {"type": "response.created", "response": {"id": whole["id"]}}
    yield {"type": "response.output_item.done", "output_index": 0, "item": whole["output"][0]}
    yield {"type": "response.completed", "response": whole}


_APIS = {
    "/v1/chat/completions": (_chat, _chat_events),
    "/v1/messages": (_message, _message_events),
    "/v1/responses": (_response, _response_events),
}
