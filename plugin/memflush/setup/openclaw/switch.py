"""Has OpenClaw's own flush follow `openclaw plugins disable`, `uninstall` and `enable`.

The host tells a plugin of none of them, but a running gateway stops or starts it. Its command fails if the
config changes meanwhile, so a process of our own waits for the end, which the plugin does not live to see.
"""

import signal
import subprocess
import sys
import threading
from pathlib import Path

from memflush.setup.openclaw.apply import apply
from memflush.setup.openclaw.plan import plan_switch
from memflush.setup.openclaw.site import Site

_QUIET_SECONDS = 20


def follow_later(site: Site) -> None:
    if not plan_switch(site).changes or site.is_read_only:
        return
    with (site.folder / "switch.log").open("wb") as log:
        command = [sys.executable, "-P", "-m", __name__, str(site.state_dir)]
        subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True)


def follow(state_dir: Path, must_end: threading.Event) -> None:
    """Once the config has been still for a while."""
    before, site = None, Site.find(state_dir=state_dir)
    while site.contents != before:
        must_end.wait(_QUIET_SECONDS)
        before, site = site.contents, Site.find(state_dir=state_dir)
    plan = plan_switch(site)
    apply(plan, validate=False)
    print(*plan.changes, sep="\n")


if __name__ == "__main__":
    # A service manager that restarts the gateway ends this process with it.
    terminated = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: terminated.set())
    print("Waiting for OpenClaw to finish.", flush=True)
    follow(Path(sys.argv[1]), terminated)
