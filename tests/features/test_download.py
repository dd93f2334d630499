"""The hub's own client, against a hub that the test serves."""

from hashlib import sha256
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
from huggingface_hub import constants

from vsa import UserError, progress
from vsa.features import find_model, loading

FILES = {"config.json": b"{}", "model.safetensors": bytes(3_000_000)}


class Hub(BaseHTTPRequestHandler):
    """It hangs up in the middle of the weights of the model "lab/cut"."""

    def do_HEAD(self):
        if (name := self.path.rpartition("/")[2]) not in FILES:
            self.send_error(404)
            return b""
        self.send_response(200)
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", sha256(FILES[name]).hexdigest())
        self.send_header("Content-Length", str(len(FILES[name])))
        self.end_headers()
        return FILES[name]

    def do_GET(self):
        content = self.do_HEAD()
        self.wfile.write(content[:100] if "/cut/" in self.path else content)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", 1_000_000)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield
        server.shutdown()


def test_a_log_gets_the_size_and_the_progress_of_a_download(monkeypatch, capsys):
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0)
    find_model("lab/whole").download()
    done = "0 bytes", "1.0 MB", "2.0 MB", "3.0 MB"
    lines = [f"Downloading lab/whole: {size} of 3.0 MB" for size in done]
    assert capsys.readouterr().err.splitlines() == lines
    find_model("lab/whole").download()
    assert not capsys.readouterr().err


def test_a_download_that_breaks_off_gives_one_message(monkeypatch, caplog):
    monkeypatch.setattr("time.sleep", lambda _: None)
    message = "^Cannot load the model lab/cut: peer closed .* set KEY to it.$"
    source = find_model("lab/cut")
    with pytest.raises(UserError, match=message), loading("lab/cut", "KEY"):
        source.download()
    assert not [record for record in caplog.records if record.levelname == "WARNING"]
