"""No test sees the user's OpenClaw, keys or caches, and in CI none may skip."""

import os
import time

import pytest
from hypothesis import HealthCheck, settings

from tests.desk import Desk

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

NOBODY_LISTENS = "http://127.0.0.1:9"


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    for name in list(os.environ):
        if name.startswith(("OPENCLAW_", "OPENAI_", "ANTHROPIC_")) or name.endswith("_API_KEY"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("OPENCLAW_STATE_DIR", str(tmp_path_factory.mktemp("state")))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))
    monkeypatch.setenv("OPENAI_BASE_URL", NOBODY_LISTENS)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", NOBODY_LISTENS)
    monkeypatch.setenv("TZ", "UTC")
    time.tzset()


@pytest.fixture
def desk(isolated, tmp_path):
    desk = Desk(tmp_path)
    yield desk
    desk.close()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _without_skips((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _without_skips((yield))


def _without_skips(report):
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"No test may skip in CI. {report.longrepr[-1]}"
    return report
