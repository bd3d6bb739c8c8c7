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
    """Runs the command on the desk's workspace, and opens its page. A script error fails the test."""
    errors = []

    def open_page(**context):
        url = stack.enter_context(browsing.reviewing("--config", desk.config))
        page = stack.enter_context(browser.new_context(**context)).new_page()
        page.on("pageerror", lambda error: errors.append(error.message))
        page.on("console", lambda line: "Policy" in line.text and errors.append(line.text))
        page.on("request", lambda sent: sent.url.startswith(url) or errors.append(sent.url))
        page.goto(url)
        page.wait_for_selector(browsing.OPENED)
        return page

    with ExitStack() as stack:
        yield open_page
    assert errors == []
