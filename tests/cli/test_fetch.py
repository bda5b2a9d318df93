"""qcode fetch, against a server on loopback that each test starts. AMD's addresses are never used."""

import hashlib
import http.server
import os
import pty
import subprocess
import threading
import unittest

import toy_manual as toy
from harness import QCODE, Case

PDF = toy.as_pdf(toy.pages())


class Handler(http.server.BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def answer(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            if value is not None:
                self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        self.server.requests.append(self.path)
        first = len(self.server.requests) == 1
        if self.path == "/missing":
            self.answer(404)
        elif self.path == "/down" or (self.path == "/busy" and first):
            self.answer(503)
        elif self.path == "/broken" and first:
            self.answer(200, PDF[:100], Content_Length=len(PDF))
        elif self.path == "/silent" and first:
            self.server.finished.wait()
        elif self.path in self.server.redirects:
            self.answer(302, Location=self.server.redirects[self.path])
        elif self.path == "/huge":
            self.answer(200, Content_Length=1 << 30)
        elif self.path == "/endless":
            self.answer(200, bytes(65 << 20), Content_Length=None)
        else:
            self.answer(200, PDF + (b"\n" if self.path == "/reissued" else b""))


class Fetch(Case):
    def setUp(self):
        super().setUp()
        self.use_empty_home()
        self.environment["no_proxy"] = "127.0.0.1"
        self.server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.handle_error = lambda *arguments: None  # qcode hangs up on some answers
        self.server.requests, self.server.finished = [], threading.Event()
        local = self.write("local.pdf", PDF).as_uri()
        self.server.redirects = {"/moved": "/manual", "/circle": "/circle", "/local": local}
        threading.Thread(target=self.server.serve_forever, args=(0.01,)).start()
        for cleanup in self.server.server_close, self.server.shutdown, self.server.finished.set:
            self.addCleanup(cleanup)
        self.isa = self.folder / "home/isa/toy.isa"

    def sources(self, **paths):
        start = f"{hashlib.sha256(PDF).hexdigest()} http://127.0.0.1:{self.server.server_port}"
        lines = [f"{name} {start}{path}\r\n" for name, path in paths.items()]
        return "--sources", self.write("sources.txt", "# Test manuals\n\n" + "".join(lines))

    def fails(self, path, message):
        result = self.qcode("fetch", *self.sources(toy=path), status=2)
        self.assertRegex(result.stderr, f"(?s){message}.*qcode import")
        self.assertFalse(self.isa.exists())

    def test_downloads_once_and_imports(self):
        for _ in range(2):
            result = self.qcode("fetch", "TOY", *self.sources(toy="/moved", other="/missing"))
            self.assertIn("Specification Agreement", result.stderr)
            self.assertIn("name toy\nlike rdna9\n", self.isa.read_text())
        self.assertEqual(self.server.requests, ["/moved", "/manual"])

    def test_one_failure_stops_no_other(self):
        records = self.records("fetch", *self.sources(other="/missing", toy="/manual"), status=2)
        self.assertEqual([record["isa"] for record in records], ["toy"])

    def test_tries_again(self):
        for name in "busy", "broken", "silent":
            self.server.requests.clear()
            self.qcode("fetch", "--timeout", 1, *self.sources(**{name: f"/{name}"}))
            self.assertEqual(len(self.server.requests), 2)

    def test_gives_up(self):
        self.fails("/missing", "404")
        self.fails("/down", r"503.*tried 3 times")
        self.assertEqual(self.server.requests, ["/missing"] + ["/down"] * 3)

    def test_limits(self):
        self.fails("/circle", "redirects")
        self.fails("/local", 'Protocol "file"')
        self.fails("/huge", "limit of 64 MiB")
        self.fails("/endless", "limit of 64 MiB")

    def test_an_unexpected_hash_is_kept_but_not_used(self):
        for _ in range(2):
            self.fails("/reissued", "not imported: its SHA-256 is " + hashlib.sha256(PDF + b"\n").hexdigest())
        self.qcode("import", self.folder / "home/cache/manuals/toy.pdf")

    def test_bad_usage(self):
        self.assertIn("only for toy", self.qcode("fetch", "rdna0", *self.sources(toy="/manual"), status=2).stderr)
        result = self.qcode("fetch", "--sources", self.write("list", "\ntoy 1234\n"), status=2)
        self.assertIn("list:2: error: expected 'ISA SHA256 ADDRESS'", result.stderr)
        self.assertEqual(self.server.requests, [])

    def test_progress_bar_on_a_terminal(self):
        screen, terminal = pty.openpty()
        command = [QCODE, "fetch", *self.sources(toy="/manual")]
        with subprocess.Popen(command, env=self.environment, stdout=terminal, stderr=terminal) as process:
            os.close(terminal)
            shown = b""
            while b"entries" not in shown:
                shown += os.read(screen, 4096)
        os.close(screen)
        self.assertEqual(process.returncode, 0)
        self.assertIn(b"toy [" + b"#" * 30 + b"]", shown)


if __name__ == "__main__":
    unittest.main()
