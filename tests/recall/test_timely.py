"""A prompt that asks by time is answered by dates. The samples are model-written."""

from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest

from memflush.language.timeframes import first_day_of, timeframe_in
from memflush.recall.gate import Signal, gate
from tests.builders import Transcript
from tests.desk import item

ZONE = "Pacific/Kiritimati"
TODAY = date(2026, 3, 31)
"""A Tuesday, which is still Monday in UTC."""

# Due tomorrow, due on Friday, due next week; and a decision of last Tuesday.
ITEMS = {
    "en": ["Send the invoice tomorrow.", "Renew the domain by Friday.", "File the taxes by 8 April.",
           "We decided on oak shelves."],
    "zh": ["明天把发票寄出去。", "周五之前续费域名。", "4月8日前报税。", "我们决定用橡木书架。"],
    "ru": ["Завтра отправлю счёт.", "Продлю домен в пятницу.", "Подам декларацию 8 апреля.",
           "Мы решили взять дубовые полки."],
    "vi": ["Ngày mai gửi hóa đơn.", "Gia hạn tên miền vào thứ sáu.", "Nộp thuế ngày 8 tháng 4.",
           "Chúng ta chốt dùng kệ gỗ sồi."],
}  # fmt: skip
# This week, tomorrow, Friday, next week, last Tuesday.
QUESTIONS = {
    "en": ["What is due this week?", "what's on tomorrow?", "Anything for Friday?",
           "show my tasks for next week", "what did we decide last Tuesday?"],
    "zh": ["这周有什么要到期的？", "明天有什么安排", "周五要做什么？", "下周有哪些任务？",
           "上周二我们决定了什么？"],
    "ru": ["Что нужно сделать на этой неделе?", "что у меня завтра", "Какие планы на пятницу?",
           "Какие дедлайны на следующей неделе?", "Что мы решили в прошлый вторник?"],
    "vi": ["Tuần này có gì đến hạn?", "mai co viec gi khong", "Thứ sáu tôi phải làm gì?",
           "Tuần sau có lịch gì?", "Thứ ba tuần trước chúng ta đã quyết định gì?"],
}  # fmt: skip


def at(day, hour=8):
    return datetime(2026, 3, day, hour, tzinfo=ZoneInfo(ZONE))


def say(desk, day, *items):
    desk.model.says(*items)
    desk.replay(Transcript(f"s{day}", at=at(day)).turn(" ".join(each["quote"] for each in items)))
    desk.clock.now = at(31, 9).timestamp()


def recalled(desk, prompt, previous=""):
    return [hit.text for hit in desk.memory.recall(prompt, previous).hits]


@pytest.mark.parametrize("language", ITEMS)
def test_items_are_found_by_their_days(desk, language):
    desk.configure(zone=ZONE)
    *tasks, decision = texts = ITEMS[language]
    say(desk, 24, item(decision))
    say(desk, 25, item("We decided to leave tomorrow at dawn."))
    dues = ["2026-04-01", "2026-04-03", "2026-04-08"]
    say(desk, 31, *(item(text, kind="task", due=due) for text, due in zip(tasks, dues, strict=True)))

    for prompt, expected in zip(QUESTIONS[language], [[0, 1], [0], [1], [2], [3]], strict=True):
        found = recalled(desk, prompt, "How do I descale a kettle?")
        assert [next(n for n, text in enumerate(texts) if text in each) for each in found] == expected, prompt


def test_an_old_tomorrow_is_not_todays(desk):
    desk.configure(zone=ZONE)
    say(desk, 10, item("The plumber comes tomorrow.", kind="fact"))
    assert recalled(desk, "what's on tomorrow?") == []

    say(desk, 11, item("The dentist is on 2026-04-01.", "The dentist is on 1 April.", kind="fact"))
    assert recalled(desk, "what's on tomorrow?") == ["The dentist is on 2026-04-01."]


def test_a_subject_narrows_the_days_and_other_talk_of_them_gets_nothing(desk):
    desk.configure(zone=ZONE)
    say(desk, 30, *(item(f"Call {name} on Thursday.", kind="task") for name in ("Acme", "Globex")))

    assert recalled(desk, "What is due for Acme this week?")[0].startswith("Call Acme")
    assert len(recalled(desk, "What have I got pencilled in on the calendar for Thursday?")) == 2
    assert recalled(desk, "How windy will it be this week?") == []


