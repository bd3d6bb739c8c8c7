"""All that a release offered is still there. Adding to it fails nothing here."""

import json
import subprocess
import sys
from itertools import takewhile
from pathlib import Path

import pytest

from memflush import InputError, MemflushError, Memory, __version__
from tests.builders import Transcript
from tests.released.describe import SECTIONS, describe
from tests.released.programs import RELEASES

SURFACES = {path.parent.name: json.loads(path.read_bytes()) for path in RELEASES.glob("*/surface.json")}


def lost_words(name, then, now):
    """What a caller must give may shrink but not grow. With all else it is the other way round."""
    if name.endswith(" requires"):
        return [f"now needs {word}" for word in now if word not in then]
    return [f"lost {word}" for word in then if word not in now]


def broken_calls(name, then, now):
    """A signature reads `query limit= *rest key=`, in which `=` marks a default."""

    def positional(words):
        return [word.rstrip("=") for word in takewhile(lambda word: word[0] != "*", words)]

    def gathers(words):
        return any(word[0] == "*" and word[1:2].isalpha() for word in words)

    old, new = positional(then), positional(now)
    faults = [f"lost {word}" for word in then if word != "*" and not {word, f"{word}="} & set(now)]
    faults += [f"now needs {word}" for word in now if word not in then and word[0] != "*" and word[-1] != "="]
    if old != (new if gathers(then) else new[: len(old)]):
        faults.append(f"the order is now {new}")
    return faults


@pytest.mark.parametrize("section", SECTIONS)
def test_nothing_that_was_released_is_lost(section):
    current = describe(section)
    compare = broken_calls if section == "signatures" else lost_words
    faults = [
        f"{release}: {name}: {fault}"
        for release, surface in SURFACES.items()
        for name, words in surface.get(section, {}).items()
        for fault in (compare(name, words.split(), current[name].split()) if name in current else ["is gone"])
    ]
    assert not faults, "\n".join(faults)


def test_every_recorded_section_is_compared():
    assert "0a722a5" in SURFACES
    assert all(surface.keys() <= SECTIONS.keys() for surface in SURFACES.values())


@pytest.mark.parametrize(
    ("then", "now", "works"),
    [
        ("a b= * c=", "a b= d= * e= c=", True),
        ("a * c", "a= c=", True),
        ("a b=", "a b", False),
        ("a b=", "a d= b=", False),
        ("a b=", "a * b=", False),
        ("a", "a * d", False),
        ("a", "a /", False),
        ("* c=", "* d=", False),
        ("*files", "first= *files", False),
    ],
)
def test_a_signature_may_grow_only_in_ways_that_old_calls_survive(then, now, works):
    assert (not broken_calls("f", then.split(), now.split())) is works


@pytest.mark.parametrize(
    "program", [[sys.executable, "-m", "memflush"], [Path(sys.executable).with_name("memflush")]]
)
def test_both_entry_points_run(program):
    assert __version__ in subprocess.check_output([*program, "--version"], text=True)


def test_a_program_with_the_local_model_runs(tmp_path):
    said = Transcript().turn("We decided to run the staging server on port 8265.").write(tmp_path / "s.jsonl")
    with Memory(tmp_path / "workspace") as memory:
        assert memory.replay(said, model="local").model == "local"
        assert "8265" in memory.search("staging port", limit=6, max_tokens=1000)[0].text
        brief = memory.recall("Which port did we decide to run the staging server on?").text.strip()
        assert brief.startswith("<memflush-memory>")
        assert brief.endswith("</memflush-memory>")
        with pytest.raises(InputError):
            memory.replay(tmp_path / "missing.jsonl")
    assert issubclass(InputError, MemflushError)
