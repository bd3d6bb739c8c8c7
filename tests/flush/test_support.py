"""An item is read against its source, and not only its quote. The samples are model-written."""

from pathlib import Path

import pytest
from click.testing import CliRunner

from benchmarks.support import figures
from memflush.frontends.cli import main
from tests.builders import Transcript
from tests.desk import item

ROOT = Path(__file__).parents[2]


def flushed(desk, messages, *items):
    """The messages take turns, and the user begins. The day is Sunday 1 March 2026."""
    chat = Transcript()
    for number, text in enumerate(messages):
        chat.assistant(text) if number % 2 else chat.user(text)
    desk.model.says(*items)
    desk.replay(chat)
    return desk.memory.curator.audit().items


@pytest.mark.parametrize(
    ("said", "wrong", "reason", "right"),
    [
        ("don't deploy on Fridays", "Deploy on Fridays.", "denies this", "Avoid deploying on Fridays."),
        ("周末不接单", "周末接单。", "denies this", "周末暂停接单。"),
        ("доставку не оплачиваем", "Доставку оплачиваем.", "denies this", "От оплаты доставки отказались."),
        ("shop không ship ra đảo", "Shop ship ra đảo.", "denies this", "Shop từ chối ship ra đảo."),
        ("dogs are welcome here", "Dogs are not welcome.", "does not deny", "Dogs are welcome, not cats."),
        ("the van cost 35k", "The van cost 53,000.", "not give 53,000", "The van cost 35,000."),
        ("keep logs 30 days", "Keep logs 30 months.", "another unit", "Logs are kept for 30 days."),
        ("车花了三万五", "车花了53000元。", "not give 53000", "车花了35000元。"),
        ("фургон стоил 1,5 млн", "Фургон стоил 15 млн.", "not give 15 млн", "Фургон стоил 1 500 000."),
        ("xe giá 2tr5", "Xe giá 5,2 triệu.", "not give 5,2 triệu", "Xe giá 2.500.000 đồng."),
        ("spend up to 50 a month", "Spend no more than 60.", "not give 60", "Spend no more than 50 a month."),
        ("придём в полпятого", "Придут в 7:30.", "not give", "Придут в 16:30."),
        (
            "we move offices in the spring",
            "The office moves on 3 April.",
            "not give 3 April",
            "Offices move in spring.",
        ),
        (
            "the plumber comes friday",
            "The plumber comes on 2026-03-05.",
            "not give",
            "The plumber comes on 6 March.",
        ),
        ("师傅后天来装空调", "师傅3月2日来装空调。", "not give 3月2日", "师傅2026-03-03来装空调。"),
        ("мастер придёт завтра", "Мастер придёт 5 марта.", "not give 5 марта", "Мастер придёт 2 марта."),
        ("thứ 4 thợ tới sửa", "Thợ tới sửa ngày 5/3.", "not give 5/3", "Thợ tới sửa ngày 4/3."),
        (
            "Ines books the hall, Raj buys the cake",
            "Raj books the hall.",
            "someone else",
            "Raj buys the cake.",
        ),
        (
            "Ines books the hall and Raj's buying cake",
            "Raj books the hall.",
            "someone else",
            "Raj buys cake.",
        ),
        ("小林订场地，老吴买蛋糕", "老吴订场地。", "someone else", "蛋糕由老吴买。"),
        ("зал бронирует Инна, торт берёт Глеб", "Зал бронирует Глеб.", "someone else", "Торт берёт Глеб."),
        ("chị Lan đặt phòng, anh Tú mua bánh", "Anh Tú đặt phòng.", "someone else", "Anh Tú mua bánh."),
        (
            "mum is allergic to nuts",
            "The father is allergic to nuts.",
            "someone else",
            "Mother has an allergy.",
        ),
        (
            "don't merge without a review",
            "Merge without a review.",
            "denies this",
            "Merge only after review.",
        ),
        ("if we grew I'd hire a cook", "A cook will be hired.", "supposed", "If they grow, a cook is hired."),
        ("要是有钱就请个厨师", "决定请个厨师。", "supposed", "如果有钱，会请个厨师。"),
        (
            "будь деньги, я бы нанял повара",
            "Будет нанят повар.",
            "supposed",
            "Если будут деньги, наймут повара.",
        ),
        ("giá mà dư tiền thì thuê đầu bếp", "Sẽ thuê đầu bếp.", "supposed", "Nếu dư tiền sẽ thuê đầu bếp."),
    ],
)
@pytest.mark.parametrize("is_right", [False, True])
def test_a_wrong_item_gives_way_to_the_sources_sentence(desk, said, wrong, reason, right, is_right):
    (written,) = flushed(desk, [said], item(right if is_right else wrong, said))

    assert written.text == (right if is_right else said)
    assert written.doubt == "" if is_right else reason in written.doubt and wrong in written.doubt


