"""A CLI compacts its own context, and only an event of the adapter tells."""

import pytest

from memflush.service.background import Activity
from tests.builders import Transcript

DECISION = "We decided to tar the fence."


@pytest.mark.parametrize("session_id", ["s1", None])
def test_it_is_followed_by_a_flush_and_a_handoff(running, desk, session_id):
    def standing():
        return running.service.before_turn(running.owner, "Go on.", 0).standing

    transcript = Transcript().turn(DECISION)
    running.hear(transcript)
    assert DECISION not in desk.notes() + standing()

    running.service.hear(Activity("main", session_id, transcript.key, compacted_unseen=True))
    running.settle()

    assert DECISION in desk.notes()
    assert DECISION in standing()
