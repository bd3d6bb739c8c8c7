"""openclaw.json is read as the host reads it."""

from pathlib import Path

import pytest

from memflush.config.load import load_settings
from memflush.errors import InputError

GUIDE = Path(__file__).parents[2] / "fixtures/configs/published-guide.json"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_encodings_and_line_ends_read_the_same(state, encoding, line_end):
    text = GUIDE.read_text(encoding="utf-8").replace("\n", line_end)
    (state / "openclaw.json").write_bytes(text.encode(encoding))
    assert load_settings() == load_settings(config=GUIDE)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{\n  a: 1\n  b: 2\n}", "openclaw.json, line 3: not valid JSON5"),
        ("", "is empty"),
        ("[]", "must be an object"),
        ('{$include: "gone.json"}', "gone.json, which does not exist"),
        ('{$include: "openclaw.json"}', "includes itself"),
        ('{$include: "../other.json"}', "outside the config's folder"),
        ("{$include: 3}", "a path or a list of paths"),
    ],
)
def test_a_broken_file_is_explained(write, text, message):
    write(text)
    with pytest.raises(InputError, match=message):
        load_settings()


def test_includes_merge_objects_join_lists_and_lose_to_their_siblings(write):
    write({"memorySearch": {"$include": ["parts/a.json5", "b.json5"], "maxResults": 3}})
    write("{$include: 'c.json5', maxResults: 1}", "parts/a.json5")
    write("{paths: ['c'], backend: 'qmd'}", "parts/c.json5")
    write("{paths: ['b'], maxResults: 2}", "b.json5")
    search = load_settings().search
    assert (search.paths, search.backend, search.max_results) == (("c", "b"), "qmd", 3)


def test_an_include_may_be_in_a_folder_that_the_user_has_named(write, tmp_path, monkeypatch):
    (tmp_path / "other.json").write_text("{memorySearch: {maxResults: 2}}")
    write({"$include": "../other.json"})
    monkeypatch.setenv("OPENCLAW_INCLUDE_ROOTS", str(tmp_path))
    assert load_settings().search.max_results == 2


def test_a_bad_value_names_the_included_file_that_holds_it(write):
    write({"memorySearch": {"$include": "search.json"}})
    write({"maxResults": 0}, "search.json")
    with pytest.raises(InputError, match=r"search\.json: memorySearch\.maxResults is 0"):
        load_settings()


def test_variables_come_from_the_process_then_dotenv_then_the_config(write, monkeypatch):
    monkeypatch.setenv("MF_A", "process")
    write("MF_A=dotenv\nexport MF_B='dotenv'\n", ".env")
    write(
        {
            "env": {"vars": {"MF_A": "config", "MF_B": "config", "MF_KEY": "${MF_UNSET}"}, "MF_C": "config"},
            "memorySearch": {"paths": ["${MF_A}", "${MF_B}/${MF_C}", "$${MF_A}", "${MF_UNSET}", "${mf_a}"]},
        }
    )
    settings = load_settings()
    assert settings.search.paths == ("process", "dotenv/config", "${MF_A}", "${MF_UNSET}", "${mf_a}")
    assert settings.environment["MF_B"] == "dotenv"
    assert "MF_KEY" not in settings.environment


def test_a_named_config_must_exist(tmp_path):
    with pytest.raises(InputError, match=r"nowhere\.json"):
        load_settings(tmp_path, config=tmp_path / "nowhere.json")


def test_the_hosts_variables_move_the_config(write, state, monkeypatch):
    write({"memorySearch": {"maxResults": 1}}, "other/clawdbot.json")
    monkeypatch.setenv("OPENCLAW_STATE_DIR", "~/.openclaw/other")
    assert (load_settings().search.max_results, load_settings().state_dir) == (1, state / "other")
    monkeypatch.setenv("OPENCLAW_CONFIG_PATH", str(write({"memorySearch": {"maxResults": 2}}, "named.json")))
    assert load_settings().search.max_results == 2