OFFERS = [
    (
        "I suggest hosting it on Hetzner.",
        "Host it on Hetzner.",
        "ok do that",
        "nah, too far",
        "how do I bake rye?",
    ),
    ("建议把网站放在阿里云。", "网站放在阿里云。", "行，就这么办", "算了，太贵", "对了，明天下雨吗"),
    (
        "Предлагаю перенести сайт в Selectel.",
        "Сайт переносим в Selectel.",
        "да, давай",
        "не, дорого",
        "какая погода?",
    ),
    (
        "Mình đề xuất đặt web ở Viettel.",
        "Đặt web ở Viettel.",
        "ừ chốt vậy đi",
        "thôi khỏi",
        "mai trời mưa hả",
    ),
]


@pytest.mark.parametrize(("offer", "text", "yes", "no", "other"), OFFERS)
@pytest.mark.parametrize("reply", ["yes", "no", "other", "none"])
def test_the_assistants_proposal_needs_the_users_acceptance(desk, offer, text, yes, no, other, reply):
    replies = {"yes": [yes], "no": [no], "other": [other], "none": []}[reply]
    written = flushed(desk, ["?", offer, *replies], item(text, offer))

    assert [(each.text, each.speaker) for each in written] == ([(text, "owner")] if reply == "yes" else [])


@pytest.mark.parametrize(("offer", "text", "yes", "no", "other"), OFFERS)
def test_a_refusal_is_no_quote_for_what_it_refuses(desk, offer, text, yes, no, other):
    (written,) = flushed(desk, ["?", offer, no], item(text, no))

    assert (written.text, written.kind) == (f"{offer} — {no}", "fact")


@pytest.mark.parametrize(
    ("offer", "text", "yes", "wavering"),
    [
        ("You could add a sauna.", "Add a sauna.", "a sauna, not a tub", "sauna, hm, ask me later"),
        ("You could add a sauna.", "Add a sauna.", "sauna then", "a sauna, absolutely not"),
        ("也可以装个地暖。", "装地暖。", "那就装地暖", "地暖我再想想"),
        ("Можно добавить сауну.", "Добавить сауну.", "сауну берём", "про сауну надо подумать"),
        ("Bạn có thể lắp mái hiên.", "Lắp mái hiên.", "lắp mái hiên đi", "mái hiên để mình tính sau"),
    ],
)
@pytest.mark.parametrize("accepts", [True, False])
def test_to_speak_of_a_proposal_is_not_to_accept_it(desk, offer, text, yes, wavering, accepts):
    (written,) = flushed(desk, ["?", offer, yes if accepts else wavering], item(text, offer))

    assert (written.text, written.kind) == (
        (text, "decision") if accepts else (f"{offer} — {wavering}", "fact")
    )


def test_a_yes_that_no_list_has_loses_nothing(desk):
    offer = "I suggest hosting it on Hetzner."
    (written,) = flushed(desk, ["?", offer, "bring it"], item("Host it on Hetzner.", offer))

    assert written.text == f"{offer} — bring it"


def test_a_wrong_retelling_of_an_accepted_proposal_gives_way_to_the_proposal(desk):
    offer = "I suggest keeping backups for 30 days."
    (written,) = flushed(
        desk, ["How long?", offer, "ok do that"], item("Keep backups for 90 days.", "ok do that")
    )

    assert (written.text, written.kind) == (offer, "decision")


