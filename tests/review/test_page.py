"""Reviews in Chromium, through the real command. The files show each verdict."""

from pathlib import Path

from playwright.sync_api import expect

from memflush.curation.queue import PAGE
from tests.builders import Transcript
from tests.desk import item
from tests.review.browsing import PHONE, selected

TRANSCRIPTS = Path(__file__).parents[2] / "fixtures" / "transcripts"


def press(page, key, status):
    page.keyboard.press(key)
    expect(page.get_by_role("status")).to_contain_text(status)


def line_with(desk, words):
    (line,) = (line for line in desk.notes().splitlines() if words in line)
    return line


def test_a_whole_review_by_keyboard(desk, review):
    desk.memory.replay(TRANSCRIPTS / "launch.jsonl", model="local")
    items = desk.memory.curator.audit().items
    page = review()

    chart = page.get_by_role("img", name="The threshold is 176,000")
    expect(chart.locator(".flush")).to_have_count(len(desk.memory.curator.audit().flushes))
    expect(chart.locator(".boundary text")).to_have_text("compaction")

    for each in items:
        expect(selected(page)).to_contain_text(each.text)
        expect(page.locator("mark")).to_have_text(each.quote)
        if "Postgres" in each.text:
            page.keyboard.press("e")
            page.get_by_label("The item's text").fill("We use Postgres 17.")
            press(page, "Enter", "Edited: We use Postgres 17.")
            expect(selected(page)).to_be_focused()
            page.keyboard.press("j")
        elif "Stripe" in each.text:
            press(page, "d", f"Dropped: {each.text}")
        elif "VAT" in each.text:
            page.keyboard.press("r")
            press(page, "Enter", f"Resolved: {each.text}")
            page.keyboard.press("j")
        elif "Friday" in each.text:
            press(page, "p", f"Promoted to MEMORY.md: {each.text}")
        else:
            press(page, "y", f"Kept: {each.text}")

    expect(page.locator("#progress")).to_have_text(f"{len(items)} of {len(items)} checked")
    assert "verdict=edited" in line_with(desk, "We use Postgres 17.")
    assert "Stripe" not in desk.notes() and "verdict=dropped" in line_with(desk, "~~dropped~~")
    assert "verdict=resolved" in line_with(desk, "VAT")
    assert "verdict=kept" in line_with(desk, "60 euros")
    assert "Friday" in (desk.workspace / "MEMORY.md").read_text()
    assert desk.notes().count("verdict=") == len(items)

    page.keyboard.press("1")
    expect(page.locator("#nothing")).to_contain_text("Nothing in this week waits")
    page.keyboard.press("2")
    expect(page.locator(".row")).to_have_count(len(items))


def test_hasty_verdicts_land_in_order_and_are_undone_to_the_byte(desk, review):
    desk.replay(Transcript().turn("We decided on oak. We decided on elm. We decided on ash."))
    before = desk.notes()
    page = review()

    page.keyboard.type("dpy")
    expect(page.locator("#progress")).to_have_text("3 of 3 checked")
    assert "oak" not in desk.notes() and "elm" in (desk.workspace / "MEMORY.md").read_text()

    page.keyboard.type("ukuku")
    expect(page.get_by_role("status")).to_have_text("Undid the drop: We decided on oak.")
    expect(selected(page)).to_contain_text("oak")
    assert desk.notes() == before and "elm" not in (desk.workspace / "MEMORY.md").read_text()

    page.keyboard.press("e")
    page.get_by_label("The item's text").fill("  ")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("To remove the item, drop it.")
    page.keyboard.press("Escape")
    expect(selected(page)).to_be_focused()

    page.keyboard.type("jdu")
    expect(page.get_by_role("status")).to_have_text("Undid the drop: We decided on elm.")
    assert desk.notes() == before


def test_history_omissions_and_weeks(desk, review):
    chat = Transcript().turn("We decided on the blue tiles.").reset()
    desk.replay(chat)
    (old,) = desk.memory.curator.audit().items
    desk.model.says(
        item("The tiles are green now.", "Make the tiles green", "correction", replaces=old.id),
        item("The roof is made of gold.", "a roof of solid gold"),
    )
    desk.replay(chat.wait(days=20).turn("Make the tiles green, not blue.").reset())
    desk.model.says()
    desk.replay(chat.turn("How tall is a giraffe?", "About five metres."))
    page = review()

    expect(page.locator(".history li .words")).to_have_text([old.text, "The tiles are green now."])
    expect(page.locator(".history .badge")).to_have_text(["replaced", "live"])

    page.keyboard.press("3")
    expect(selected(page)).to_contain_text("NO_FLUSH")
    expect(page.locator("#detail")).to_contain_text("How tall is a giraffe?")
    page.keyboard.press("j")
    expect(selected(page)).to_contain_text(desk.memory.curator.audit().rejected[0].reason)
    expect(page.locator("#detail blockquote")).to_have_text("a roof of solid gold")

    page.keyboard.type("2[")
    expect(selected(page)).to_contain_text(old.text)
    expect(page.get_by_role("button", name="Promote")).to_be_disabled()
    expect(page.get_by_role("button", name="Earlier week")).to_be_disabled()


