"""Install, uninstall and the doctor, where the host has installed the npm package."""

import json
import shutil
import sys

import pytest

from memflush.doctor import plugin
from memflush.setup.openclaw import adapter


@pytest.fixture
def packaged(host, monkeypatch):
    """As `plugin/openclaw/bootstrap.js` leaves it, with this process running from its environment."""
    adapter.copy_to(host.adapter)
    (host.adapter / "python").mkdir()
    environment = host.state / "tools/memflush/python-1-a"
    (environment / "bin").mkdir(parents=True)
    (environment / "bin/python").write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    (environment / "bin/python").chmod(0o755)
    environment.with_name("current").symlink_to(environment)
    environment.with_name("plugin-folder").write_text(str(host.adapter))
    monkeypatch.setattr(sys, "prefix", str(environment))
    host.write({"plugins": {"entries": {"memflush": {"enabled": True}}}})
    return host


def test_install_only_grants_and_links_the_command_and_uninstall_takes_it_all_away(packaged, tmp_path):
    link = tmp_path / ".local/bin/memflush"
    packaged.write({"plugins": {"entries": {"memflush": {"config": {"python": "/of/an/earlier/install"}}}}})
    packaged.install()

    assert packaged.read()["plugins"]["entries"]["memflush"]["config"] == {}
    assert (packaged.adapter / "python").exists()
    assert link.readlink() == packaged.state / "tools/memflush/current/bin/memflush"
    assert {check.level for check in plugin.checks(plugin.Installation.at(packaged.path))} == {"ok"}
    assert json.loads(packaged.install("--json").stdout)["changes"] == []

    packaged.uninstall()
    assert "agents" not in packaged.read()
    assert not (link.is_symlink() or (packaged.state / "tools/memflush").exists())


def test_another_memflush_command_stays(packaged, tmp_path):
    other = tmp_path / ".local/bin/memflush"
    other.parent.mkdir(parents=True)
    other.write_text("from pipx")
    packaged.install()
    packaged.uninstall()
    assert other.read_text() == "from pipx"


def test_after_the_hosts_uninstall_with_no_gateway_ours_gives_the_flush_back(packaged):
    packaged.install()
    shutil.rmtree(packaged.adapter)
    packaged.write(packaged.read() | {"plugins": {"entries": {"memflush": {"enabled": False}}}})
    packaged.uninstall()
    assert "agents" not in packaged.read()


def test_an_install_from_another_python_replaces_the_package(packaged, monkeypatch):
    monkeypatch.setattr(sys, "prefix", "/elsewhere")
    assert "Replace the plugin" in packaged.install("--dry-run").stdout


@pytest.mark.parametrize("variable", ["OPENCLAW_CONFIG_READONLY", "OPENCLAW_NIX_MODE"])
def test_a_config_that_is_managed_elsewhere_gets_no_edit(packaged, monkeypatch, variable):
    monkeypatch.setenv(variable, "1")
    before = packaged.path.read_bytes()
    assert "allowConversationAccess: true" in packaged.install(exit_code=1).stderr
    assert packaged.path.read_bytes() == before
