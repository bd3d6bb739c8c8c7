import os
import subprocess

import pytest

from tests.gateway.host import HOW_TO_GET, node_major


@pytest.fixture
def node():
    if node_major() < 24:
        pytest.skip(f"needs Node 24 on PATH: {HOW_TO_GET}")

    def run(*arguments, **variables):
        done = subprocess.run(
            ["node", *arguments], env=os.environ | variables, capture_output=True, text=True, timeout=180
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run
