"""Everyday jobs on the page, each by mouse at a desk and by touch on a phone.

The server runs in this process, so it has the desk's clock and starts at once.
"""

import re
import subprocess
from contextlib import ExitStack, contextmanager
from datetime import date
from threading import Thread

import pytest
from playwright.sync_api import expect

from memflush.frontends.pasting import Invocation
from memflush.frontends.review.server import ReviewServer
from tests.builders import Transcript
from tests.desk import item
from tests.review.browsing import DESKTOP, OPENED, PHONE, selected, visiting

TREES = "We decided on oak. We decided on elm. We decided on ash."


class Person:
    def __init__(self, page, has_touch):
        self.page, self.has_touch = page, has_touch
        self.text_box = page.get_by_label("The item's text")
        self.question = page.get_by_role("alertdialog")

    def touch(self, target):
        target.tap() if self.has_touch else target.click()

    def press(self, name, status=None):
        self.touch(self.page.get_by_role("button", name=name, exact=True))
        if status:
            expect(self.page.get_by_role("status")).to_contain_text(status)

    def pick(self, words):
        self.touch(self.page.locator(".row", has_text=words))
        expect(selected(self.page)).to_contain_text(words)

    def submit(self, label, text):
        self.page.get_by_label(label).fill(text)
        self.page.keyboard.press("Enter")

    def sees(self, *rows):
        expect(self.page.locator(".row .words")).to_contain_text(list(rows))
        expect(self.page.locator(".row")).to_have_count(len(rows))

    @contextmanager
    def before_the_page_follows(self):
        """The disk may change between two looks of the page."""
        seen = self.page.evaluate("import('./api.js').then((api) => api.call('revision'))")
        self.page.route("**/api/revision", lambda route: route.fulfill(json=seen))
        yield
        self.page.unroute("**/api/revision")


@pytest.fixture(params=[DESKTOP, PHONE], ids=["desktop", "phone"])
def sit_down(request, browser, desk):
    def sit_down():
        server = stack.enter_context(ReviewServer(desk.memory, Invocation.of(None, desk.config, None)))
        Thread(target=server.serve_forever, args=[0.01]).start()
        stack.callback(server.shutdown)
        page = stack.enter_context(visiting(browser, server.url, **request.param))
        width = request.param["viewport"]["width"]
        stack.callback(lambda: expect(page.locator("html")).to_have_js_property("scrollWidth", width))
        return Person(page, request.param is PHONE)

    with ExitStack() as stack:
        yield sit_down


def reword(desk, old, new, path="memory/2026-03-01.md"):
    note = desk.workspace / path
    note.write_text(note.read_text().replace(old, new))


def test_a_write_over_an_editors_text_shows_both_and_asks(desk, sit_down):
    desk.replay(Transcript().turn(TREES))
    me = sit_down()

    me.press("Edit")
    me.text_box.fill("We decided on red oak.")
    reword(desk, "on oak", "on white oak")
    me.sees("white oak", "elm", "ash")
    me.press("Save")
    expect(me.question.locator(".words")).to_have_text(["We decided on white oak.", "We decided on red oak."])
    me.press("Leave the note as it is")
    expect(me.text_box).to_have_value("We decided on red oak.")
    assert "white oak" in desk.notes()
    me.press("Save")
    me.press("Save mine", "Edited: We decided on red oak.")

    reword(desk, "red oak", "red oak, oiled")
    me.press("Undo")
    expect(me.question.locator(".words")).to_contain_text(["oiled", "white oak"])
    me.press("Leave the note as it is", "Nothing was changed")
    assert "oiled" in desk.notes()
    me.press("Undo")
    me.press("Undo all the same", "Undid the edit: We decided on white oak.")
    me.press("Undo", "oiled")

    me.pick("elm")
    with me.before_the_page_follows():
        reword(desk, "on elm", "on wych elm")
        me.press("Drop")
        expect(me.question.locator(".words")).to_have_text(["We decided on wych elm.", "We decided on elm."])
        me.press("Drop it all the same", "Dropped: We decided on wych elm.")


def test_the_page_follows_the_disk_and_an_open_edit_stays_with_its_item(desk, sit_down):
    chat = Transcript().turn(TREES).reset()
    desk.replay(chat)
    me = sit_down()
    me.pick("elm")
    me.press("Edit")
    me.text_box.fill("We decided on slippery elm.")

    desk.replay(chat.wait(days=1).turn("We decided on yew."))
    me.sees("yew", "oak", "elm", "ash")
    me.page.mouse.click(20, 600)
    me.page.mouse.wheel(0, 2_000)
    expect(me.text_box).to_be_in_viewport(ratio=1)
    me.press("Save", "Edited")
    me.sees("yew", "oak", "slippery elm", "ash")

    me.pick("ash")
    me.press("Edit")
    me.text_box.fill("We decided on mountain ash.")
    reword(desk, next(line for line in desk.notes().splitlines() if "on ash" in line), "")
    me.sees("yew", "oak", "slippery elm")
    expect(selected(me.page)).to_have_count(0)
    me.press("Save")
    expect(me.page.get_by_role("alert")).to_contain_text("no longer in the notes")
    me.press("Save", "Saved: We decided on mountain ash.")


