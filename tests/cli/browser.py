#!/usr/bin/env python3
"""browser.py PAGE < SCRIPT

Opens a page in a headless browser and runs the script in it, as the body of an async function that can use the helpers
of browser.js. Fails if the script throws, and if the page has an error, breaks its policy, opens an alert or asks for
another file. ENGINE=firefox chooses Firefox over Chromium, SCHEME=dark the dark colours, and VIEW=WIDTHxHEIGHT the
window's size. Neither browser can look up a host's name.
"""

import base64
import json
import os
import pathlib
import signal
import subprocess
import sys
import tempfile
import time

import websocket

DARK = os.environ.get("SCHEME") == "dark"
# A key's number in Windows, which Chromium goes by, and its character in WebDriver.
KEYS = {"Tab": (9, "\ue004"), "Enter": (13, "\ue006"), "Escape": (27, "\ue00c"), "End": (35, "\ue010"),
        "Home": (36, "\ue011"), "ArrowLeft": (37, "\ue012"), "ArrowUp": (38, "\ue013"), "ArrowRight": (39, "\ue014"),
        "ArrowDown": (40, "\ue015")}


class Browser:
    """Chromium's DevTools protocol and WebDriver BiDi both send calls, answers and events as JSON over a WebSocket."""

    def __init__(self, profile, url, command):
        self.profile, self.url, self.session, self.events = profile, url, {}, set()
        self.messages = tempfile.TemporaryFile("w+", errors="replace")
        self.process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=self.messages, stderr=self.messages, start_new_session=True,
            env={"PATH": os.environ["PATH"], "HOME": profile, "TMPDIR": profile, "LANG": "C.UTF-8"})

    def connect(self, name, address_in):
        """The browser chooses a port, and writes it to a file of its profile."""
        path = pathlib.Path(self.profile, name)
        while not (path.exists() and path.stat().st_size):
            if self.process.poll() is not None:
                self.messages.seek(0)
                sys.exit(f"the browser has ended: {self.messages.read()[-2000:]}")
            time.sleep(0.05)
        self.socket = websocket.create_connection("ws://127.0.0.1:" + address_in(path.read_text()), suppress_origin=True,
                                                  http_no_proxy=["127.0.0.1"], skip_utf8_validation=True)

    def receive(self):
        message = json.loads(self.socket.recv())
        method = message.get("method")
        fetches = method == self.REQUEST and not message["params"]["request"]["url"].startswith((self.url, "data:"))
        if method in self.TROUBLE or fetches or "error" in message:
            sys.exit(f"the page is in trouble: {json.dumps(message)[:2000]}")
        self.events.add(method)
        return message

    def call(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params, **self.session}))
        while "id" not in (message := self.receive()):
            pass
        return message["result"]

    def run(self, script):
        """Does what the script asks for, until it ends."""
        helpers = pathlib.Path(__file__).with_suffix(".js").read_text()
        news = json.loads(self.evaluate(f"{{{helpers}\nstart(async () => {{{script}\n}})}}"))
        while "request" in news:
            name, *arguments = news["request"]
            news = json.loads(self.evaluate(f"resumeTest({json.dumps(getattr(self, name)(*arguments))})"))
        if "error" in news:
            sys.exit(news["error"])
        return news.get("value")

    def printed(self, path):
        pdf = base64.b64decode(self.pdf())
        if path:
            pathlib.Path(path).write_bytes(pdf)
        return subprocess.check_output(["pdftotext", "-layout", "-", "-"], input=pdf).decode()

    def screenshot(self, path):
        pathlib.Path(path).write_bytes(base64.b64decode(self.png()))

    def close(self):
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


