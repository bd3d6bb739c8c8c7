"""OpenClaw's own flush, when the user turns the plugin off and on with OpenClaw's own commands."""

import threading

import pytest

from memflush.config.tree import lookup
from memflush.setup.openclaw import switch
from memflush.setup.openclaw.site import Site
from memflush.setup.openclaw.takeover import HOST_FLUSH
from tests.gateway.loopback import eventually

HOOKS = {"internal": {"entries": {"session-memory": {"enabled": True}}}}


def set_entry(host, entry):
    host.write(host.read() | {"plugins": {"entries": {"memflush": entry}}})


def follow(host):
    now = threading.Event()
    now.set()
    switch.follow(host.state, now)


@pytest.fixture
def entry(host):
    host.write({"hooks": HOOKS})
    host.install()
    return host.read()["plugins"]["entries"]["memflush"]


def test_the_hosts_flush_and_hook_are_on_while_the_plugin_is_disabled(host, entry):
    installed = host.read()
    for _ in range(2):
        set_entry(host, entry | {"enabled": False})
        follow(host)
        assert (host.read()["hooks"], "agents" in host.read()) == (HOOKS, False)
        set_entry(host, entry)
        follow(host)
        assert host.read() == installed
    host.uninstall()
    assert host.read() == {"hooks": HOOKS}


def test_after_the_hosts_uninstall_a_new_install_must_ask_again(host, entry):
    set_entry(host, {"enabled": False})
    follow(host)
    set_entry(host, {"enabled": True})
    follow(host)
    assert lookup(host.read(), HOST_FLUSH) is None


def test_a_flush_that_the_user_turns_on_beside_ours_stays_on(host, entry):
    host.write(host.read() | {"agents": {}})
    follow(host)
    assert host.read()["agents"] == {}


def test_nothing_is_written_while_the_host_still_changes_the_config(host, entry):
    set_entry(host, entry | {"enabled": False})
    seen = []

    class Busy:
        def wait(self, _):
            seen.append(lookup(host.read(), HOST_FLUSH))
            set_entry(host, {"enabled": False})

    switch.follow(host.state, Busy())
    assert (seen, lookup(host.read(), HOST_FLUSH)) == ([False, False], None)


def test_the_waiting_process_acts_at_once_if_it_is_ended_with_the_gateway(host, entry, monkeypatch):
    started, popen = [], switch.subprocess.Popen
    monkeypatch.setattr(switch.subprocess, "Popen", lambda *args, **how: started.append(popen(*args, **how)))
    switch.follow_later(Site.find())
    assert started == []

    set_entry(host, {"enabled": False})
    switch.follow_later(Site.find())
    eventually((host.state / "memflush/setup/switch.log").read_text, "it to wait")
    started[0].terminate()
    assert (started[0].wait(), lookup(host.read(), HOST_FLUSH)) == (0, None)
