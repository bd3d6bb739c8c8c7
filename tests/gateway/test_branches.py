"""Rewind, fork and switch of branch, and a host that keeps its state and its sessions elsewhere."""

import json

from tests.gateway.gateway import Gateway
from tests.gateway.loopback import eventually

CHATTER = "Topic weather. " + "The clouds drift over the hill and the afternoon goes slowly by. " * 125


def entry_id(gateway, session, text):
    messages = gateway.request("chat.history", sessionKey=session)["messages"]
    return next(m["__openclaw"]["id"] for m in messages if m["role"] == "user" and text in json.dumps(m))


def when_idle(gateway, method, **params):
    """The host refuses a change of branch until it has wound up the last turn."""

    def accepted():
        try:
            results.append(gateway.request(method, **params))
        except AssertionError as refusal:
            if "while the agent is working" not in str(refusal):
                raise
        return results

    results = []
    eventually(accepted, method)
    return results[0]


def compact(gateway, session):
    gateway.say(session, CHATTER)
    gateway.say(session, "/compact")


def opening_of(gateway, model, session):
    gateway.say(session, f"Topic weather. Good morning, {session}.")
    return model.seen("chat", f"Good morning, {session}.")[-1].standing


def test_a_rewind_takes_a_decision_back_and_a_switch_restores_it(gateway, model, session):
    shared, taken, instead = "build the gazebo of larch", "roof the gazebo in slate", "tile the gazebo"
    gateway.say(session, f"We decided to {shared}.")
    gateway.say(session, f"We decided to {taken}.")
    gateway.say(session, "/flush")
    gateway.wait_for_note(taken)

    when_idle(gateway, "sessions.rewind", sessionKey=session, entryId=entry_id(gateway, session, taken))
    gateway.say(session, f"We decided to {instead}.")
    request = model.seen("chat", instead)[-1]
    assert taken not in request.standing + request.brief
    compact(gateway, session)
    gateway.wait_for_note(instead)

    opening = opening_of(gateway, model, f"{session}-next")
    assert (shared in opening, taken in opening, instead in opening) == (True, False, True)
    assert taken not in gateway.run("memflush", "search", "--agent", "main", "gazebo slate")

    branches = gateway.request("sessions.branches.list", sessionKey=session)["branches"]
    (left,) = (branch["leafEntryId"] for branch in branches if not branch["active"])
    when_idle(gateway, "sessions.branches.switch", sessionKey=session, leafEntryId=left)
    gateway.say(session, "Topic weather. It clears.")
    assert [gateway.notes().count(text) for text in (shared, taken, instead)] == [1, 1, 0]

    fork = when_idle(gateway, "sessions.fork", sessionKey=session, entryId=entry_id(gateway, session, taken))
    gateway.say(fork["sessionKey"], "Topic weather. It hails.")
    assert [gateway.notes().count(text) for text in (shared, taken)] == [1, 1]


class Profiled(Gateway):
    """Only the flag tells the gateway where its state is. Our commands are told by the variable."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.state = self.state.rename(self.home / ".openclaw-work")
        self._config = self.state / "openclaw.json"
        self.environment["OPENCLAW_STATE_DIR"] = str(self.state)

    def _spawn(self, program, *arguments, **streams):
        if program == "node":
            return super()._spawn(program, *arguments, **streams)
        unset = ("env", "-u", "OPENCLAW_STATE_DIR")
        return super()._spawn(*unset, program, "--profile", "work", *arguments, **streams)


def test_a_profile_with_a_session_store_of_its_own(openclaw, model, tmp_path):
    decision, session = "We decided to glaze the orangery in June.", "agent:main:orangery"
    elsewhere = {
        "session": {"store": "~/talk/sessions.json"},
        "agents": {"ownership": "explicit", "entries": {"scribe": {}}},
    }
    with Profiled(openclaw, tmp_path, model, elsewhere) as host:
        host.install()
        host.start()
        host.say("agent:scribe:main", "Remember this: the quills lie in the bureau.")
        host.say(session, decision)
        compact(host, session)
        host.wait_for_note(decision)

        assert decision in opening_of(host, model, f"{session}-next")
        scribes = host.state / "workspace-scribe/memory"
        eventually(lambda: any("quills" in note.read_text() for note in scribes.glob("*.md")), "its note")
        assert "quills" not in host.run("memflush", "search", "--agent", "main", "quills bureau")
        found = {path.name for path in (tmp_path / "talk").glob("*.sqlite")}
        assert found == {"openclaw-agent.sqlite", "openclaw-agent.scribe.sqlite"}
