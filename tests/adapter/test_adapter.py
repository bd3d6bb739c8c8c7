"""The JavaScript adapter, under a pretend host and with a stand-in for Python."""

import json
import shlex
import sys
from pathlib import Path

from memflush.frontends.gateway.tools import TOOLS
from memflush.notes.item import Kind
from memflush.resources import bundled

HERE = Path(__file__).parent


def test_the_javascript_tests_pass(node, tmp_path):
    stand_in = tmp_path / "python"
    stand_in.write_text(f"#!/bin/sh\nexec {shlex.join([sys.executable, str(HERE / 'stand_in.py')])}\n")
    stand_in.chmod(0o755)

    report = node("--test", "--test-reporter=tap", HERE / "adapter.test.mjs", STAND_IN=str(stand_in))

    assert "# fail 0" in report


def test_the_manifest_the_adapter_and_python_agree_on_the_tools(node):
    surface = json.dumps((bundled("openclaw") / "surface.js").as_uri())
    described = json.loads(node("-e", f"import({surface}).then(s => console.log(JSON.stringify(s.TOOLS)))"))
    tools = {tool["name"]: tool["parameters"]["properties"] for tool in described}
    manifest = json.loads((bundled("openclaw") / "openclaw.plugin.json").read_text())

    assert list(tools) == manifest["contracts"]["tools"] == list(manifest["toolMetadata"]) == list(TOOLS)
    assert tools["memflush_remember"]["kind"]["enum"] == list(Kind)