def test_a_double_tap_drops_one_item_and_undo_acts_on_the_item_shown(desk, sit_down):
    desk.replay(Transcript().turn(TREES))
    me = sit_down()
    drop = me.page.get_by_role("button", name="Drop")
    box = drop.bounding_box()
    tap = me.page.touchscreen.tap if me.has_touch else me.page.mouse.click

    tap(box["x"] + 20, box["y"] + 20)
    tap(box["x"] + 20, box["y"] + 20)
    expect(me.page.get_by_role("status")).to_have_text("Dropped: We decided on oak.")
    tap(box["x"] + 20, box["y"] + 20)
    me.press("Next")
    expect(selected(me.page)).to_contain_text("elm")
    me.pick("elm")  # or the next tap would be the second of a double one
    me.press("Keep", "Kept: We decided on elm.")
    assert desk.texts() == ["We decided on elm.", "We decided on ash."]

    me.pick("ash")
    expect(me.page.get_by_role("button", name="Undo")).to_be_disabled()
    me.pick("oak")
    me.press("Undo", "Undid the drop: We decided on oak.")
    assert [each.verdict for each in desk.memory.items()] == [None, "kept", None]


def test_an_expired_item_says_so_and_cannot_be_promoted(desk, sit_down):
    desk.model.says(item("No drilling until 4 March.", kind="constraint", until="2026-03-04"))
    desk.replay(Transcript().turn("No drilling until 4 March."))
    desk.clock.sleep(9 * 86_400)
    me = sit_down()

    expect(selected(me.page).locator(".badge")).to_have_text("expired")
    expect(me.page.get_by_role("button", name="Promote")).to_be_disabled()


def test_what_a_flush_missed_is_saved_or_typed(desk, sit_down):
    desk.replay(Transcript().turn("The spare key hangs behind the barometer.", "Good to know."))
    me = sit_down()

    me.press("Not saved")
    me.touch(me.page.get_by_role("button", name="Save as item").first)
    expect(me.text_box).to_have_value("The spare key hangs behind the barometer.")
    me.press("Save", "Saved: The spare key")

    me.press("New item")
    me.text_box.fill("No <b>peanuts</b>.")
    me.page.get_by_role("dialog").get_by_label("Kind").select_option("constraint")
    me.page.get_by_role("dialog").get_by_label("Project").fill("Bakery")
    me.press("Save", "Saved: No <b>peanuts</b>.")

    key, rule = desk.memory.items(kind="fact") + desk.memory.items(kind="constraint", project="Bakery")
    assert "Good to know." in [each.text for each in desk.memory.expand(key.id).passages]
    assert (key.verdict, rule.verdict) == ("kept", "kept")


def test_undo_after_a_new_item_takes_that_back(desk, sit_down):
    desk.replay(Transcript().turn("We decided on oak."))
    me = sit_down()
    me.press("Drop", "Dropped: We decided on oak.")

    me.press("New item")
    me.text_box.fill("No peanuts.")
    me.press("Save", "Saved: No peanuts.")
    me.press("Undo", "Undid the add: No peanuts.")

    assert desk.texts() == []


def test_the_printed_reflush_can_be_pasted(desk, sit_down):
    desk.model.says()
    desk.replay(Transcript().turn("We decided to use restic for the backups."))
    me = sit_down()
    me.press("Not saved")

    command = me.page.locator("#detail code").inner_text()
    subprocess.run(f"{command} --model local", shell=True, check=True, capture_output=True)
    me.press("To check")
    me.sees("restic")


def test_a_hit_opens_its_item_and_a_miss_says_why(desk, sit_down):
    desk.replay(Transcript().turn("We decided on restic for the backups. We decided on oak."))
    me = sit_down()
    lead = me.page.locator("#lead")

    me.submit("Search memory", "restic backups")
    expect(lead).to_contain_text("The agent would recall this")
    expect(me.page.locator("mark")).to_contain_text("restic")
    me.press("Drop", "Dropped: We decided on restic")

    me.submit("Search memory", "restic for the backups")
    expect(lead).to_contain_text("It was dropped")
    expect(lead.locator("code")).to_contain_text(re.compile(r"memflush undo \w+ --config "))

    me.submit("Search memory", "The boiler is serviced in May.")
    expect(lead).to_contain_text("No conversation, note or text file")
    me.press("Add it as an item")
    me.press("Save", "Saved")
    expect(selected(me.page)).to_contain_text("The boiler is serviced in May.")


