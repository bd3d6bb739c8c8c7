"""Which models an installation should fetch."""

from collections.abc import Sequence
from contextlib import suppress

from memflush.config.settings import Settings
from memflush.models.encoders.catalog import MODEL_SETS
from memflush.models.encoders.languages import model_set_for
from memflush.search.index.note_files import find_notes
from memflush.search.units import passages
from memflush.text import decode

_LATEST_FILES = 60
_CHARACTERS_A_FILE = 8_000
_PASSAGE_TOKENS = 60


def model_sets_for(agents: Sequence[Settings]) -> list[str]:
    """What each agent's settings name, or else one set that reads all their notes. It opens no index."""
    wanted = {settings.embedding.model_set for settings in agents if _uses_fetched_models(settings)}
    if "auto" in wanted:
        wanted.add(model_set_for([text for settings in agents for text in _latest_passages(settings)]))
    return [name for name in MODEL_SETS if name in wanted]


def _uses_fetched_models(settings: Settings) -> bool:
    embedding = settings.embedding
    return not (embedding.reranker_path and (embedding.model_path or embedding.provider != "local"))


def _latest_passages(settings: Settings) -> list[str]:
    # Not `search.paths`, where the host's English templates would outvote a few notes.
    notes = find_notes(settings.workspace, (), complain=lambda path, reason: None).notes
    found = []
    for path in sorted(notes, key=lambda path: notes[path].st_mtime)[-_LATEST_FILES:]:
        with suppress(OSError):
            text = decode((settings.workspace / path).read_bytes())[:_CHARACTERS_A_FILE]
            found += [passage for _, passage in passages(text, _PASSAGE_TOKENS)]
    return found
