"""`memflush score`, with the real SDKs and a model on loopback. All samples and labels are a model's."""

import json
import threading
from pathlib import Path

import pytest
from click.testing import CliRunner

from memflush.flush import runner
from memflush.frontends.cli import main
from tests.builders import Transcript
from tests.models.vendors import Anthropic, OpenAI, Server, error

FIXTURES = Path(__file__).parents[2] / "fixtures/transcripts"

BACKUP = "We will back up nightly with restic."
BUDGET = "Hosting must stay under 60 euros."
CAT = "My cat is called Brioche."
LABELS = {
    "labelled_by": "model",
    "items": [
        {"kind": "decision", "quote": BACKUP, "needle": "restic"},
        {"kind": "constraint", "quote": BUDGET, "needle": ["60 euros", "EUR 60"]},
    ],
}
MEETING = {
    "turns": [
        {"speaker": "A", "text": "Um so the body of it, I say steel."},
        {"speaker": "B", "text": "Yeah. And uh let's make the lid from bamboo."},
    ],
    "decisions": ["The kettle will have a steel body.", "The kettle will have a bamboo lid."],
    "actions": [],
    "problems": [],
    "links": {"decisions": [[{"turn": 0}], []]},
}


def reply(*items):
    return json.dumps(
        {"items": [{"kind": "decision", "text": text, "quote": quote} for text, quote in items]}
    )


@pytest.fixture
def model(monkeypatch):
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        for vendor in ("OPENAI", "ANTHROPIC"):
            monkeypatch.setenv(f"{vendor}_BASE_URL", server.url)
            monkeypatch.setenv(f"{vendor}_API_KEY", "unused")
        server.always(OpenAI.says("NO_FLUSH"))
        yield server
        server.shutdown()


@pytest.fixture
def folder(tmp_path):
    return add_case(tmp_path / "cases", "shop")


def add_case(folder, name):
    Transcript(name).turn(BACKUP).turn(BUDGET).turn(CAT).write(folder / f"{name}.jsonl")
    (folder / f"{name}.labels.json").write_text(json.dumps(LABELS))
    return folder


def score(*arguments, model="openai/scripted", answer=None, exit_code=0):
    result = CliRunner().invoke(
        main, ["score", *map(str, arguments), "--model", model], input=answer, catch_exceptions=False
    )
    assert result.exit_code == exit_code, result.output
    return result


def figures(*arguments, **options):
    return json.loads(score(*arguments, "--yes", "--json", **options).stdout)


@pytest.mark.parametrize("vendor", [OpenAI, Anthropic])
def test_it_counts_what_was_found_missed_unwanted_and_invented(folder, model, vendor):
    invented = "We chose Kubernetes for the cluster."
    model.always(vendor.says(reply((BACKUP, BACKUP), (CAT, CAT), (invented, invented))))

    card = figures(folder, model=f"{vendor.name}/scripted")

    assert card["recall"] == card["precision"] == {"count": 1, "of": 2, "share": 0.5}
    assert {kind: share["count"] for kind, share in card["recall_by_kind"].items()} == {
        "decision": 1,
        "constraint": 0,
    }
    listed = [[each["text"] for each in card[name]] for name in ("misses", "unlabelled", "rejected")]
    assert listed == [[BUDGET], [CAT], [invented]]
    assert (card["calls"], card["input_tokens"], card["output_tokens"]) == (1, 12, 5)


def test_the_text_lists_the_misses_with_their_file(folder, model):
    shown = score(folder, "--yes").stdout

    assert f"shop.jsonl, constraint: {BUDGET}" in shown
    assert "0% (0 of 2)" in shown
    assert "nothing to count" in shown


@pytest.mark.parametrize(("answer", "exit_code", "calls"), [("y\n", 0, 1), ("n\n", 0, 0), ("", 2, 0)])
def test_it_shows_the_cost_and_spends_only_on_a_yes(folder, model, answer, exit_code, calls):
    result = score(folder, answer=answer, exit_code=exit_code)

    assert "input tokens" in result.stderr
    assert len(model.requests) == calls


