import pytest

from tests.desk import Desk, every_decision
from tests.promises.orchard import ASH, ELM, flushed, id_of


@pytest.fixture
def saved(desk):
    """Of two live items with cues, a dropped one, a pending message and a note of the user's."""
    desk.model.script = lambda prompt: [
        each | {"when": [f"cue for {each['text']}"]} for each in every_decision(prompt)
    ]
    desk.watch(flushed().turn(ASH))
    desk.memory.curator.judge(id_of(desk, ELM), "drop")
    (desk.workspace / "USER.md").write_bytes("Mai живёт в Huế.\r\n".encode())
    desk.clock.now += 60
    return desk.memory.backup(desk.folder / "memory.zip").file


@pytest.fixture
def far(tmp_path):
    """Another machine."""
    desk = Desk(tmp_path / "far away", tmp_path / "far state")
    desk.clock.now += 600
    yield desk
    desk.close()
