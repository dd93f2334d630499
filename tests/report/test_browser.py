"""Opens reports in headless Chromium, and listens through its DevTools pipe."""

import itertools
import json
import os
import shutil
import subprocess
from urllib.parse import urlsplit

import pytest

from support import ROOT
from vsa.cli import main

pytestmark = pytest.mark.acceptance

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--remote-debugging-pipe",
    *["--no-sandbox"] * (os.geteuid() == 0),
]
FACTS = """({
    text: document.body.innerText,
    scripts: document.scripts.length,
    images: [...document.images].map(image => image.naturalWidth),
    overflows: document.documentElement.scrollWidth > innerWidth,
})"""


class Browser:
    def __init__(self, process):
        self.process, self.ids, self.events = process, itertools.count(1), []

    def receive(self):
        data = bytearray()
        while (byte := self.process.stdout.read(1)) != b"\0":
            assert byte, "Chromium has exited"
            data += byte
        self.events.append(json.loads(data))
        return self.events[-1]

    def call(self, method, session=None, **params):
        message = {"id": next(self.ids), "method": method, "params": params}
        message |= {"sessionId": session} if session else {}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()
        while (reply := self.receive()).get("id") != message["id"]:
            pass
        return reply["result"]

    def heard(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, path):
        """FACTS, with what the page requested and logged."""
        target = self.call("Target.createTarget", url="about:blank")
        session = self.call("Target.attachToTarget", **target, flatten=True)["sessionId"]
        for domain in ("Page", "Network", "Log", "Runtime"):
            self.call(f"{domain}.enable", session)
        self.events.clear()
        self.call("Page.navigate", session, url=path.as_uri())
        while not self.heard("Page.loadEventFired"):
            self.receive()
        facts = self.call("Runtime.evaluate", session, expression=FACTS, returnByValue=True)
        urls = [sent["request"]["url"] for sent in self.heard("Network.requestWillBeSent")]
        logs = ("Log.entryAdded", "Runtime.exceptionThrown", "Runtime.consoleAPICalled")
        return facts["result"]["value"] | {
            "requests": [url for url in urls if urlsplit(url).scheme != "data"][1:],
            "logged": [entry for method in logs for entry in self.heard(method)],
        }


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    program = next(filter(None, map(shutil.which, ("chromium", "google-chrome"))), None)
    if not program:
        pytest.skip("Chromium is not on the PATH")
    profile = f"--user-data-dir={tmp_path_factory.mktemp('profile')}"
    # The pipe is file descriptors 3 and 4.
    command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null', "sh", program, *FLAGS, profile]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield Browser(process)
        process.terminate()


def assert_clean(page):
    assert (page["requests"], page["logged"], page["scripts"]) == ([], [], 0)
    assert page["images"] and all(page["images"]) and not page["overflows"]


def test_the_check_notices_a_page_that_misbehaves(browser, tmp_path):
    (tmp_path / "bad.html").write_text("<img src=absent.png><script>throw 1</script>")
    page = browser.open(tmp_path / "bad.html")
    assert page["requests"] == [(tmp_path / "absent.png").as_uri()]
    assert (len(page["logged"]), page["scripts"], page["images"]) == (2, 1, [0])


def test_the_report_of_a_run(browser, learner_run, markup):
    page = browser.open(learner_run / "report.html")
    assert_clean(page)
    assert f"Why {markup}?" in page["text"] and f"{markup}.png" in page["text"]


def test_the_report_of_a_study(browser, tmp_path, markup):
    variants = {markup: {}, "slow": {"SOLVER.BASE_LR": 0.01}}
    test = {"A": f"{markup}/points", "B": "slow/points", "HYPOTHESIS": "greater"}
    study = {"CONFIG": str(ROOT / "tests/toy.yaml"), "SEEDS": [0, 1], "TESTS": {"rate": test}}
    (tmp_path / "study.yaml").write_text(json.dumps(study | {"VARIANTS": variants}))
    command = ["study", "--config-file", str(tmp_path / "study.yaml"), "OUTPUT_DIR", str(tmp_path)]
    assert main(command) == 0
    page = browser.open(tmp_path / "report.html")
    assert_clean(page)
    assert markup in page["text"]
