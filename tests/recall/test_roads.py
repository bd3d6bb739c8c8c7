"""What was dropped, held, replaced, edited or forgotten, or has run out, reaches the agent by no road."""

import json
import random
import re
from dataclasses import asdict
from datetime import date

import pytest

from memflush.audience import OWNER, PRIVATE
from memflush.frontends import display
from memflush.notes.item import Kind
from memflush.recall.context import Loaded, context_for
from memflush.search.live import Selection
from memflush.service.jobs import Chores
from tests.builders import Transcript
from tests.desk import item
from tests.search.shelf import note, write

FATES = ["live", "dropped", "held", "replaced", "edited", "expired", "forgotten"]
SUBJECTS = ["invoice printer", "garden pump", "photo archive", "mail relay", "payroll export", "door sensor",
            "video encoder"]  # fmt: skip
NAMES = ["Zorblat", "Quimby", "Vantor", "Helmix", "Drovik", "Pluxor", "Marzik"]
ASIDES = ["ladder", "kettle", "bicycle", "umbrella", "hammock", "lantern", "trumpet"]
HEIR = "Newton"
PATIENT = {"recall": {"deadlineMs": 60_000, "selector": "keywords"}}
HOLDING = PATIENT | {"review": {"hold": True}}


def id_of(desk, word):
    audit = desk.memory.curator.audit()
    return next(each.id for each in [*audit.items, *audit.held] if word in each.text)


def main_file(desk):
    path = desk.workspace / "MEMORY.md"
    return path.read_text() if path.exists() else ""


def given(desk, prompt, session=None):
    desk.store.index.refresh()
    context = context_for(desk.store.recaller, prompt, OWNER, Loaded(), session)
    return f"{context.standing}\n{context.brief.text}"


def dump_of(turns):
    lines = [
        f"{role}: {json.dumps(text)}"
        for turn in turns
        for role, text in zip(("user", "assistant"), turn, strict=True)
    ]
    return "# Session: 2026-03-01 09:30:00 UTC\n\n- **Source**: webchat\n\n" + "\n".join(lines) + "\n"


@pytest.mark.parametrize("seed", range(2))
def test_what_no_longer_holds_comes_by_no_road(desk, seed):
    chance = random.Random(seed)
    fates = dict(
        zip(
            FATES,
            zip(*(chance.sample(each, 7) for each in (SUBJECTS, NAMES, ASIDES)), strict=True),
            strict=True,
        )
    )
    chat, turns, proposals = Transcript(), [], []
    for fate, (subject, name, aside) in chance.sample(list(fates.items()), 7):
        said = f"The {subject} must run on {name}{' this week' if fate == 'expired' else ''}."
        until = {"until": "2026-03-01"} if fate == "expired" else {}
        kind, relations = chance.choice(["decision", "constraint"]), [f"{subject} | runs on | {name}"]
        proposals.append(item(said, kind=kind, when=[f"fix the {subject}"], relations=relations, **until))
        if fate == "forgotten":  # its words are kept nowhere, so only they themselves can be found
            turns.append((said, f"Noted: {said}"))
            continue
        sentences = chance.sample([said, f"My {aside} is in the cellar."], 2)
        echo = chance.choice(
            [f"Got it, {name} it is.", f"Noted: {said}", f"I will set up {name}. Anything else?"]
        )
        turns.append((" ".join(sentences), echo))
        turns.append(("Go on.", f"As you told me, {name} powers the {subject}."))
        turns.append(("And then?", f"Who looks after the {subject} on {name}?"))
        turns.append((f"Ines looks after the {subject}.", "Thanks."))
    for turn in turns:
        chat.turn(*turn)
    write(desk, "memory/2026-03-01-0930.md", dump_of(turns))
    desk.configure(plugin=HOLDING)
    desk.model.says(*proposals)
    desk.watch(chat.compaction())
    curator = desk.memory.curator
    ids = {fate: id_of(desk, name) for fate, (_, name, _) in fates.items()}
    for fate in FATES:
        if fate != "held":
            curator.judge(ids[fate], "promote")
    if seed % 2:  # the session's standing texts are fixed before the verdicts
        assert fates["dropped"][1] in given(desk, "hello", "s1")

    desk.configure(plugin=PATIENT)
    curator = desk.memory.curator
    curator.judge(ids["dropped"], "drop")
    curator.judge(ids["edited"], "edit", f"The {fates['edited'][0]} must run on Edison.")
    curator.forget(curator.erasure(item=ids["forgotten"]))
    change = f"From now on the {fates['replaced'][0]} must run on {HEIR}."
    desk.model.says(item(change, replaces=ids["replaced"]))
    desk.watch(Transcript("s2", "agent:main:other", chat.at).wait(days=1).turn(change).compaction())

    shared = desk.store.holdings.snapshot(Selection(chats=(PRIVATE,))).passages.values()
    roads = {"MEMORY.md": main_file(desk), "back end": "\n".join(each.unit.text for each in shared)}
    for subject, name, aside in fates.values():
        for prompt in (
            f"What does the {subject} run on?",
            f"Who looks after the {subject}?",
            f"fix the {subject}",
            f"What did we say about {name}?",
            f"Where is my {aside}?",
        ):
            roads[prompt] = given(desk, prompt) + desk.memory.recall(prompt).text
    # A session's block of rules is fixed for the provider's cache, and each message says what has left it.
    same = given(desk, "Where were we?", "s1")
    for withdrawn in re.findall(r"No longer holds: (.*)", same):
        same = same.replace(f"- {withdrawn}\n", "", 1).replace(f"No longer holds: {withdrawn}", "")
    roads["the same session"] = same

    gone = re.compile("|".join(name for fate, (_, name, _) in fates.items() if fate != "live"))
    assert {
        road: line for road, text in roads.items() for line in text.split("\n") if gone.search(line)
    } == {}
    for road in ("MEMORY.md", "back end", f"What does the {fates['live'][0]} run on?"):
        assert fates["live"][1] in roads[road]
    assert HEIR in roads[f"What does the {fates['replaced'][0]} run on?"]
    for fate, (_, _, aside) in fates.items():
        if fate != "forgotten":
            assert f"My {aside} is in the cellar." in desk.memory.recall(f"Where is my {aside}?").text


