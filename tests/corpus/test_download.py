import io
import os
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from helpers import DEMO, ulimi

from ulimi.corpus import download
from ulimi.errors import UlimiError
from ulimi.stages.jobs import Jobs


def packed(files, mode="w:bz2"):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode=mode) as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, str):
                member.type, member.linkname, content = tarfile.SYMTYPE, content, b""
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serves `body`, at most `most` bytes a request."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            is_rest = self.headers["Range"] and self.headers["If-Range"] == server.version
            start = int(self.headers["Range"][6:-1]) if is_rest else 0
            server.starts.append(start)
            self.send_response(206 if is_rest else 200)
            self.send_header("Content-Length", len(server.body) - start)
            self.send_header("ETag", server.version)
            self.end_headers()
            self.wfile.write(server.body[start : start + server.most])

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.starts, server.most, server.version = [], 1 << 30, '"1"'
    server.url = f"http://127.0.0.1:{server.server_port}/corpus.tar.bz2"
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    yield server
    server.shutdown()


@pytest.mark.parametrize("changes", [False, True])
def test_a_broken_download_goes_on_unless_the_file_has_changed(server, changes):
    noise = np.random.default_rng(0).bytes(50_000)
    server.body, server.most = packed({"top/a": noise}), 1000
    with pytest.raises(UlimiError, match=r"(?s)cannot download .* goes on from"):
        download.obtain(server.url, Jobs())
    if changes:
        server.body, server.version = packed({"top/a": (noise := noise[::-1])}), '"2"'
    server.most = 1 << 30
    assert (download.obtain(server.url, Jobs()) / "a").read_bytes() == noise
    assert download.obtain(server.url, Jobs()).name == "top"
    assert server.starts == [0, 999, 1998, 2997, 0 if changes else 3996]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (packed({"../out": b"x"}), "not safe"),
        (packed({"a": bytes(80_000_000)}, "w:gz"), "times its size"),
        (b"<html>", "damaged"),
    ],
    ids=["outside", "swelling", "a page"],
)
def test_a_bad_archive_leaves_nothing(server, tmp_path, body, message):
    server.body = body
    with pytest.raises(UlimiError, match=message):
        download.obtain(server.url, Jobs())
    assert {path.suffix for path in (tmp_path / "cache/ulimi/corpora").iterdir()} <= {".lock", ".version"}


def test_links_are_not_followed(server, tmp_path):
    server.body = packed({"top/link": str(tmp_path), "top/link/file": b"x"})
    assert (download.obtain(server.url, Jobs()) / "link/file").is_file()
    assert not (tmp_path / "file").exists()


def test_a_recipe_fetches_its_corpus_or_takes_an_archive_or_says_what_to_obtain(server, tmp_path):
    clip = (DEMO / "corpus/dev/espeak_m4.opus").read_bytes()
    files = {f"data_readspeech_am/data/{split}/{name}": content for split in ("train", "test")
             for name, content in (("text", b"a b\n"), ("wav/a.opus", clip))}  # fmt: skip
    server.body, environment = packed(files), {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "kernels")}
    arguments = "run", "alffa_amharic", "--work", tmp_path / "w", "--stop-stage", "data", f"--set=data.url={server.url}"
    assert "would be unpacked" in ulimi(*arguments, "--dry-run", env=environment)
    assert not server.starts
    ulimi(*arguments, env=environment)
    with zipfile.ZipFile(tmp_path / "own.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    assert "input corpus changed" in ulimi(*arguments, "--corpus", tmp_path / "own.zip", env=environment)
    assert server.starts == [0]
    assert "ELRA" in ulimi("run", "alffa_hausa", status=1)
    assert "commonvoice.mozilla.org" in ulimi("run", "commonvoice", "--lang", "lg", status=1)
