"""The Python child: one while the host runs, and none after it."""

import shlex
import sys

import pytest

from tests.gateway.gateway import CHILD_MODULE
from tests.gateway.loopback import eventually
from tests.gateway.model import ACKNOWLEDGEMENT
from tests.gateway.telegram import OWNER


def plugin_config(**settings):
    return {"plugins": {"entries": {"memflush": {"config": settings}}}}


def wait_for_new_child(gateway, old):
    eventually(lambda: [c for c in gateway.children() if c not in old], "a new child", seconds=90)


def assert_saves(gateway, session, sentence):
    gateway.say(session, f"Remember this: {sentence}.")
    gateway.wait_for_note(sentence)
    assert len(gateway.children()) == 1


def test_a_crashed_child_is_replaced_and_can_use_the_hosts_model(gateway, session):
    (child,) = gateway.children()
    child.kill()

    assert gateway.say(session, "We decided to grease the drawbridge.") == ACKNOWLEDGEMENT
    assert_saves(gateway, session, "the moat is drained in March")
    assert "grease the drawbridge" in gateway.notes()
    assert "was ended by SIGKILL" in gateway.log()


def test_a_change_to_the_hosts_settings_replaces_the_child(gateway, session):
    old = gateway.children()
    gateway.reload({"agents": {"defaults": {"userTimezone": "Etc/UTC"}}})
    wait_for_new_child(gateway, old)

    assert_saves(gateway, session, "the belfry clock runs fast")


def no_interpreter(folder):
    return "/no/such/python", "cannot run /no/such/python"


def another_version(folder):
    program = (
        "import runpy, memflush.version; memflush.version.__version__ = '99.0.0';"
        f"runpy.run_module('{CHILD_MODULE}', run_name='__main__')"
    )
    python = folder / "python"
    python.write_text(f"#!/bin/sh\nexec {shlex.join([sys.executable, '-P', '-c', program])}\n")
    python.chmod(0o755)
    return str(python), "the Python package is 99.0.0"


@pytest.mark.parametrize(("fault", "chore"), [(no_interpreter, "flue"), (another_version, "vestry")])
def test_the_chat_goes_on_without_python_and_a_reload_mends_it(
    gateway, telegram, session, tmp_path, fault, chore
):
    python, complaint = fault(tmp_path)
    earlier = len(telegram.received(OWNER))
    gateway.reload(plugin_config(python=python))
    try:
        eventually(lambda: complaint in gateway.log(), "the complaint", seconds=90)
        assert telegram.say(OWNER, "Hello") == ACKNOWLEDGEMENT
        eventually(lambda: "is not running" in "".join(telegram.received(OWNER)[earlier:]), "the notice")
        assert gateway.say(session, f"We decided to sweep the {chore}.") == ACKNOWLEDGEMENT
        assert complaint in gateway.say(session, "/memflush")
        assert gateway.log().count(complaint) == 1
        assert not gateway.children()
    finally:
        gateway.reload(plugin_config(python=sys.executable))
        wait_for_new_child(gateway, [])

    assert_saves(gateway, session, f"the {chore} is swept on Fridays")
    assert f"sweep the {chore}" in gateway.notes()


def test_sigkill_and_a_one_shot_run_leave_no_orphan_and_lose_nothing(gateway, model, session):
    one_shot = f"{session}-once"
    gateway.say(session, "We decided to salt the causeway.")
    with model.holding_flushes():
        gateway.say(session, "/new")
        eventually(lambda: model.seen("flush", "salt the causeway"), "the flush to begin")
        gateway.kill()
        try:
            eventually(lambda: not gateway.children(), "the child to exit in mid-call", seconds=15)
            output = gateway.say_once(one_shot, "We decided to ferry the goats.\nLook up: causeway")
            eventually(lambda: not gateway.children(), "the one-shot's child to exit", seconds=15)
        finally:
            gateway.start()

    assert "salt the causeway" in output
    gateway.wait_for_note("salt the causeway")
    gateway.say(one_shot, "/new")
    gateway.wait_for_note("ferry the goats")
    assert gateway.notes().count("salt the causeway") == 1
