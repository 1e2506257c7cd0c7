"""A real, tiny model under llama-server. It writes about 10 tokens a second, so keep prompts and replies short."""

import socket
import subprocess
import time
from contextlib import contextmanager
from http.client import HTTPConnection

from tests.support import TOOLS, missing


def _healthy(port):
    connection = HTTPConnection("127.0.0.1", port, timeout=5)
    try:
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    except OSError:
        return False
    finally:
        connection.close()


@contextmanager
def llama_server(context=4096, slots=1, stop=None):
    """Yields the base URL. Any model name will do. Replies end at `stop`."""
    program, model = TOOLS / "llama" / "bin" / "llama-server", TOOLS / "smollm2-135m.gguf"
    if not (program.exists() and model.exists()):
        missing("llama-server with its model")
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    options = {"-m": model, "--host": "127.0.0.1", "--port": port, "-c": context, "-np": slots, "-t": 1, "--seed": 1}
    options |= {"--reverse-prompt": stop} if stop else {}
    command = [program, *(str(word) for pair in options.items() for word in pair)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            deadline = time.monotonic() + 90
            while not _healthy(port):
                assert process.poll() is None and time.monotonic() < deadline, "llama-server did not start"
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()