@pytest.mark.parametrize(
    ("prompts", "expected"),
    [
        (["what's overdue?", "am I late on anything?", "有什么逾期的吗", "что просрочено?",
          "có gì quá hạn không"], "invoice"),
        (["what's due by Friday?", "周五前要交什么", "что сдать до пятницы?", "Trước thứ sáu phải làm gì?"],
         "invoice logo"),
        (["what's due after Friday?", "周五之后有什么任务", "какие задачи после пятницы?",
          "Sau thứ sáu có việc gì?"], "taxes"),
        (["what's on my agenda?", "list my open tasks", "我的待办", "мои задачи", "Còn việc gì chưa xong?"],
         "invoice logo taxes cards"),
        (["the build failed due to a timeout, why?", "what is due diligence?"], ""),
        (["Is the pharmacy still open?", "How do I cancel pending tasks in asyncio?", "Am I behind a proxy?",
          "怎么用 React 写一个待办事项应用？", "Как сделать список задач на React?",
          "牛奶过期了还能喝吗？"], ""),
        (["What is overdue as of today?"], "invoice"),
        (["Anything overdue or due on Thursday?", "What's due between now and 10 April?"], "invoice logo"),
        (["What's due by the end of April?"], "invoice logo taxes"),
    ],
)  # fmt: skip
def test_open_loops_are_asked_for_in_many_ways(desk, prompts, expected):
    desk.configure(zone=ZONE)
    desk.clock.now = at(31, 9).timestamp()
    dues = {"cards": None, "taxes": date(2026, 4, 20), "logo": date(2026, 4, 2), "invoice": date(2026, 3, 23)}
    for what, due in dues.items():
        desk.memory.curator.add(f"Send the {what}.", "task", due=due)

    for prompt in prompts:
        assert " ".join(text.split()[2].rstrip(".") for text in recalled(desk, prompt)) == expected, prompt


def test_a_list_owns_up_to_what_it_lacks(desk):
    desk.configure(zone=ZONE)
    say(desk, 30, *(item(f"Ship order {n} on Thursday.", kind="task") for n in range(100, 120)))
    brief = desk.memory.recall("What is due this week?")

    assert 3 < len(brief.hits) < 20
    assert f"… and {20 - len(brief.hits)} more" in brief.text


def test_a_day_gives_what_holds_now_and_what_was_written_by_hand(desk):
    desk.configure(zone=ZONE)
    say(desk, 24, item("We decided on oak."), item("We decided on a red door."))
    oak, door = (entry.item.id for entry in desk.entries())
    say(desk, 26, item("We decided on elm.", replaces=oak))
    desk.memory.curator.judge(door, "drop")
    with (desk.workspace / "memory/2026-03-24.md").open("a") as note:
        note.write("\n## Mine\n\nThe joiner wants a deposit.\n")

    assert recalled(desk, "what did we decide last Tuesday?") == [
        "We decided on elm.",
        "The joiner wants a deposit.",
    ]


@pytest.mark.parametrize(
    ("prompt", "days"),
    [
        ("what's on Friday next week?", ["04-10"]),
        ("下周二有什么安排", ["04-07"]),
        ("what is planned for next Friday?", ["04-03", "04-10"]),
        ("what did we agree on Friday?", ["03-27"]),
        ("what's on Tuesday?", ["03-31"]),
        ("anything on Friday 10 April?", ["04-10"]),
        ("what's due the day after tomorrow?", ["04-02"]),
        ("what happened 2 days ago?", ["03-29"]),
        ("what is due in the next 2 days?", ["03-31", "04-01", "04-02"]),
        ("какие планы на выходные?", ["04-04", "04-05"]),
        ("Что надо сдать до четверга?", ["03-31", "04-01", "04-02"]),
        ("What is due for Mai?", []),
        ("what's due today or Friday?", ["03-31", "04-03"]),
        ("what's due on the 6th?", ["04-06"]),
        ("6号有什么安排", ["04-06"]),
        ("what was due Monday?", ["03-30"]),
        ("what's due between Thursday and Saturday?", ["04-02", "04-03", "04-04"]),
        ("周四到周六有什么安排", ["04-02", "04-03", "04-04"]),
        ("какие планы с четверга по субботу?", ["04-02", "04-03", "04-04"]),
        ("Từ thứ năm đến thứ bảy có việc gì?", ["04-02", "04-03", "04-04"]),
        ("what's due from Monday to Wednesday?", ["03-30", "03-31", "04-01"]),
        ("what did we decide since last Sunday?", ["03-29", "03-30", "03-31"]),
        ("what's due by the end of the week?", ["03-31", "04-01", "04-02", "04-03", "04-04", "04-05"]),
        ("what is needed by Acme on Friday?", ["04-03"]),
        ("这个礼拜有啥事", ["03-30", "03-31", "04-01", "04-02", "04-03", "04-04", "04-05"]),
        ("上个礼拜五说了什么", ["03-27"]),
    ],
)
def test_the_days_that_are_meant(prompt, days):
    assert sorted(f"{day:%m-%d}" for day in timeframe_in(prompt, TODAY).days) == days


@pytest.mark.parametrize(
    "prompt",
    [
        "When is it due?",
        "see you tomorrow",
        "Tomorrow.",
        "Who is Mai?",
        "how are you today?",
        "Как дела сегодня?",
        "Book a table for Friday",
        "Who came 2nd?",
    ],
)
def test_not_every_prompt_with_a_time_asks_by_it(prompt):
    assert gate(prompt, "The tax form came.").cue is not Signal.TIME


def test_since_when():
    named = {
        "2026-01-05": "01-05",
        "friday": "03-27",
        "last week": "03-23",
        "2 weeks": "03-17",
        "вчера": "03-30",
    }
    assert {words: f"{first_day_of(words, TODAY):%m-%d}" for words in named} == named
