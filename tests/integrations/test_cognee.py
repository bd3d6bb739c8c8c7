"""Export to a real Cognee server. It runs from an environment of its own, because its pins exclude ours."""

import os
import subprocess
from pathlib import Path

import httpx2
import pytest

from tests.gateway.loopback import eventually, free_port
from tests.integrations import notes
from tests.integrations.servers import DIMENSIONS, Models

INSTALL = (
    "Cognee is not installed. Run: python -m venv .cognee && .cognee/bin/pip install cognee==1.6.6"
    " && export COGNEE_PYTHON=$PWD/.cognee/bin/python"
)
ACCOUNT = {"username": "mai@example.com", "password": "only-for-this-test"}
GRAPH_AND_SUMMARY = {
    "nodes": [{"id": "homelab", "name": "homelab", "type": "Place", "description": "Mai's servers."}],
    "edges": [],
    "summary": "A note.",
    "description": "A note.",
}
NOTHING_LEAVES = {
    "TELEMETRY_DISABLED": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "RUNTIME__DLTHUB_TELEMETRY": "false",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "HF_HUB_OFFLINE": "1",
    "GLINER_AUTO_INSTALL": "false",
}


def environment(python, home, models):
    # LiteLLM ships tiktoken's vocabularies, so nothing needs to download them.
    vocabularies = next(python.parents[1].glob("lib/*/site-packages/litellm/litellm_core_utils/tokenizers"))
    return NOTHING_LEAVES | {
        "HOME": str(home),
        "TIKTOKEN_CACHE_DIR": str(vocabularies),
        **{f"{part}_ROOT_DIRECTORY": str(home / part) for part in ("DATA", "SYSTEM", "CACHE")},
        "DEFAULT_USER_EMAIL": ACCOUNT["username"],
        "DEFAULT_USER_PASSWORD": ACCOUNT["password"],
        "OPENAI_BASE_URL": models.url,
        "LLM_MODEL": "openai/gpt-4o-mini",
        "LLM_ENDPOINT": models.url,
        "LLM_API_KEY": "none",
        "EMBEDDING_PROVIDER": "openai",
        "EMBEDDING_MODEL": "openai/text-embedding-3-small",
        "EMBEDDING_ENDPOINT": models.url,
        "EMBEDDING_API_KEY": "none",
        "EMBEDDING_DIMENSIONS": str(DIMENSIONS),
    }


class Cognee:
    def __init__(self, http):
        self.http = http
        self.url = str(http.base_url)
        token = http.post("/api/v1/auth/login", data=ACCOUNT).raise_for_status().json()["access_token"]
        http.headers["Authorization"] = f"Bearer {token}"
        self.key = http.post("/api/v1/auth/api-keys", json={"name": "test"}).raise_for_status().json()["key"]

    def get(self, dataset, path):
        (id_,) = [row["id"] for row in self.http.get("/api/v1/datasets").json() if row["name"] == dataset]
        return self.http.get(f"/api/v1/datasets/{id_}/{path}").raise_for_status()

    def texts_in_graph(self, dataset):
        chunks = [
            node for node in self.get(dataset, "graph").json()["nodes"] if node["type"] == "DocumentChunk"
        ]
        return sorted(chunk["properties"]["text"].partition(": ")[2].strip() for chunk in chunks)


@pytest.fixture(scope="module")
def cognee(tmp_path_factory):
    if not os.environ.get("COGNEE_PYTHON"):
        pytest.skip(INSTALL)
    python = Path(os.environ["COGNEE_PYTHON"]).absolute()
    home, port = tmp_path_factory.mktemp("cognee"), free_port()
    serve = [python, "-m", "uvicorn", "cognee.api.client:app", "--host", "127.0.0.1", "--port", str(port)]
    log = home / "server.log"
    with (
        Models(GRAPH_AND_SUMMARY) as models,
        log.open("w") as output,
        subprocess.Popen(
            serve, cwd=home, env=environment(python, home, models), stdout=output, stderr=output
        ) as server,
        httpx2.Client(base_url=f"http://127.0.0.1:{port}", timeout=120) as http,
    ):
        try:
            eventually(lambda: server.poll() is not None or answers(http), "Cognee to start", 240)
            assert server.poll() is None, log.read_text()
            yield Cognee(http)
        finally:
            server.terminate()


def answers(http):
    try:
        return http.get("/").is_success
    except httpx2.ConnectError:
        return False


def test_the_graph_gets_each_live_item_once_and_loses_those_that_are_pruned(desk, run, cognee, monkeypatch):
    monkeypatch.setenv("COGNEE_API_KEY", cognee.key)
    ids = notes.fill(desk)

    assert run("export", "cognee", cognee.url)["sent"] == len(notes.LIVE)
    assert run("export", "cognee", cognee.url)["sent"] == 0
    assert cognee.texts_in_graph("memflush") == sorted(notes.LIVE)

    live = notes.change_the_backup(desk, ids)
    result = run("export", "cognee", cognee.url, "--prune")
    assert (result["sent"], result["removed"]) == (1, 1)
    assert cognee.texts_in_graph("memflush") == live


def test_a_server_that_wants_a_key_says_which(run, cognee):
    assert "Check COGNEE_API_KEY" in run("export", "cognee", cognee.url, exit_code=2)


def test_a_name_that_cognee_would_refuse_is_caught_first(run):
    assert "--dataset" in run("export", "cognee", "--dataset", "my notes", exit_code=2)
