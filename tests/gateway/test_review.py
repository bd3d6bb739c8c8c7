"""The review page beside a running gateway."""

import subprocess

import pytest
from playwright.sync_api import expect

from tests.gateway.loopback import eventually
from tests.review import browsing


@pytest.fixture(scope="module")
def page(gateway):
    if not browsing.CHROMIUM:
        pytest.skip(browsing.INSTALL)
    with (
        browsing.chromium() as browser,
        browsing.reviewing("--workspace", gateway.workspace(), environment=gateway.environment) as url,
        browsing.visiting(browser, f"{url}?view=all", **browsing.DESKTOP) as page,
    ):
        yield page


def row(page, words):
    """Other tests fill this workspace, and the list may be longer than a page."""

    def is_listed():
        page.evaluate("document.querySelector('#more:not([hidden])')?.click()")
        return page.locator(".row", has_text=words).count()

    eventually(is_listed, f"{words!r} on the page")
    return page.locator(".row", has_text=words)


def test_a_flush_arrives_while_an_item_is_being_edited(gateway, page, session):
    gateway.say(session, "We decided to tar the boathouse roof.")
    gateway.say(session, "/flush")
    row(page, "tar the boathouse roof").click()
    page.get_by_role("button", name="Edit").click()
    page.get_by_label("The item's text").fill("We decided to slate the boathouse roof.")

    gateway.say(session, "We decided to moor the punt by the willow.")
    gateway.say(session, "/flush")
    row(page, "moor the punt")
    page.get_by_role("button", name="Save", exact=True).click()

    expect(page.get_by_role("status")).to_contain_text("Edited")
    notes = gateway.notes()
    assert [notes.count(words) for words in ("tar the boathouse", "slate the", "moor the punt")] == [0, 1, 1]


def test_the_printed_reflush_goes_through_the_hosts_model(gateway, model, page, session):
    said = "We decided to plant quinces along the towpath."
    with model.flushing_with(lambda request: {"content": "NO_FLUSH"}):
        gateway.say(session, said)
        gateway.say(session, "/flush")
    assert said not in gateway.notes()

    page.get_by_role("button", name="Not saved").click()
    expect(page.locator("#detail")).to_contain_text(said)
    command = page.locator("#detail code").inner_text()
    done = subprocess.run(command, shell=True, env=gateway.environment, capture_output=True, timeout=120)

    assert done.returncode == 0, done.stderr
    assert len(model.seen("flush", said)) == 2 and gateway.notes().count(said) == 1
    page.get_by_role("button", name="To check").click()
    row(page, said)
