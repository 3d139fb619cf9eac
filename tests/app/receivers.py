"""A server on loopback that keeps what it is sent and answers as a test tells it to."""

import ssl
import subprocess
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from shutil import which
from types import SimpleNamespace

from tests.support import need


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = SimpleNamespace(path=self.path, headers=self.headers, body=body)
        request.status, headers, chunks = self.server.answer(request)
        self.server.requests.append(request)
        with suppress(OSError):
            self.send_response(request.status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            for chunk in chunks:
                self.wfile.write(chunk)

    do_POST = do_GET

    def log_message(self, *arguments):
        pass


def answering(status=200, headers=None, chunks=()):
    return lambda request: (status, headers or {}, chunks)


def certified(folder):
    """A server's TLS context for localhost, and a client's that trusts it."""
    need(which("openssl"), "install openssl")
    make = "openssl req -x509 -newkey ed25519 -nodes -keyout key -out cert -subj /CN=localhost"
    names = ["-addext", "subjectAltName=DNS:localhost"]
    subprocess.run([*make.split(), *names], cwd=folder, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(folder / "cert", folder / "key")
    return tls, ssl.create_default_context(cafile=folder / "cert")


@contextmanager
def receiving(answer=None, tls=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.answer, server.requests = answer or answering(), []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield server
        finally:
            server.shutdown()
