"""Who may see what is settled before anything is ranked."""

import pytest

from memflush.audience import OWNER, UNKNOWN, viewer_in
from tests.builders import Transcript, sender
from tests.search.shelf import embedding_server, found, note, using, write

GROUP = "telegram.group.7"
IN_GROUP = viewer_in(GROUP, "main")


@pytest.mark.parametrize("chat", [GROUP, "telegram.direct.2", UNKNOWN])
def test_nothing_private_and_nothing_of_another_sender_is_found(desk, chat):
    write(desk, "MEMORY.md", "- My salary is 80k.")
    theirs = Transcript("s2", "agent:main:telegram:direct:1").turn("My salary is 90k.", by=sender("1"))
    desk.watch(Transcript().turn("My salary is 85k."), theirs)

    assert found(desk, "salary", viewer_in(chat, "main")) == []
    assert len([text for text in found(desk, "salary") if "salary" in text]) == 3


def test_a_neighbour_from_another_chat_lends_nothing(desk):
    desk.watch(Transcript().turn("What is my salary?", "90k.").turn("Hello there, bot.", by=sender("1")))
    assert found(desk, "salary", viewer_in("telegram.direct.1", "main")) == []


@pytest.mark.parametrize("query", ["salary", "wage"])
def test_better_private_matches_do_not_crowd_out_the_groups_own(desk, query):
    write(desk, "MEMORY.md", "".join(f"- salary salary {n}\n" for n in range(400)))
    write(desk, f"chat-notes/{GROUP}/2026-03-01.md", "- Nobody here may ask about a salary or a bonus.")
    with embedding_server() as server:
        desk.configure(plugin=using(server))
        desk.memory.index()
        hits = desk.store.searcher.search(query, IN_GROUP, limit=3).hits
    assert [hit.chat for hit in hits] == [GROUP]


def test_a_group_cannot_replace_a_private_item(desk):
    note(desk, "a", "Use MySQL.")
    note(desk, "b", "Use MongoDB.", chat=GROUP, replaces="a")
    assert (found(desk, "MySQL", OWNER), found(desk, "MySQL", IN_GROUP)) == (["Use MySQL."], [])


def test_an_agent_finds_its_own_items_and_the_users_notes(desk):
    note(desk, "a", "The kayak is red.", agent="ops")
    write(desk, "MEMORY.md", "- The kayak is old.")
    assert found(desk, "kayak", viewer_in("private", "main")) == ["The kayak is old."]


def test_a_link_in_a_chats_folder_does_not_open_a_private_file(desk):
    write(desk, f"chat-notes/{GROUP}/a.md", "")
    (desk.workspace / f"chat-notes/{GROUP}/b.md").symlink_to(write(desk, "MEMORY.md", "- My salary is 80k."))
    assert found(desk, "salary", IN_GROUP) == []