def test_it_takes_the_users_flush_settings_and_leaves_their_memory_alone(
    folder, model, tmp_path, monkeypatch
):
    home = tmp_path / "home"
    (home / "workspace/memory").mkdir(parents=True)
    (home / "workspace/memory/2026-02-01.md").write_text("- We back up nightly with restic to Tromsø.\n")
    ours = {"compaction": {"memoryFlush": {"prompt": "Keep every pet's name."}}}
    (home / "openclaw.json").write_text(json.dumps({"plugins": {"entries": {"memflush": {"config": ours}}}}))
    monkeypatch.setenv("OPENCLAW_STATE_DIR", str(home))
    before = {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}
    model.always(OpenAI.says(reply((BACKUP, BACKUP))))

    cards = [figures(folder, "--workspace", home / "workspace") for _ in range(2)]

    assert [card["recall"]["count"] for card in cards] == [1, 1]
    sent = json.dumps(model.requests[0].body, ensure_ascii=False)
    assert "Keep every pet's name." in sent
    assert "Tromsø" not in sent
    assert {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")} == before


def test_a_meeting_is_matched_by_its_turns_and_credited_to_its_annotators(tmp_path, model):
    (tmp_path / "kettle.json").write_text(json.dumps(MEETING))
    items = [
        ("Make the body of steel.", "the body of it, I say steel"),
        ("A bamboo lid.", "the lid from bamboo"),
    ]
    model.always(OpenAI.says(reply(*items)))

    card = figures(tmp_path)

    assert [miss["text"] for miss in card["misses"]] == ["The kettle will have a bamboo lid."]
    assert card["labelled_by"] == ["the AMI Consortium's annotators"]


def test_a_failure_counts_even_if_the_next_try_gets_through(folder, model, monkeypatch):
    monkeypatch.setattr(runner, "backoff", lambda failures: 0)
    answers = iter([error(500, "Out of order."), OpenAI.says(reply((BACKUP, BACKUP)))])
    model.respond = lambda body: next(answers)

    card = figures(folder)

    assert (len(card["failures"]), card["calls"], card["recall"]["count"]) == (1, 2, 1)


def test_a_model_that_always_fails_ends_the_run_early(folder, model):
    add_case(add_case(folder, "second"), "third")
    model.always(error(401, "Wrong key."))

    card = figures(folder, exit_code=1)

    assert "Wrong key" in card["error"]
    assert [Path(file).name for file in card["not_tried"]] == ["third.jsonl"]
    assert (card["recall"]["count"], card["recall"]["of"]) == (0, 4)


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("shop.labels.json", "{", "is not JSON"),
        ("shop.labels.json", LABELS | {"items": [{"kind": "fact", "quote": "A dog."}]}, "no message holds"),
        ("shop.labels.json", LABELS | {"items": [{"kind": "fact", "quote": CAT, "needle": "?"}]}, "anything"),
        ("lonely.labels.json", LABELS, "has no lonely.jsonl"),
        ("shop.jsonl", "Dear diary", "transcript"),
        ("other.json", [], "is not an AMI meeting"),
        ("other.json", MEETING | {"links": {}}, "one list for each"),
    ],
)
def test_a_bad_file_is_named_before_anything_is_sent(folder, model, name, content, complaint):
    add_case(folder, "earlier")
    (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))

    message = figures(folder, exit_code=2)["error"]

    assert str(folder / name) in message
    assert complaint in message
    assert not model.requests


@pytest.mark.parametrize("name", ["", "absent"])
def test_a_folder_without_labels_is_named(tmp_path, name):
    assert str(tmp_path / name) in figures(tmp_path / name, exit_code=2)["error"]


@pytest.mark.parametrize("name", ["host", "gpt"])
def test_a_model_that_it_cannot_reach_is_refused_before_the_question(folder, name):
    assert "Send them?" not in score(folder, model=name, exit_code=2).output


def test_the_fixtures_can_be_scored_with_no_key_no_config_and_no_question(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENCLAW_STATE_DIR", str(tmp_path / "absent"))

    card = json.loads(score(FIXTURES, "--json", model="local").stdout)

    assert card["transcripts"] == len(list(FIXTURES.glob("*.jsonl")))
    assert card["recall"]["count"] > 0


@pytest.mark.parametrize("labels", sorted(FIXTURES.glob("*.labels.json")), ids=lambda path: path.name)
def test_each_label_of_the_fixtures_quotes_its_line(labels):
    lines = labels.with_name(labels.name.replace(".labels.json", ".jsonl")).read_text("utf-8").splitlines()
    items = json.loads(labels.read_text("utf-8"))["items"]

    assert [item for item in items if item["quote"] not in lines[item["line"] - 1]] == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_labels_may_be_saved_as_windows_saves_them(folder, encoding):
    as_utf8 = score(folder, model="local").stdout
    (folder / "shop.labels.json").write_text(json.dumps(LABELS), encoding)

    assert score(folder, model="local").stdout == as_utf8
