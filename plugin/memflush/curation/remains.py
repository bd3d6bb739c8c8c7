"""Where forgotten words may still be: in copies that are not ours, and, after a search, in our own files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from memflush.forgetting import traces
from memflush.journal.receipts import FILE_NAME
from memflush.message import Message
from memflush.notes.layout import is_sync_conflict
from memflush.store import Store


@dataclass(frozen=True)
class Remains:
    found_in: list[str]
    """Our files that still have the words, as those of another item may."""
    files_searched: int


def in_our_files(store: Store, texts: Sequence[str]) -> Remains:
    workspace = store.settings.workspace
    notes = [workspace / name for name in store.debts.note_paths()]
    ours = [*notes, *store.debts.cue_files(), workspace / FILE_NAME, *traces.files_in([store.folder])]
    ours = [path for path in ours if path.exists()]
    named = [path for path in notes if traces.has(path.stem.replace("-", " "), texts)]
    return Remains(list(map(str, dict.fromkeys([*traces.holding(ours, texts), *named]))), len(ours))


def of_others(store: Store, messages: Sequence[Message], texts: Sequence[str]) -> list[str]:
    settings = store.settings
    copies = [
        f"OpenClaw's transcript of the session {source.removeprefix('session:')}, in "
        f"{settings.state_dir / 'agents' / agent}, and the agent's context until that session is reset"
        if source.startswith("session:")
        else f"the transcript file {source}"
        for source, agent in dict.fromkeys((message.source, message.agent) for message in messages)
        if source.startswith("session:") or "/" in source or "\\" in source
    ]
    notes = {settings.workspace / name for name in store.debts.note_paths()}
    conflicts = traces.holding((path for path in notes if is_sync_conflict(path.name)), texts)
    copies += [f"a sync tool's versions of {path}; the file here is treated as a note" for path in conflicts]
    copies += [f"the file {path}" for path in traces.holding(_beside(notes, settings.workspace), texts)]
    journals = traces.holding(traces.files_in(store.home.others()), texts)
    copies += [
        f"{folder}, the journal of another workspace, or of this one under an earlier name"
        for folder in dict.fromkeys(path.parent for path in journals)
    ]
    copies.append("OpenClaw's own memory index until it next syncs, and whatever its dreaming has copied")
    if any((folder / ".git").exists() for folder in [settings.workspace, *settings.workspace.parents]):
        copies.append(f"the git history of {settings.workspace}")
    return [*copies, "your backups and exports, and what the model's provider keeps"]


def _beside(notes: set[Path], workspace: Path) -> list[Path]:
    """The other files where notes are kept, such as `*.orig` and an editor's backups."""
    tops = {workspace / path.relative_to(workspace).parts[0] for path in notes}
    files = [*(workspace.iterdir() if workspace.exists() else ()), *traces.files_in(sorted(tops))]
    return sorted(
        path for path in files if path.is_file() and path not in notes and "memflush" not in path.name
    )
