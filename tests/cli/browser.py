#!/usr/bin/env python3
"""browser.py PAGE [SCREENSHOT] < SCRIPT

Opens a page in headless Chromium and runs the script in it, as the body of an async function that can use the helpers
of browser.js. Fails if the script throws, and if the page has an error, breaks its policy, opens an alert or asks for
another file. Chromium is driven through a pipe, with its DevTools protocol. SCHEME=dark chooses the dark colours, and
VIEW=WIDTHxHEIGHT the window's size.
"""

import base64
import json
import os
import pathlib
import signal
import subprocess
import sys
import tempfile

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync
    --disable-component-update --disable-dev-shm-usage --hide-scrollbars --remote-debugging-pipe""".split()
FLAGS.append("--host-resolver-rules=MAP * ~NOTFOUND")
TROUBLE = {"Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded", "Page.javascriptDialogOpening"}


class Browser:
    def __init__(self, profile, url):
        flags = FLAGS + [f"--user-data-dir={profile}"] + (["--no-sandbox"] if os.geteuid() == 0 else [])
        self.messages = tempfile.TemporaryFile("w+", errors="replace")
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >&2', "sh", *flags],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self.messages, start_new_session=True,
            env={**os.environ, "HOME": profile, "TMPDIR": profile})
        self.url, self.unread, self.session, self.loaded = url, b"", {}, False

    def receive(self):
        while b"\0" not in self.unread:
            more = self.process.stdout.read1(1 << 20)
            if not more:
                self.messages.seek(0)
                sys.exit(f"Chromium has ended: {self.messages.read()[-2000:]}")
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        method = message.get("method")
        fetches = method == "Network.requestWillBeSent" and message["params"]["request"]["url"] != self.url
        if method in TROUBLE or fetches or "error" in message:
            sys.exit(f"the page is in trouble: {json.dumps(message)[:2000]}")
        self.loaded |= method == "Page.loadEventFired"
        return message

    def call(self, method, **params):
        self.process.stdin.write(json.dumps({"id": 1, "method": method, "params": params, **self.session}).encode() + b"\0")
        self.process.stdin.flush()
        while "id" not in (message := self.receive()):
            pass
        return message["result"]

    def open(self):
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)
        for domain in "Page", "Runtime", "Log", "Network":
            self.call(f"{domain}.enable")
        width, height = map(int, os.environ.get("VIEW", "1180x800").split("x"))
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        scheme = {"name": "prefers-color-scheme", "value": os.environ.get("SCHEME", "light")}
        self.call("Emulation.setEmulatedMedia", features=[scheme])
        self.loaded = False
        self.call("Page.navigate", url=self.url)
        while not self.loaded:
            self.receive()

    def run(self, script):
        helpers = pathlib.Path(__file__).with_suffix(".js").read_text()
        answer = self.call("Runtime.evaluate", expression=f"(async () => {{{helpers}\n{script}\n}})()",
                           awaitPromise=True, returnByValue=True)
        if "exceptionDetails" in answer:
            sys.exit(answer["exceptionDetails"]["exception"].get("description", answer))
        return answer["result"].get("value")

    def close(self):
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


def main():
    signal.signal(signal.SIGALRM, lambda *_: sys.exit("the browser took too long"))
    signal.alarm(120)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        browser = Browser(profile, pathlib.Path(sys.argv[1]).resolve(strict=True).as_uri())
        try:
            browser.open()
            value = browser.run(sys.stdin.read())
            if value is not None:
                print(value)
            for path in sys.argv[2:]:
                pathlib.Path(path).write_bytes(base64.b64decode(browser.call("Page.captureScreenshot")["data"]))
        finally:
            browser.close()


main()
