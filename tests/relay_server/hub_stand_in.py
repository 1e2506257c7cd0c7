"""One dataset of the Hugging Face Hub on loopback: the calls that huggingface_hub makes to commit, list and fetch."""

import base64
import hashlib
import json
import secrets
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

REPO = "lab/staging"
COMMIT = "c" * 40


class StandInHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.token = secrets.token_hex(16)
        self.files, self.large = {}, {}
        self.private, self.refusing = True, False
        self.retry_after, self.unwanted = "", "no such path"
        self.refusals = self.lookups = self.commits = 0

    def folder(self, submission_id):
        prefix = f"pending/{submission_id}/"
        return {path.removeprefix(prefix): data for path, data in dict(self.files).items() if path.startswith(prefix)}


def oid(data):
    return hashlib.sha1(b"blob %d\0%s" % (len(data), data)).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self, body, status=200, **headers):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in (headers | {"Content_Length": len(data)}).items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else data)

    def handle_any(self):
        hub, path = self.server, unquote(urlsplit(self.path).path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if path.startswith("/storage/"):  # a signed address, which takes no token
            hub.large[path.removeprefix("/storage/")] = body
            return self.answer(b"")
        if self.headers.get("Authorization") != f"Bearer {hub.token}":
            return self.answer({"error": "Invalid credentials"}, 401)
        action = path.partition(REPO)[2]
        if action == "":
            hub.lookups += 1
            return self.answer({"id": REPO, "private": hub.private, "sha": COMMIT})
        if action == "/tree/main":
            return self.answer(
                [{"type": "file", "path": p, "size": len(d), "oid": oid(d)} for p, d in hub.files.items()]
            )
        if action.startswith("/resolve/") and (data := hub.files.get(action.split("/", 3)[3])) is not None:
            return self.answer(data, ETag=f'"{oid(data)}"', X_Repo_Commit=COMMIT)
        if action == "/preupload/main":
            modes = [(f["path"], "lfs" if f["size"] > 5000 else "regular") for f in json.loads(body)["files"]]
            return self.answer({"files": [{"path": p, "uploadMode": m, "shouldIgnore": False} for p, m in modes]})
        if action == ".git/info/lfs/objects/batch":
            wanted = json.loads(body)["objects"]
            objects = [o | {"actions": {"upload": {"href": f"{hub.url}/storage/{o['oid']}"}}} for o in wanted]
            return self.answer({"transfer": "basic", "objects": objects})
        if action == "/commit/main":
            return self.commit(body)
        self.answer({"error": "Entry not found"}, 404, X_Error_Code="EntryNotFound")

    def commit(self, body):
        hub = self.server
        if hub.retry_after:
            hub.refusals += 1
            return self.answer({"error": "Too many commits"}, 429, Retry_After=hub.retry_after)
        if hub.refusing or hub.unwanted.encode() in body:
            hub.refusals += 1
            return self.answer({"error": "Storage limit reached"}, 403)
        files = dict(hub.files)
        for step in map(json.loads, body.splitlines()):
            value = step["value"]
            if step["key"] == "file":
                files[value["path"]] = base64.b64decode(value["content"])
            elif step["key"] == "lfsFile":
                files[value["path"]] = hub.large[value["oid"]]
            elif step["key"] == "deletedFile":
                del files[value["path"]]
        hub.files, hub.commits = files, hub.commits + 1
        self.answer({"commitUrl": f"{hub.url}/datasets/{REPO}/commit/{COMMIT}", "commitOid": COMMIT})

    do_GET = do_HEAD = do_POST = do_PUT = handle_any
