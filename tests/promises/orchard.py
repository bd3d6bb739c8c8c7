"""The small memory that the tests of backups start from."""

from tests.builders import Transcript

OAK, SECRET, ELM, ASH, YEW = (f"We decided on {it}." for it in ["oak", "Zanzibar", "elm", "ash", "yew"])
DAY = "memory/2026-03-01.md"


def flushed():
    return Transcript().turn(OAK).turn(SECRET, "Zanzibar it is!").turn(ELM).compaction()


def id_of(desk, text):
    return next(entry.item.id for entry in desk.entries() if entry.item.text == text)


def files(desk):
    paths = (path for path in desk.workspace.rglob("*") if path.is_file())
    return {path.relative_to(desk.workspace).as_posix(): path.read_bytes() for path in paths}