def test_a_tried_prompt_shows_the_gate_and_the_selector(desk, review):
    desk.replay(Transcript().turn("We decided on restic for the backups. We decided on oak."))
    page = review()
    trial = page.locator("#lead")

    page.keyboard.type("/restic backups?\n")
    page.get_by_role("link", name="Try it as a prompt").click()
    page.get_by_text("How recall chose").click()
    expect(trial).to_contain_text("Open, as it has a subject")
    expect(trial.locator("li.given").first).to_contain_text("restic")
    expect(trial.locator("pre")).to_contain_text("We decided on restic for the backups.")

    page.get_by_label("Try a prompt").fill("thanks!")
    page.keyboard.press("Enter")
    expect(trial).to_contain_text("Shut, as it is small talk")
    assert "verdict=" not in desk.notes(), "letters typed in the box are no verdicts"


def test_stored_markup_is_shown_as_text(desk, review):
    text = "We decided on <img src=x onerror=alert(1)> and <b>bold</b> 🌳 tags."
    desk.replay(Transcript(key="agent:main:<i>main</i>").turn(f"🌲🌲 Well. {text} <script>alert(2)</script>"))
    page = review()

    expect(selected(page).locator(".words")).to_have_text(text)
    expect(page.locator("mark")).to_contain_text(text.rstrip("."))
    expect(page.locator(".source")).to_contain_text("<script>alert(2)</script>")
    expect(page.locator("main").locator("img, script, i, .words b")).to_have_count(0)


def test_held_items_are_approved_by_touch_on_a_phone(desk, review):
    desk.configure(plugin={"review": {"hold": True}})
    desk.memory.replay(TRANSCRIPTS / "zh.jsonl", model="local")
    first, second, *_ = desk.memory.curator.audit().held
    page = review(**PHONE, color_scheme="dark")

    expect(page.get_by_role("heading", name="Held until you approve")).to_be_visible()
    page.get_by_role("button", name=second.text).tap()
    expect(page.locator("#rows mark")).to_have_text(second.quote)
    expect(page.locator("#rows mark")).to_be_in_viewport()
    page.get_by_role("button", name="Keep").tap()
    expect(page.get_by_role("status")).to_contain_text("Kept")
    assert second.text in desk.notes() and first.text not in desk.notes()

    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
    targets = [each.bounding_box() for each in page.locator(":is(button, input, select):visible").all()]
    assert min(min(box["width"], box["height"]) for box in targets) >= 44


def test_an_empty_page_says_what_to_do_and_a_long_one_loads_as_it_is_read(desk, review):
    page = review()
    expect(page.locator("#welcome")).to_contain_text(f"memflush flush --config {desk.config}")
    expect(page.get_by_role("button")).to_have_text(["New item N"])

    chat = Transcript()
    for number in range(PAGE + 5):
        chat.turn(f"We decided on shelf {number}.").reset()
    desk.replay(chat)
    expect(page.locator("#progress")).to_have_text(f"0 of {PAGE}+ checked")
    page.keyboard.type("y" + "j" * (PAGE - 5))
    expect(page.locator("#progress")).to_have_text(f"1 of {PAGE + 5} checked")


def test_an_item_in_doubt_says_why(desk, review):
    desk.model.says(item("The bakery uses <b>peanuts</b>.", "use peanuts"))
    desk.replay(Transcript().turn("we don't use peanuts"))
    page = review()

    expect(selected(page).locator(".badge.doubt")).to_have_text("in doubt")
    expect(page.get_by_text("denies this. The model wrote: The bakery uses <b>peanuts</b>.")).to_be_visible()


def test_one_key_pins_and_unpins(desk, review):
    desk.replay(Transcript().turn("We decided on oak."))
    page = review()

    press(page, "s", "Pinned: We decided on oak.")
    assert desk.entries()[0].item.pinned
    expect(page.get_by_role("button", name="Unpin")).to_be_visible()
    press(page, "s", "Unpinned: We decided on oak.")
    assert not desk.entries()[0].item.pinned