class Chromium(Browser):
    FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync
        --disable-component-update --disable-dev-shm-usage --hide-scrollbars --remote-debugging-port=0""".split()
    TROUBLE = {"Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded", "Page.javascriptDialogOpening"}
    REQUEST = "Network.requestWillBeSent"

    def __init__(self, profile, url):
        flags = self.FLAGS + [f"--user-data-dir={profile}", "--host-resolver-rules=MAP * ~NOTFOUND"]
        super().__init__(profile, url, ["chromium", *flags] + (["--no-sandbox"] if os.geteuid() == 0 else []))

    def open(self, width, height):
        self.connect("DevToolsActivePort", lambda text: "".join(text.split()))
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)
        for domain in "Page", "Runtime", "Log", "Network":
            self.call(f"{domain}.enable")
        self.resize(width, height)
        scheme = {"name": "prefers-color-scheme", "value": "dark" if DARK else "light"}
        self.call("Emulation.setEmulatedMedia", features=[scheme])
        self.events.clear()
        self.call("Page.navigate", url=self.url)
        while "Page.loadEventFired" not in self.events:
            self.receive()

    def evaluate(self, script):
        answer = self.call("Runtime.evaluate", expression=script, awaitPromise=True)
        return answer["result"].get("value") or sys.exit(answer)

    def resize(self, width, height):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def press(self, key):
        about = {"key": key, "code": key, "windowsVirtualKeyCode": KEYS[key][0]}
        self.call("Input.dispatchKeyEvent", type="keyDown", text="\r" if key == "Enter" else "", **about)
        self.call("Input.dispatchKeyEvent", type="keyUp", **about)

    def pdf(self):
        return self.call("Page.printToPDF")["data"]

    def png(self):
        return self.call("Page.captureScreenshot")["data"]


class Firefox(Browser):
    PREFERENCES = {"network.dns.disabled": True, "network.proxy.type": 0, "network.trr.mode": 5,
                   "layout.css.prefers-color-scheme.content-override": 0 if DARK else 1}
    TROUBLE = {"log.entryAdded", "browsingContext.userPromptOpened"}
    REQUEST = "network.beforeRequestSent"

    def __init__(self, profile, url):
        lines = [f'user_pref("{name}", {json.dumps(value)});\n' for name, value in self.PREFERENCES.items()]
        pathlib.Path(profile, "user.js").write_text("".join(lines))
        super().__init__(profile, url, ["firefox-esr", "--headless", "--profile", profile, "--remote-debugging-port=0"])

    def open(self, width, height):
        self.connect("WebDriverBiDiServer.json", lambda text: f"{json.loads(text)['ws_port']}/session")
        self.call("session.new", capabilities={})
        self.tab = self.call("browsingContext.create", type="tab")["context"]
        self.call("session.subscribe", events=[*self.TROUBLE, self.REQUEST], contexts=[self.tab])
        self.resize(width, height)
        self.call("browsingContext.navigate", context=self.tab, url=self.url, wait="complete")

    def evaluate(self, script):
        answer = self.call("script.evaluate", expression=script, target={"context": self.tab}, awaitPromise=True)
        return answer.get("result", {}).get("value") or sys.exit(answer)

    def resize(self, width, height):
        self.call("browsingContext.setViewport", context=self.tab, viewport={"width": width, "height": height})

    def press(self, key):
        strokes = [{"type": kind, "value": KEYS[key][1]} for kind in ("keyDown", "keyUp")]
        self.call("input.performActions", context=self.tab, actions=[{"type": "key", "id": "keys", "actions": strokes}])

    def pdf(self):
        return self.call("browsingContext.print", context=self.tab)["data"]

    def png(self):
        return self.call("browsingContext.captureScreenshot", context=self.tab)["data"]


def main():
    signal.signal(signal.SIGALRM, lambda *_: sys.exit("the browser took too long"))
    signal.alarm(120)
    engine = {"chromium": Chromium, "firefox": Firefox}[os.environ.get("ENGINE", "chromium")]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        browser = engine(profile, pathlib.Path(sys.argv[1]).resolve(strict=True).as_uri())
        try:
            browser.open(*map(int, os.environ.get("VIEW", "1180x800").split("x")))
            value = browser.run(sys.stdin.read())
            if value is not None:
                print(value)
        finally:
            browser.close()


main()
