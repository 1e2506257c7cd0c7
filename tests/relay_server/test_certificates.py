"""Uploads and `setup` behind a certificate that only the system trusts."""

import shutil
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from contextecho_donate.name_model import download_name_model
from contextecho_relay_client.transport import Relay
from contextecho_schemas import Blocked
from tests.support import missing


class Answer(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b'{"ok": true}' * (self.command == "GET"))

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def private(tmp_path, monkeypatch):
    """A server's address, and the certificate that vouches for it."""
    if not shutil.which("openssl"):
        missing("openssl")
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    how = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=t -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *how.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with ThreadingHTTPServer(("127.0.0.1", 0), Answer) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"https://127.0.0.1:{server.server_port}", str(certificate)
        server.shutdown()


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"])
def test_a_relay_is_reached_once_its_certificate_is_trusted(private, monkeypatch, variable):
    address, certificate = private
    with pytest.raises(Blocked, match=r"not trusted(.|\n)*SSL_CERT_FILE"):
        Relay(address).health()
    monkeypatch.setenv(variable, certificate)
    assert Relay(address).health().ok
    with pytest.raises(Blocked, match="not trusted"):
        Relay(address.replace("127.0.0.1", "localhost")).health()
    monkeypatch.setenv("SSL_CERT_FILE", f"{certificate}.gone")
    with pytest.raises(Blocked, match="No certificate could be read"):
        Relay(address).health()


def test_setup_gets_as_far_as_the_hubs_client(private, monkeypatch, tmp_path):
    class Reached(Exception):
        pass

    def download(*_, **__):
        raise Reached

    address, certificate = private
    monkeypatch.setenv("HF_ENDPOINT", address)
    monkeypatch.setenv("HF_HOME", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    with pytest.raises(Blocked, match="SSL_CERT_FILE"):
        download_name_model()
    monkeypatch.setenv("SSL_CERT_FILE", certificate)
    with pytest.raises(Blocked, match="Reached"):
        download_name_model()
