"""The two packages that `scripts/build.py` makes. tests/gateway installs the npm one."""

import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from uv import find_uv_bin

from memflush.setup.openclaw import adapter
from memflush.version import __version__
from scripts import build

OUTSIDE = dict(os.environ)
"""Before a fixture empties it, since it says where packages come from."""


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return build.build_wheel(tmp_path_factory.mktemp("dist"))


def test_the_package_has_the_wheels_version_and_what_clawhub_asks_for(wheel):
    with tarfile.open(build.build_package(wheel.parent, wheel)) as tarball:
        package = json.load(tarball.extractfile("package/package.json"))
        assert tarball.extractfile(f"package/python/{wheel.name}").read() == wheel.read_bytes()

    assert package["version"] == wheel.name.split("-")[1] == __version__
    assert package["openclaw"]["compat"]["pluginApi"] and package["openclaw"]["build"]["openclawVersion"]
    assert not {"private", "scripts", "dependencies"} & package.keys()


def test_the_lock_is_of_these_dependencies_and_a_new_one_stops_the_build(tmp_path, monkeypatch):
    assert build.LOCK.read_text().startswith(build.lock_heading())

    project = (build.ROOT / "pyproject.toml").read_text()
    (tmp_path / "pyproject.toml").write_text(project.replace('"tzdata",', '"tzdata", "six",'))
    monkeypatch.setattr(build, "ROOT", tmp_path)
    monkeypatch.setattr(sys, "argv", ["build.py"])
    with pytest.raises(SystemExit, match="--lock"):
        build.main()


def test_as_a_tool_of_uv_it_takes_over_an_earlier_install(wheel, host, tmp_path):
    host.install()
    (host.adapter / "index.js").write_text("// an older version")
    places = {"UV_TOOL_DIR": str(tmp_path / "tools"), "UV_TOOL_BIN_DIR": str(tmp_path / "bin")}
    command = [find_uv_bin(), "tool", "install", "--quiet", "--python", sys.executable, wheel]
    subprocess.run(command, env=OUTSIDE | places, check=True)
    subprocess.run(["memflush", "install", "--yes", "--no-fetch"], check=True)

    python = host.read()["plugins"]["entries"]["memflush"]["config"]["python"]
    assert Path(python).is_relative_to(tmp_path / "tools")
    assert adapter.is_current(host.adapter)
