import pytest
from click.testing import CliRunner

from memflush.frontends.cli import main


@pytest.fixture
def run(desk):
    def run(*arguments, input=None):
        arguments = [*map(str, arguments), "--config", str(desk.config)]
        return CliRunner().invoke(main, arguments, input=input, catch_exceptions=False)

    return run
