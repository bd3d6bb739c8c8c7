"""The real command in a child process, and a real Chromium to look at its page."""

import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
INSTALL = "Chromium is not on PATH. Install it: apt-get install chromium"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
OPENED = "main[aria-busy=false]"
"""Matches once the first items, the selected one's source and the chart are drawn."""


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=[*QUIET, "--disable-gpu"])
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def reviewing(*options):
    """The address that `memflush review` prints, for as long as it runs."""
    command = [sys.executable, "-m", "memflush", "review", "--no-open", *map(str, options)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.terminate()
            process.wait(30)
    assert process.returncode == 0
