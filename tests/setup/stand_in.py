"""Plays the `openclaw` command for the calls that set-up makes. Variables named STAND_IN_* steer it."""

import json
import os
import shutil
import sys
from pathlib import Path

state = Path(os.environ["OPENCLAW_STATE_DIR"])
call = " ".join(sys.argv[1:3])
installed = state / "extensions/memflush"

if call == os.environ.get("STAND_IN_FAILS"):
    sys.exit("OpenClaw config is invalid" if call == "config validate" else "blocked by the install policy")
if call == "--version":
    print("OpenClaw", os.environ.get("STAND_IN_VERSION", "2026.9.6"))
if call == "plugins install":
    shutil.copytree(sys.argv[3], installed, dirs_exist_ok=True)
if call == "plugins uninstall":
    shutil.rmtree(installed)
if call.startswith("plugins") and "STAND_IN_GATEWAY" in os.environ:
    import json5

    config = state / "openclaw.json"
    config.write_text(json.dumps(json5.loads(config.read_text()) | {"meta": {"touched": call}}))
