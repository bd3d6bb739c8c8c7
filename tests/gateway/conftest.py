"""Fixtures for the tests that run the real OpenClaw."""

import pytest

from tests.gateway.host import HOW_TO_GET, find_openclaw


@pytest.fixture(scope="session")
def openclaw():
    """The path of the `openclaw` command. Node 24 is on PATH too."""
    return find_openclaw() or pytest.skip(f"needs Node 24 and openclaw on PATH: {HOW_TO_GET}")
