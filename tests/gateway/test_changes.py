"""What a look for news relies on in the real host's store."""

from memflush.transcripts.openclaw import host_store
from memflush.transcripts.openclaw.host_store import HostStore


def test_rowids_tell_which_sessions_the_host_has_written_to(gateway, session, monkeypatch):
    monkeypatch.setattr(host_store, "_OVERLAP", 0)
    store = HostStore(gateway.state / "agents/main/agent/openclaw-agent.sqlite", "main")
    gateway.say(f"{session}-quiet", "Topic weather. It drizzles.")
    gateway.say(session, "Topic weather. It clears.")

    for text in ("Topic weather. It hails.", "/new"):
        mark, _ = store.changes_since([])
        gateway.say(session, text)
        _, changed = store.changes_since(mark)

        assert changed is not None
        keys = {each.session.key for each in store.sessions(changed)}
        assert session in keys
        assert f"{session}-quiet" not in keys
