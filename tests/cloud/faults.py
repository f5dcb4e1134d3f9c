"""A proxy between a stack's functions and the emulator, which makes AWS misbehave and kills handlers at work."""

import json
import random
import ssl
import threading
import time
from collections import Counter
from contextlib import suppress
from http.client import HTTPSConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil

THROTTLED = json.dumps({"__type": "com.amazonaws.dynamodb.v20120810#ProvisionedThroughputExceededException"}).encode()
# The SDK repeats a request after the first two, so only the last two reach the handler every time.
S3_ERRORS = ((500, "InternalError"), (503, "SlowDown"), (403, "AccessDenied"), (400, "ExpiredToken"))


class FaultyProxy(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self, emulator, kill_chance, most_kills):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.emulator, self.kill_chance, self.most_kills, self.is_faulty = emulator, kill_chance, most_kills, True
        self.url, self.random, self.injected = f"http://127.0.0.1:{self.server_port}", random.Random(0), Counter()
        self.tls = ssl.create_default_context(cafile=emulator.certificate)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def happens(self, fault, chance):
        if happened := self.is_faulty and self.random.random() < chance:
            self.injected[fault] += 1
        return happened

    def kill(self, port):
        """The handler at the other end of that connection, which is one of the emulator's own processes."""
        for child in psutil.Process(self.emulator.process.pid).children():
            with suppress(psutil.Error):
                if any(one.laddr.port == port for one in child.net_connections()):
                    child.kill()
                    self.injected["handlers killed"] += 1

    def handle_error(self, *_):
        """A killed handler breaks its connection."""


class _Relay(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    upstream = None

    def relay(self):
        proxy, body = self.server, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        is_dynamodb, is_s3 = (f"/{service}/aws4" in self.headers["Authorization"] for service in ("dynamodb", "s3"))
        if is_dynamodb and proxy.happens("DynamoDB throttles", 0.02):
            return self.answer(400, [("Content-Type", "application/x-amz-json-1.0")], THROTTLED)
        if is_s3 and proxy.happens("S3 errors", 0.03):
            status, code = proxy.random.choice(S3_ERRORS)
            return self.answer(status, [], f"<Error><Code>{code}</Code></Error>".encode())
        if self.upstream is None or time.monotonic() > self.idle_at:
            self.upstream = HTTPSConnection("127.0.0.1", proxy.emulator.port, context=proxy.tls)
        self.upstream.request(self.command, self.path, body, {k: v for k, v in self.headers.items() if k != "Expect"})
        found = self.upstream.getresponse()
        content, self.idle_at = found.read(), time.monotonic() + 3
        may_kill = proxy.is_faulty and proxy.injected["handlers killed"] < proxy.most_kills
        if may_kill and proxy.random.random() < proxy.kill_chance:
            proxy.kill(self.client_address[1])
        if proxy.happens("answers lost", 0.005):  # The request took effect, and the SDK will repeat it.
            self.close_connection = True
            return None
        return self.answer(found.status, found.getheaders(), content)

    do_GET = do_PUT = do_POST = do_DELETE = relay  # noqa: N815

    def answer(self, status, headers, content):
        self.send_response_only(status)
        for name, value in headers:
            if name.lower() not in ("content-length", "transfer-encoding", "connection"):
                self.send_header(name, value)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
