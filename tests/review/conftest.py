from contextlib import ExitStack

import pytest

from tests.review import browsing


@pytest.fixture(scope="module")
def browser():
    if not browsing.CHROMIUM:
        pytest.skip(browsing.INSTALL)
    with browsing.chromium() as browser:
        yield browser


@pytest.fixture
def review(browser, desk):
    """Runs the command on the desk's workspace, and opens its page."""

    def open_page(**context):
        url = stack.enter_context(browsing.reviewing("--config", desk.config))
        return stack.enter_context(browsing.visiting(browser, url, **context))

    with ExitStack() as stack:
        yield open_page
