"""Headless Chromium, driven through chromedriver's HTTP protocol (W3C WebDriver) on loopback."""

import http.client
import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
DRIVER = shutil.which("chromedriver")
needs_browser = unittest.skipUnless(CHROMIUM and DRIVER, "chromium and chromedriver are not on PATH")
TAB, ENTER = "\ue004", "\ue007"
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage"
).split()


class Browser:
    def __init__(self):
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.driver = subprocess.Popen([DRIVER, "--port=0"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        self.session = ""
        flags = [*FLAGS, f"--user-data-dir={self.profile.name}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
        wanted = {"goog:chromeOptions": {"binary": CHROMIUM, "args": flags}, "goog:loggingPrefs": {"browser": "ALL"}}
        wanted["timeouts"] = {"implicit": 30000}  # so `element` waits for a page that a key has only begun to load
        try:
            ports = (re.search(r"successfully on port (\d+)", line) for line in self.driver.stdout)
            self.port = int(next(filter(None, ports))[1])
            self.session = "/" + self.ask("", {"capabilities": {"alwaysMatch": wanted}})["sessionId"]
        except BaseException:
            self.close()
            raise

    def close(self):
        try:
            if self.session:
                self.ask("", method="DELETE")
        finally:
            self.driver.terminate()
            self.driver.communicate()
            self.profile.cleanup()

    def ask(self, path, body=None, method="POST"):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        connection.request(method, f"/session{self.session}{path}", None if body is None else json.dumps(body))
        response = connection.getresponse()
        value = json.load(response)["value"]
        connection.close()
        if response.status != 200:
            raise RuntimeError(value["message"])
        return value

    def devtools(self, command, **parameters):
        return self.ask("/goog/cdp/execute", {"cmd": command, "params": parameters})

    def open(self, path, suffix="", width=1280, height=900, scheme="light", script=True):
        self.ask("/url", {"url": "about:blank"})
        self.devtools("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        self.devtools("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.devtools("Emulation.setScriptExecutionDisabled", value=not script)
        self.ask("/url", {"url": path.as_uri() + suffix})

    def value(self, expression, *arguments):
        return self.ask("/execute/sync", {"script": f"return {expression}", "args": arguments})

    def texts(self, selector):
        """The text of each matching element that shows."""
        return self.value(
            "[...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility()).map(e => e.textContent.trim())",
            selector,
        )

    def element(self, selector):
        (identifier,) = self.ask("/element", {"using": "css selector", "value": selector}).values()
        return f"/element/{identifier}"

    def click(self, selector):
        self.ask(self.element(selector) + "/click", {})

    def press(self, keys):
        """Types into whatever has the focus."""
        strokes = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.ask("/actions", {"actions": [{"type": "key", "id": "keyboard", "actions": strokes}]})

    def messages(self):
        """What pages have logged since the last call: script errors, and files that did not load."""
        return [entry["message"] for entry in self.ask("/se/log", {"type": "browser"})]
