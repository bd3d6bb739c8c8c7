"""For any order of turns, compactions, resets, failures and restarts, every message is accounted for."""

import shutil
import tempfile
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from tests.builders import Transcript, sender
from tests.desk import Desk, every_decision, outage

SESSION = st.sampled_from([0, 1])


class Gateway(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.desk = Desk(self.folder, self.folder / "state")
        self.chats = [Transcript("a"), Transcript("b", "agent:main:telegram:group:-5")]
        self.decisions = []
        self.messages = 0

    @rule(
        session=SESSION, tokens=st.sampled_from([0, 900, 190_000]), by=st.sampled_from([None, sender("22")])
    )
    def turn(self, session, tokens, by):
        self.decisions.append(f"We decided on step {len(self.decisions)}.")
        self.messages += 2
        self.desk.watch(self.chats[session].turn(self.decisions[-1], tokens=tokens, by=by))

    @rule(session=SESSION)
    def heartbeat(self, session):
        self.messages += 2
        self.desk.watch(self.chats[session].turn("Read HEARTBEAT.md.", "HEARTBEAT_OK"))

    @rule(session=SESSION, how=st.sampled_from([Transcript.compaction, Transcript.reset]))
    def lose_context(self, session, how):
        self.desk.watch(how(self.chats[session]))

    @rule(script=st.sampled_from([every_decision, outage, lambda prompt: '{"items": [{"ki']))
    def change_model(self, script):
        self.desk.model.script = script

    @rule(seconds=st.sampled_from([20, 3600]))
    def wait(self, seconds):
        self.desk.clock.sleep(seconds)
        self.desk.watch()

    @rule(lose_journal=st.booleans())
    def restart(self, lose_journal):
        self.desk.close()
        if lose_journal:
            shutil.rmtree(self.desk.store.folder)
        self.desk.restart()
        self.desk.watch()

    @invariant()
    def every_message_is_in_one_state_and_the_state_is_true(self):
        assert sum(self.desk.store.ledger.count_by_state().values()) == self.messages
        notes = self.all_notes()
        states = dict(map(tuple, self.desk.store.journal.db.rows("SELECT text, state FROM messages")))
        for decision in self.decisions:
            assert (states[decision], notes.count(decision)) in [("pending", 0), ("flushed", 1)]

    def teardown(self):
        self.desk.model.script = every_decision
        assert self.desk.memory.flush(model="host").pending_messages == 0
        assert [self.all_notes().count(decision) for decision in self.decisions] == [1] * len(self.decisions)
        self.desk.close()
        shutil.rmtree(self.folder)

    def all_notes(self):
        return "".join(path.read_text("utf-8") for path in self.desk.workspace.rglob("*.md"))


TestGateway = Gateway.TestCase
TestGateway.settings = settings(max_examples=25, stateful_step_count=30)