def test_a_search_shows_history_as_such(desk):
    desk.replay(Transcript().turn("We decided on Celery.", "Celery it is.").turn("The sky is green."))
    desk.memory.curator.judge(id_of(desk, "Celery"), "drop")
    hits = desk.memory.search("Celery")

    assert {asdict(hit)["outdated"] for hit in hits if "Celery" in hit.text} == {"dropped"}
    assert "history: dropped" in display.hits(hits)
    assert desk.memory.search("sky")[0].outdated == ""


def test_the_quote_of_a_dropped_item_goes_though_another_sentence_has_more_of_its_words(desk):
    desk.configure(plugin=PATIENT)
    desk.model.says(item("Marta Kowal has lupus.", "She has lupus.", "fact"))
    desk.replay(Transcript().turn("Marta Kowal is my older sister Marta. She has lupus."))
    desk.memory.curator.judge(id_of(desk, "lupus"), "drop")

    assert "lupus" not in desk.memory.recall("Who has lupus?").text


def test_an_undone_drop_brings_the_echo_back(desk):
    desk.configure(plugin=PATIENT)
    desk.replay(Transcript().turn("We decided on Celery.", "Celery needs a broker."))
    desk.memory.curator.judge(id_of(desk, "Celery"), "drop")
    assert "broker" not in desk.memory.recall("What needs a broker?").text
    desk.memory.curator.undo()
    assert "broker" in desk.memory.recall("What needs a broker?").text


@pytest.mark.parametrize("order", [1, -1])
def test_a_held_correction_replaces_a_held_decision(desk, order):
    desk.configure(plugin=HOLDING)
    desk.replay(Transcript().turn("We decided on Celery for the queue."))
    desk.model.script = lambda prompt: [
        item("The queue is Dramatiq now.", replaces=old) for old in re.findall(r"(\w{8}) decision:", prompt)
    ]
    desk.replay(Transcript("s2").wait(days=1).turn("The queue is Dramatiq now."))
    desk.memory.curator.judge_all([id_of(desk, "Celery"), id_of(desk, "Dramatiq")][::order], "keep")

    assert [entry.status for entry in desk.entries()] == ["replaced", "live"]


def test_a_promoted_copy_goes_with_its_item_and_comes_back_with_it(desk):
    write(desk, "memory/topics/queue.md", "# Queue\n")
    topic, curator = desk.workspace / "memory/topics/queue.md", desk.memory.curator
    desk.replay(Transcript().turn("We decided on Celery for the queue."))
    curator.judge(old := id_of(desk, "Celery"), "promote")
    before = topic.read_text()
    desk.model.says(item("The queue is Dramatiq now.", replaces=old))
    desk.replay(Transcript("s2").wait(days=1).turn("The queue is Dramatiq now."))
    assert "Celery" in before
    assert "Celery" not in topic.read_text()

    for verdict in [(old, "reinstate"), (id_of(desk, "Dramatiq"), "drop")]:
        curator.judge(*verdict)
        assert topic.read_text() == before
        curator.undo()
        assert "Celery" not in topic.read_text()


@pytest.mark.parametrize("text", ["I'm in Lisbon this week.", "The user is in Lisbon until 2026-03-08."])
def test_this_week_gets_its_end_and_its_copy_goes_then(desk, text):
    desk.model.says(item(text, "I'm in Lisbon this week.", "fact", until="2026-03-08"))
    desk.replay(Transcript().wait(days=2).turn("I'm in Lisbon this week."))
    assert [entry.item.until for entry in desk.entries()] == [date(2026, 3, 8)]

    desk.memory.curator.judge(id_of(desk, "Lisbon"), "promote")
    desk.clock.now += 8 * 86_400
    Chores(desk.store).do_what_is_due()
    assert "Lisbon" not in main_file(desk)


@pytest.mark.parametrize("is_noted", [True, False])
def test_this_week_with_no_end_is_later_given_as_over(desk, is_noted):
    desk.configure(plugin=PATIENT)
    said = "I'm in Lisbon this week."
    desk.model.says(*[item(said, kind="fact")] * is_noted)
    desk.replay(Transcript().turn(said))
    assert f"{said} (" in desk.memory.recall("Am I in Lisbon?").text
    desk.clock.now += 90 * 86_400
    assert f"{said} [that week ended on 2026-03-01]" in desk.memory.recall("Am I in Lisbon?").text


@pytest.mark.parametrize(
    "said",
    [
        "Answer briefly this month.",
        "这个月回答要简短。",
        "В этом месяце отвечай кратко.",
        "Tháng này trả lời ngắn thôi.",
    ],
)
def test_a_standing_rule_for_this_month_says_when_that_is_over(desk, said):
    note(desk, "rule01", said, Kind.PREFERENCE)
    assert "ended" not in given(desk, "hello")
    desk.clock.now += 90 * 86_400
    assert f"{said} [that month ended on 2026-03-31]" in given(desk, "hello")