def test_filters_and_the_selection_live_in_the_address(desk, sit_down):
    desk.replay(Transcript().turn(TREES))
    desk.clock.sleep(30 * 86_400)
    desk.memory.curator.add("No peanuts.", "constraint", project="Bakery")
    me = sit_down()
    filters = me.page.get_by_role("form", name="Filters")

    me.press("All items")
    me.sees("peanuts")
    filters.get_by_label("Time").select_option("any")
    me.sees("peanuts", "oak", "elm", "ash")
    filters.get_by_label("Kind").select_option("decision")
    me.sees("oak", "elm", "ash")
    me.pick("elm")

    me.page.reload()
    me.page.wait_for_selector(OPENED)
    me.sees("oak", "elm", "ash")
    expect(selected(me.page)).to_contain_text("elm")
    expect(filters.get_by_label("Kind")).to_have_value("decision")

    me.page.go_back()
    filters.get_by_label("Project").select_option("Bakery")
    me.sees("peanuts")
    filters.get_by_label("Status").select_option("dropped")
    expect(me.page.locator("#nothing")).to_have_text("No item passes these filters.")


def test_the_rules_stand_against_their_budget_and_a_pin_makes_room(desk, sit_down):
    desk.configure(plugin={"recall": {"standingTokens": 90}})
    desk.replay(Transcript().turn("We decided on restic for the backups."))
    desk.clock.sleep(90 * 86_400)  # or it would be among the latest notes, which need no recall
    for number in range(12):
        desk.memory.curator.add(f"Never move crate {number} out of the cold store.", "constraint")
    left_out = desk.memory.context("").unfitted[-1]
    me = sit_down()

    me.press("Rules")
    expect(me.page.locator("#lead")).to_contain_text(re.compile(r"take [1-9]\d of 90 tokens"))
    expect(me.page.get_by_role("heading", name="No room in the budget")).to_be_visible()
    me.pick(left_out.text)
    me.press("Pin", "Pinned")
    expect(me.page.locator(".row").first).to_contain_text(left_out.text)

    me.submit("Try a prompt", "What did we decide on for the backups?")
    expect(me.page.locator("#rows li").first).to_contain_text(re.compile("the first message.*restic"))
    assert desk.store.index.recalls() == {}


def test_the_agenda_closes_a_task_and_takes_an_answer(desk, sit_down):
    desk.memory.curator.add("Who pays for the domain?", "open_question")
    desk.memory.curator.add("Renew the lease.", "task", due=date(2026, 2, 20))
    me = sit_down()

    me.press("Agenda")
    me.press("New task")
    me.text_box.fill("Call the roofer.")
    me.page.get_by_label("Due", exact=True).fill("2026-03-03")
    me.press("Save", "Saved")
    me.sees("lease", "roofer", "domain")
    expect(me.page.locator("#rows h2")).to_contain_text(["Overdue", "Due within", "Open"])

    me.press("Done", "Resolved: Renew the lease.")
    me.pick("domain")
    me.press("Resolve")
    me.text_box.fill("Priya")
    me.press("Save", "Resolved: Who pays")

    assert "- [x] Renew the lease." in desk.notes()
    assert "Priya" in desk.memory.items(kind="fact")[0].text
    assert desk.memory.agenda().overdue == desk.memory.agenda().open == []


def test_an_edit_changes_kind_project_and_dates(desk, sit_down):
    desk.replay(Transcript().turn("We decided on oak."))
    me = sit_down()
    box = me.page.get_by_role("dialog")

    me.press("Edit")
    box.get_by_label("Project").fill("Shed")
    box.get_by_label("Holds until").fill("2026-04-01")
    me.press("Save", "Project: Shed")
    assert desk.memory.items(project="Shed")[0].until == date(2026, 4, 1)

    me.press("Edit")
    box.get_by_label("Kind").select_option("task")
    expect(box.get_by_label("Holds until")).to_be_hidden()
    box.get_by_label("Due").fill("2026-03-05")
    me.press("Save", "Due: 2026-03-05")
    assert [(each.due, each.project) for each in desk.memory.agenda().due] == [(date(2026, 3, 5), "Shed")]

    me.press("Edit")
    expect(box.get_by_label("Due")).to_have_value("2026-03-05")
    box.get_by_label("Due").fill("")
    me.press("Save", "Edited: We decided on oak. Project: Shed.")
