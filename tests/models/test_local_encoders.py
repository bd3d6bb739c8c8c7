"""Fetching, converting, running and releasing a model, with a tiny one and a loopback hub."""

import hashlib
import subprocess
import sys
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from click.testing import CliRunner

from memflush.audience import OWNER
from memflush.errors import MemflushError
from memflush.frontends.cli import main
from memflush.models.encoders.catalog import MODEL_SETS, ModelSet, PublishedModel
from memflush.models.encoders.download import fetch_model
from memflush.models.encoders.local import CrossEncoder, LocalEmbedder
from memflush.models.encoders.network import Network
from memflush.setup.models import model_sets_for
from tests.models.tiny_bert import save_tiny_bert
from tests.search.shelf import write

KAYAK = "the kayak is red"
REVISION = "0123456789" * 4


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return save_tiny_bert(tmp_path / "tiny")


@pytest.fixture
def hub(folder, monkeypatch):
    """Serves the folder at one revision. Its value is the paths that were asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            file = folder / self.path.removeprefix(f"/test/tiny/resolve/{REVISION}/").lstrip("/")
            data = file.read_bytes() if file.is_file() else b""
            self.send_response(200 if data else 404)
            headers = {"content-length": len(data), "etag": hashlib.sha1(data).hexdigest()}
            for name, value in (headers | {"x-repo-commit": REVISION}).items():
                self.send_header(name, str(value))
            self.end_headers()
            return data

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        yield asked
        server.shutdown()


@pytest.fixture
def published(folder):
    checksum = hashlib.sha256((folder / "model.safetensors").read_bytes()).hexdigest()
    return PublishedModel("test/tiny", REVISION, 7, checksum)


def own_models(desk, folder, plugin=None, recall_ms=60_000, **local):
    paths = {"modelPath": str(folder), "rerankerPath": str(folder)}
    desk.configure(
        plugin={
            "memorySearch": {"local": paths | local} | (plugin or {}),
            "recall": {"deadlineMs": recall_ms},
        }
    )
    write(desk, "MEMORY.md", f"- {KAYAK}\n- the cat sleeps\n")
    desk.memory.index()


def test_fetch_says_the_size_and_a_running_memory_takes_the_models_up(desk, hub, published, monkeypatch):
    monkeypatch.setitem(MODEL_SETS, "english", ModelSet(published, published, published))
    write(desk, "MEMORY.md", KAYAK)
    assert (desk.memory.search("kayak")[0].parts.meaning, hub) == (0, [])

    assert "7 MB" in CliRunner().invoke(main, ["fetch", "english"]).stderr
    hub.clear()
    assert CliRunner().invoke(main, ["fetch", "english"]).exit_code == 0
    assert desk.memory.search("kayak")[0].parts.meaning > 0
    assert hub == []


@pytest.mark.parametrize("fault", [{"weights_sha256": "0" * 64}, {"tokenizer": "missing.json"}])
def test_a_failed_fetch_leaves_no_model_and_the_next_one_works(hub, published, fault):
    with pytest.raises(MemflushError, match="Could not fetch test/tiny"):
        fetch_model(replace(published, **fault))
    assert not published.folder.exists()
    fetch_model(published)
    assert LocalEmbedder(published).embed_query(KAYAK).shape == (1, 16)
    assert not list(published.folder.parent.rglob("*.safetensors"))


def test_a_vector_does_not_depend_on_its_batch(folder):
    embedder = LocalEmbedder(folder)
    texts = [KAYAK * 3, "cat " * 5_000, KAYAK * 3 + " cat", ""]
    for text, vector in zip(texts, embedder.embed_passages(texts), strict=True):
        assert vector @ embedder.embed_passages([text])[0] == pytest.approx(1, abs=1e-3)


def test_an_embedder_is_refused_as_a_cross_encoder(folder):
    with pytest.raises(MemflushError, match="not a cross-encoder"):
        CrossEncoder(save_tiny_bert(folder.with_name("headless"), with_head=False)).margins("cat", [KAYAK])


@pytest.mark.parametrize("name", ["config.json", "model.safetensors", "tokenizer.json"])
def test_a_broken_model_leaves_keywords_and_a_notice(desk, folder, name):
    (folder / name).write_text("junk")
    own_models(desk, folder)
    (hit,) = desk.memory.search("kayak")
    assert (hit.text, "tiny" in hit.notice) == (KAYAK, True)


def test_a_reranker_that_is_late_leaves_the_fused_order(desk, folder, monkeypatch):
    own_models(desk, folder)
    assert desk.store.searcher.search("kayak", OWNER, limit=1).is_reranked
    own_models(desk, folder, {"query": {"deadlineMs": 300}})
    over = threading.Event()
    monkeypatch.setattr(CrossEncoder, "margins", lambda *_: over.wait())
    results = desk.store.searcher.search("kayak", OWNER, limit=1)
    over.set()
    assert (results.hits[0].text, results.is_reranked) == (KAYAK, False)
    assert "Not reranked" in results.hits[0].notice


def test_while_the_models_load_the_keyword_rule_recalls(desk, folder, monkeypatch):
    own_models(desk, folder, recall_ms=4_000)
    desk.restart()
    over = threading.Event()
    monkeypatch.setattr(Network, "load", lambda _: over.wait())
    brief = desk.store.recaller.recall("red kayak", OWNER)
    over.set()
    assert ([hit.text for hit in brief.hits], brief.trace.judge) == ([KAYAK], "keywords")


@pytest.mark.parametrize(("minutes", "released"), [(5, [False, True, False]), (0, [False] * 3)])
def test_idle_models_are_let_go_and_come_back(desk, folder, minutes, released):
    own_models(desk, folder, idleMinutes=minutes)
    seen = []
    for _ in released:
        desk.clock.now += 200
        seen.append(desk.store.searcher.release_if_idle())
    assert seen == released
    assert desk.memory.search("kayak")[0].parts.meaning > 0


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("", "english"),
        ("We met at the café and talked about the new plan for hours.", "english"),
        ("今天决定用软木地板。", "multilingual"),
        ("Решили сдавать работу в апреле.", "multilingual"),
        ("Đặt tiệc ở nhà hàng Sen Chiều.", "multilingual"),
        ("Wir haben uns heute gegen den Umzug nach Bonn entschieden.", "multilingual"),
    ],
)
def test_the_language_of_the_notes_picks_the_models(desk, line, name):
    write(desk, "memory/2026-03-01.md", f"# 2026-03-01\n\n- {line}\n")
    desk.store.index.refresh()
    assert (model_sets_for([desk.store.settings]), desk.store.searcher.best_model_set()) == ([name], name)


def test_a_program_may_end_while_a_late_model_still_runs(folder):
    program = f"""
import pathlib, sys, threading, time
from memflush.models.encoders.local import LocalEmbedder

embedder, running = LocalEmbedder(pathlib.Path({str(folder)!r})), threading.Event()

def embed_for_ever():
    while embedder.embed_query("the kayak is red " * 90) is not None:
        running.set()

threading.Thread(target=embed_for_ever, daemon=True).start()
running.wait()

class SlowExit:
    def __del__(self, sleep=time.sleep):
        sleep(0.5)

sys.slow_exit = SlowExit()
"""

    assert subprocess.run([sys.executable, "-c", program], timeout=120).returncode == 0