def test_the_assistants_opinion_is_not_the_users_taste(desk):
    messages = ["Which coffee?", "Dark roast is best.", "When does the post office close?"]

    assert (
        flushed(desk, messages, item("The user likes dark roast.", "Dark roast is best", "preference")) == []
    )
    assert desk.memory.curator.distill().added == []


def test_what_the_assistant_did_on_its_own_is_a_fact_and_no_decision(desk):
    did = "I moved the sessions into Valkey."
    (written,) = flushed(desk, ["Fix the logouts.", did], item("Sessions are stored in Valkey.", did))

    assert (written.text, written.kind, written.speaker) == (did, "fact", "assistant")


@pytest.mark.parametrize(
    ("said", "quote", "text", "written"),
    [
        (
            ["the gas man comes monday", "", "at 8, round the back"],
            "the gas man comes monday at 8, round the back",
            "The gas man comes on 2 March at 08:00.",
            None,
        ),
        (
            ["gonna keep the old van til it dies"],
            "We will keep the old van until it breaks down",
            "Keep the old van.",
            None,
        ),
        (["hi", "Who drives?", "Noor"], "Who drives? Noor", "Noor drives.", None),
        (["крышу чинит Рустам"], "Rustam is repairing the roof", "Крышу ремонтирует Рустам.", None),
        (
            ["hi", "Hello.", "la porte doit être rouge", "Noted."],
            "the door must be red",
            "The door must be red.",
            "la porte doit être rouge",
        ),
        (
            ["你好", "你好。", "the door must be red，发错了，不过你也记一下", "好。"],
            "门必须是红色",
            "大门必须是红色。",
            "the door must be red，发错了，不过你也记一下",
        ),
        (["thứ hai tuần sau thợ tới"], "thứ hai tuần sau thợ tới", "Thợ tới ngày 2026-03-02.", None),
        (["giá 96 ngàn một ký"], "giá 96 ngàn một ký", "Giá là 96.000 đồng/kg.", None),
    ],
)
def test_a_quote_that_was_joined_reworded_or_translated_loses_nothing(desk, said, quote, text, written):
    assert [each.text for each in flushed(desk, said, item(text, quote))] == [written or text]


def test_a_number_that_was_taken_back_stands_beside_its_correction(desk):
    first, second = "book 12 rooms", "sorry, make it 15 rooms"
    (written,) = flushed(desk, [first, "Done.", second], item("Book 12 rooms.", first))

    assert written.text == f"{first} — {second}"


@pytest.mark.parametrize(
    ("sequel", "is_taken_back"), [("wait no, 340", True), ("the gas is 120, sorry to say", False)]
)
def test_a_number_may_be_taken_back_in_the_same_message(desk, sequel, is_taken_back):
    (written,) = flushed(desk, [f"rent is 310. {sequel}"], item("The rent is 310.", "rent is 310"))

    assert written.text == (f"rent is 310. — {sequel}" if is_taken_back else "The rent is 310.")


def test_an_end_that_nobody_gave_does_not_hide_the_item(desk):
    (written,) = flushed(desk, ["No meat for me."], item("No meat.", "No meat for me", until="2026-05-17"))

    assert (written.text, written.until) == ("No meat.", None)


def test_audit_flags_a_doubt_until_a_person_has_looked(desk):
    (written,) = flushed(desk, ["we don't use peanuts"], item("The bakery uses peanuts.", "use peanuts"))

    def audit():
        return CliRunner().invoke(main, ["audit", "--config", str(desk.config)]).output

    assert "(in doubt): we don't use peanuts" in audit()
    assert "because the source denies this. The model wrote: The bakery uses peanuts." in audit()
    desk.memory.curator.judge(written.id, "keep")
    assert "in doubt" not in audit()


def test_the_figures_on_the_held_out_conversations():
    found = figures(ROOT / "fixtures/support/held-out")

    assert found["wrong, as sent"] <= 0.3 * found["wrong"]
    assert found["ordinary, as sent"] >= 0.95 * found["ordinary"] > 0
