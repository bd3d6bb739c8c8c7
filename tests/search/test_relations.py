"""Two facts that answer together, with no model, and `memflush graph`."""

import json
from datetime import date

import pytest
from click.testing import CliRunner

from memflush.audience import viewer_in
from memflush.frontends.cli import main
from memflush.notes.item import Kind
from tests.search.shelf import embedding_server, found, note, using, write

QUESTION = "what language is the API in?"
SERVES, IS = "the backend serves the api", "the backend is python"
GROUP = "telegram.group.7"


def searched(desk, query=QUESTION, **options):
    return [hit.text for hit in desk.memory.search(query, **options)]


def recalled(desk, prompt=QUESTION):
    return [hit.text for hit in desk.memory.recall(prompt).hits]


@pytest.fixture
def items(desk):
    desk.configure(plugin={"recall": {"deadlineMs": 60_000}})
    note(desk, "serves01", SERVES, Kind.FACT)
    note(desk, "python01", IS, Kind.FACT, day=date(2026, 2, 1))


def test_two_items_come_as_a_chain_with_their_sources(desk, items):
    first, second = desk.memory.search(QUESTION)

    assert (first.text, second.text, second.via, second.follows) == (SERVES, IS, "backend", "serves01")
    assert (
        f"- {SERVES} (2026-03-01, owner, serves01)\n- {IS} (2026-02-01" in desk.memory.recall(QUESTION).text
    )


def test_the_setting_turns_it_off(desk, items):
    desk.configure(plugin={"memorySearch": {"relations": False}})

    assert searched(desk) == [SERVES]


def test_it_works_beside_an_embedder(desk, items):
    with embedding_server() as server:
        desk.configure(plugin=using(server) | {"recall": {"deadlineMs": 60_000}})
        desk.memory.index()

        assert recalled(desk) == [SERVES, IS]


@pytest.mark.parametrize(
    ("question", "first", "second"),
    [
        (QUESTION, SERVES, IS),
        (
            "Who maintains the invoice mailer?",
            "The invoice mailer is called Tern.",
            "Priya looks after Tern.",
        ),
        ("How often are sessions reaped?", "Sessions are reaped by bin/cull.sh.", "Hourly: bin/cull.sh"),
        (
            "Where is the boat's insurer?",
            "The boat: [[firms/sea guard|insurer]]",
            "[[Sea guard]] is in Cork.",
        ),
        ("接口是用什么语言写的？", "后端提供接口。", "后端是Python。"),
        ("Где живёт наш бухгалтер?", "Наш бухгалтер — Ирина Соколова.", "У Ирины Соколовой дом в Твери."),
        ("Ai sửa máy pha cà phê?", "Máy pha cà phê mua của Minh Phát.", "Minh Phát có thợ tên Hùng."),
    ],
)
def test_plain_lines_are_tied_by_nouns_names_paths_and_links(desk, question, first, second):
    desk.configure(plugin={"recall": {"deadlineMs": 60_000}})
    write(desk, "MEMORY.md", f"{second}\nThe gutter leaks.\n{first}\n")

    assert searched(desk, question) == recalled(desk, question) == [first, second]


@pytest.mark.parametrize("link", ["[[Backend]]", "[this](../topics/Backend.md)"])
def test_a_link_leads_to_what_its_note_says(desk, link):
    write(desk, "memory/2026-03-01.md", f"- The API is served by {link}.\n")
    page = write(desk, "memory/topics/Backend.md", "Written in Python.\n")

    assert searched(desk)[1:] == ["Written in Python."]
    page.unlink()
    desk.store.index.purge([])
    assert searched(desk)[1:] == []


def test_a_word_that_two_things_share_is_no_tie(desk):
    write(
        desk, "MEMORY.md", "- The billing service serves the API.\n- The cleaning service comes on Fridays.\n"
    )

    assert searched(desk) == ["The billing service serves the API."]


def test_a_fact_that_answers_alone_brings_no_second(desk, items):
    assert searched(desk, "what serves the api?") == [SERVES]


@pytest.mark.parametrize("lines", [10, 200])
def test_a_hub_does_not_flood_the_result(desk, items, lines):
    note(desk, "python02", "the backend has one language, python", Kind.FACT, day=date(2026, 1, 1))
    write(desk, "MEMORY.md", "".join(f"- the backend had outage {n}\n" for n in range(lines)))
    texts = searched(desk, limit=50)

    assert set(texts[:2]) == {SERVES, "the backend has one language, python"}
    assert len(texts) <= 5


def test_a_replaced_or_expired_fact_leaves_the_graph(desk, items):
    note(desk, "golang01", "the backend is go", Kind.FACT, replaces="python01")
    note(desk, "frozen01", "the backend is frozen", Kind.FACT, day=date(2020, 1, 1), until=date(2020, 1, 2))

    assert searched(desk) == [SERVES, "the backend is go"]
    assert {edge.object for edge in desk.memory.graph("backend").edges} == {"api", "go"}


def test_no_hop_leads_out_of_what_the_viewer_may_see(desk):
    note(desk, "serves01", SERVES, chat=GROUP)
    note(desk, "python01", IS)
    note(desk, "cobol001", "the backend is cobol", chat=GROUP, agent="work")
    write(desk, "memory/backend.md", "Written in Python.\n")
    member = viewer_in(GROUP, "main")

    assert found(desk, QUESTION, member) == [SERVES]
    assert [edge.source.text for edge in desk.store.searcher.neighbourhood("api", member, 2).edges] == [
        SERVES
    ]
    assert len(found(desk, QUESTION)) == 3


def test_a_chain_that_does_not_fit_is_not_cut(desk, items):
    desk.configure(plugin={"recall": {"maxHits": 1, "deadlineMs": 60_000}})

    assert IS not in recalled(desk)


def test_a_first_fact_that_the_agent_has_already_still_leads_on(desk):
    desk.configure(plugin={"recall": {"deadlineMs": 60_000}})
    write(desk, "MEMORY.md", f"{SERVES}\n")
    note(desk, "python01", IS)
    brief = desk.store.recaller.recall(QUESTION, viewer_in("private", "main"), loaded=["MEMORY.md"])

    assert [hit.text for hit in brief.hits] == [IS]


def graph(desk, *arguments):
    return CliRunner().invoke(main, ["graph", *arguments, "--config", str(desk.config)]).stdout


def test_graph_prints_two_hops_with_their_sources(desk, items):
    near, far = graph(desk, "API").splitlines()

    assert near.startswith("backend → serves → api  (2026-03-01 · memory/2026-03-01.md:")
    assert far.startswith("  backend → is → python  (2026-02-01")
    assert [e["object"] for e in json.loads(graph(desk, "API", "--hops", "1", "--json"))["edges"]] == ["api"]
    assert graph(desk, '"?') == "The notes connect nothing to that.\n"


def test_graph_names_a_hub_and_does_not_follow_it(desk, items):
    write(desk, "MEMORY.md", "".join(f"- the backend had outage {n}\n" for n in range(20)))

    assert graph(desk, "api").splitlines()[1:] == ["Named too often to show in full: backend."]


def test_in_a_diagram_the_users_words_are_only_labels(desk):
    write(desk, "MEMORY.md", '- Kestrel feeds [[end"); click n0 <b>x]]\n')

    assert graph(desk, "Kestrel", "--mermaid").splitlines() == [
        "```mermaid",
        "flowchart LR",
        '  n0["Kestrel"]',
        '  n1["end#34;#41;#59; click n0 #60;b#62;x"]',
        '  n0 -->|"feeds"| n1',
        "```",
    ]
