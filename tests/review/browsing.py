"""The real command in a child process, and a real Chromium to look at its page."""

import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
INSTALL = "Chromium is not on PATH. Install it: apt-get install chromium"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
OPENED = "main[aria-busy=false]"
"""Matches once the first items, the selected one's source and the chart are drawn."""
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}

expect.set_options(timeout=20_000)


def selected(page):
    return page.locator(".row[aria-current]")


@contextmanager
def visiting(browser, url, **context):
    """The opened page. A script error, or a request to anywhere else, fails the test."""
    errors = []
    with browser.new_context(**context) as window:
        page = window.new_page()
        page.on("pageerror", lambda error: errors.append(error.message))
        page.on("console", lambda line: "Policy" in line.text and errors.append(line.text))
        page.on("request", lambda sent: sent.url.startswith(url.partition("?")[0]) or errors.append(sent.url))
        page.goto(url)
        page.wait_for_selector(OPENED)
        yield page
    assert errors == []


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=[*QUIET, "--disable-gpu"])
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def reviewing(*options, environment=None):
    """The address that `memflush review` prints, for as long as it runs."""
    command = [sys.executable, "-m", "memflush", "review", "--no-open", *map(str, options)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            yield re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.terminate()
            process.wait(30)
    assert process.returncode == 0
