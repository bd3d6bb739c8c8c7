"""A backup's file is private and whole, takes the place of no other, and is refused if it is damaged."""

import json
import zipfile

import pytest

from memflush import InputError, MemflushError
from memflush.journal.receipts import FILE_NAME
from tests.promises.orchard import files


def test_the_file_is_private_and_replaced_only_on_request_and_whole(desk, saved, monkeypatch):
    before = saved.read_bytes()
    assert saved.stat().st_mode & 0o777 == 0o600
    with pytest.raises(InputError, match="--overwrite"):
        desk.memory.backup(saved)

    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("shutil.copyfileobj", full)
    with pytest.raises(MemflushError, match="No space left"):
        desk.memory.backup(saved, overwrite=True)
    assert saved.read_bytes() == before
    assert [path.name for path in saved.parent.glob("*memory.zip*")] == [saved.name]


def repacked(file, change):
    with zipfile.ZipFile(file) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members["memflush-backup.json"])
    change(members, manifest)
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, json.dumps(manifest) if name.endswith(".json") else data)


def from_the_future(members, manifest):
    journal = members["journal.sqlite"]
    members["journal.sqlite"] = journal[:60] + (999).to_bytes(4) + journal[64:]  # its user_version


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda members, manifest: members.pop("memflush-backup.json"), "is not a memflush backup"),
        (lambda members, manifest: manifest["files"].update({"../x.md": {}}), "it has the file '../x.md'"),
        (lambda members, manifest: manifest["files"].update({"run.sh": {}}), "it has the file 'run.sh'"),
        (lambda members, manifest: manifest.update(version=2), "has format 2"),
        (lambda members, manifest: members.pop(f"workspace/{FILE_NAME}"), "is damaged"),
        (lambda members, manifest: members.update({"journal.sqlite": b"rubbish" * 999}), "is damaged"),
        (from_the_future, "newer memflush"),
    ],
)
def test_a_wrong_archive_is_refused_by_name(saved, far, change, said):
    repacked(saved, change)

    with pytest.raises(InputError, match=f"memory.zip.*{said}"):
        far.memory.restore(saved)
    assert files(far) == {}


def test_damage_anywhere_is_refused_or_harmless(saved, far):
    whole, refused = saved.read_bytes(), 0
    expected = far.memory.restore(saved, dry_run=True)
    for at in [*range(0, len(whole), 331), *range(len(whole) - 400, len(whole), 7)]:
        for data in (whole[:at], whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :]):
            saved.write_bytes(data)
            try:
                assert far.memory.restore(saved, dry_run=True) == expected
            except InputError:
                refused += 1
    assert refused > 100


def test_a_backup_overwrites_no_note(desk):
    note = desk.workspace / "MEMORY.md"
    note.write_text("Mine.\n")
    with pytest.raises(InputError, match="is no backup"):
        desk.memory.backup(note, overwrite=True)
    assert note.read_text() == "Mine.\n"


def test_a_backup_overwrites_no_other_zip_file(desk, saved):
    with zipfile.ZipFile(thesis := desk.folder / "thesis.docx", "w") as archive:
        archive.writestr("word/document.xml", "<chapter/>")

    with pytest.raises(InputError, match="is no backup"):
        desk.memory.backup(thesis, overwrite=True)
