"""Checks the places that memflush reads and writes, and that what is stored there can be found."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from memflush.config.locations import profile_remedy
from memflush.config.settings import Settings
from memflush.curation.items import Shelf
from memflush.doctor.check import Check, advice, fault, ok, sentence
from memflush.doctor.plugin import Follower
from memflush.errors import MemflushError
from memflush.exchange.restore import RESUME, unfinished_restore
from memflush.journal import receipts
from memflush.message import is_excluded
from memflush.models.encoders.catalog import ENGLISH, MODEL_SETS, MULTILINGUAL
from memflush.notes.layout import CHAT_NOTES, INBOX, PRIVATE_NOTES, is_sync_conflict
from memflush.recall.context import rules_of_new_session
from memflush.search.index.indexer import MAX_NOTE_BYTES
from memflush.search.index.note_files import find_notes
from memflush.search.live import Selection
from memflush.store import Store
from memflush.text import count, one_line, shorten
from memflush.transcripts.source import UnknownSchemaError

_RULES_NAMED = 3
_GIT_CONFLICT = re.compile(r"^<{7} .*^>{7} ", re.MULTILINE | re.DOTALL)
_PROBE_TEXT = "Hello."
_EMBEDDER_OFF = ok("embedder", "It is turned off, so search goes by keywords.")


def workspace(settings: Settings) -> Iterator[Check]:
    if remedy := profile_remedy(os.environ):
        yield advice("profile", f"memflush is looking at {settings.state_dir}, and at no profile.", remedy)
    root = settings.workspace
    folders = [_nearest_existing(root / name) for name in (PRIVATE_NOTES, CHAT_NOTES, INBOX)]
    files = [path for path in [root / receipts.FILE_NAME] if path.exists()]
    if obstacle := next((path for path in folders if not path.is_dir()), None):
        yield fault("workspace", f"{obstacle} is not a folder, so notes cannot be written.", "Move it away.")
    elif locked := next((path for path in folders + files if not os.access(path, os.W_OK)), None):
        fix = "Give the user who runs OpenClaw write access to it."
        yield fault("workspace", f"{locked} is not writable.", fix)
    elif not root.exists():
        fix = "Check its name. If that is right, the first flush makes it."
        yield advice("workspace", f"{root} does not exist.", fix)
    else:
        yield ok("workspace", f"{root} is writable.")


def journal(store: Store) -> Iterator[Check]:
    if kept := sorted(store.folder.glob("journal.sqlite.damaged-*")):
        found = (
            f"A damaged journal was set aside as {kept[0]}. The new one is filled from OpenClaw's sessions."
        )
        yield advice("journal", found, "Delete the damaged copy: it holds the text of conversations.")
    messages = sum(store.ledger.count_by_state().values())
    yield ok("journal", f"{count(messages, 'message')} in {store.folder}.")


def forgetting(store: Store) -> Iterator[Check]:
    """Opening the store has tried to finish it, so what is still owed has a cause."""
    try:
        store.debts.pay()
    except MemflushError as error:
        yield fault("forget", sentence(error), "Free some disk space, or correct what it names.")


def restoring(store: Store) -> Iterator[Check]:
    if unfinished := unfinished_restore(store):
        yield fault("restore", unfinished, RESUME)


def transcripts(store: Store, follower: Follower) -> Iterator[Check]:
    """It lists the sessions and reads none, which after an install would take long."""
    settings = store.settings
    if not settings.host_agents:
        return
    try:
        if missing := store.transcripts.missing():
            yield from (fault("transcripts", each.found, each.remedy) for each in missing)
            return
        sources = [each for agent in settings.host_agents for each in store.transcripts.of_host(agent)]
    except UnknownSchemaError as error:
        yield fault("transcripts", str(error), "Upgrade memflush, then run `memflush install`.")
        return
    except MemflushError as error:
        fix = "Check that this user may read the file. If it is damaged, run `openclaw doctor`."
        yield fault("transcripts", sentence(error), fix)
        return
    unread = [source for source in sources if not store.intake.has_read(source)]
    unread = [source for source in unread if not is_excluded(source.session, settings.excluded_chats)]
    if unread and not follower.is_running:
        found = f"The journal is behind on {count(len(unread), 'session')} of OpenClaw's."
        yield advice("transcripts", found, "Run `memflush index`.")
    else:
        yield ok("transcripts", f"OpenClaw has {count(len(sources), 'session')} for this workspace.")


def index(store: Store) -> Iterator[Check]:
    store.index.refresh_notes()  # as each search does
    yield from _unsearchable_notes(store)
    indexed = store.index.counts()
    journalled = store.reports.count_dialogue()
    if store.settings.search.session_memory and journalled > indexed.messages:
        found = f"It is {count(journalled - indexed.messages, 'message')} behind the journal."
        yield advice("index", found, "Run `memflush index`.")
    else:
        yield ok(
            "index", f"Fresh, with {count(indexed.files, 'file')} and {count(indexed.messages, 'message')}."
        )


def conflicts(store: Store) -> Iterator[Check]:
    """Only a person can say which side is right."""
    shelf = Shelf(store)
    for path in shelf.paths():
        if is_sync_conflict(path.rpartition("/")[2]):
            fix = "Move what you want from it into the other file, and delete it. Each item counts once."
            yield advice("notes", f"{path} was left by a conflict in a sync tool.", fix)
        elif _GIT_CONFLICT.search(shelf.text(path)):
            fix = "Keep the side that is right, and delete the other with the markers."
            yield advice("notes", f"{path} has conflict markers from git.", fix)
    for path, section in shelf.sections().items():
        for id_ in (id_ for id_ in section.struck if (placed := shelf.lookup(id_)) and placed.item.text):
            fix = f"It would hold again if you deleted that line. `memflush drop {id_}` makes it final."
            yield advice("notes", f"You have struck out {id_} in {path}, and not in its daily note.", fix)
        for id_ in sorted(section.reworded.difference(section.struck)):
            fix = f"If the meaning has changed, give the item your words with `memflush edit {id_} TEXT`."
            yield advice("notes", f"You have reworded {id_} in {path}, and not in its daily note.", fix)


def embedder(store: Store) -> Iterator[Check]:
    settings, searcher = store.settings, store.searcher
    chosen = settings.embedding.model_set
    if not settings.search.vector_weight or settings.embedding.provider == "none":
        yield _EMBEDDER_OFF
    elif model := searcher.encoders.embedder():
        try:
            model.embed_query(_PROBE_TEXT)
        except (MemflushError, OSError) as error:
            yield fault("embedder", sentence(f"Search goes by keywords alone: {error}"), _mend_models(store))
        else:
            yield _readiness(store, model.name)
    elif chosen == "none":
        yield _EMBEDDER_OFF
    else:
        fix = f"Run `memflush fetch {chosen if chosen in MODEL_SETS else searcher.best_model_set()}`."
        yield advice("embedder", "No model is fetched, so search goes by keywords alone.", fix)


def backend(store: Store) -> Iterator[Check]:
    backend, name = store.backend, store.settings.search.backend
    if backend is None:
        return
    try:
        condition = backend.examine()
    except (MemflushError, OSError) as error:
        fix = f'Correct that, or memorySearch.{name}. To do without, set memorySearch.backend to "builtin".'
        yield fault("back end", sentence(f"Only the built-in search answers. {error}"), fix)
        return
    if condition.is_behind:
        yield advice(
            "back end", f"{condition.summary} The notes have changed since.", "Run `memflush publish`."
        )
    else:
        yield ok("back end", condition.summary)
    for path in backend.scope.paths or ():
        if not store.holdings.paths(Selection((path,))):
            fix = "Name a file or a folder of notes, by its path from the workspace."
            yield advice("back end", f"{path} is to be shared, and holds no note that is searched.", fix)


def recall(store: Store) -> Iterator[Check]:
    if not store.settings.recall.enabled:
        yield advice(
            "recall", "It is off, so the agent must search by itself.", "Set recall.enabled to true."
        )
        return
    try:
        if model := store.searcher.encoders.cross_encoder():
            model.margins(_PROBE_TEXT, [_PROBE_TEXT])
    except (MemflushError, OSError) as error:
        yield fault("recall", sentence(f"The cross-encoder fails: {error}"), _mend_models(store))
    else:
        yield ok("recall", "Memories are brought up before each reply.")


def rules(store: Store) -> Iterator[Check]:
    given = rules_of_new_session(store.recaller, store.settings)
    found = f"A new session gets {count(len(given.block.lines), 'standing rule')}"
    if given.unfitted:
        named = [f'{rule.id} "{shorten(one_line(rule.text), 60)}"' for rule in given.unfitted[:_RULES_NAMED]]
        yield advice(
            "rules",
            f"{found}, and has no room for {len(given.unfitted):,}, first of all {', '.join(named)}.",
            "`memflush context` lists them. Pin those that matter, or raise recall.standingTokens.",
        )
    elif given.block.lines:
        yield ok("rules", f"{found}.")


def _nearest_existing(path: Path) -> Path:
    return next(each for each in (path, *path.parents) if os.path.lexists(each))


def _unsearchable_notes(store: Store) -> Iterator[Check]:
    workspace = store.settings.workspace
    reasons: dict[str, object] = {}
    for path, status in find_notes(workspace, store.settings.search.paths, reasons.__setitem__).notes.items():
        if status.st_size > MAX_NOTE_BYTES:
            reasons[path] = f"it is larger than {MAX_NOTE_BYTES >> 20} MB"
        elif not os.access(workspace / path, os.R_OK):
            reasons[path] = "it cannot be read"
    for path, reason in reasons.items():
        fix = "Split a note that is too large, and make the others readable."
        yield fault("index", sentence(f"{path} is not searchable: {reason}"), fix)


def _readiness(store: Store, name: str) -> Check:
    settings = store.settings.embedding
    if name.startswith(MODEL_SETS[ENGLISH].embedder.name) and MODEL_SETS[ENGLISH].missing():
        return advice(
            "embedder", "Rules are found by keywords alone.", f"Run `memflush fetch {ENGLISH}` again."
        )
    is_english = name.startswith(MODEL_SETS[ENGLISH].embedder.name)
    if is_english and settings.model_set == "auto" and store.searcher.best_model_set() == MULTILINGUAL:
        found = f"{name} reads only English, and the notes have other languages."
        return advice("embedder", found, f"Run `memflush fetch {MULTILINGUAL}`.")
    if waiting := store.searcher.status().waiting:
        found = f"{name} works, and has about {count(waiting, 'passage')} still to read."
        return advice("embedder", found, "Run `memflush index`.")
    return ok("embedder", f"{name} is ready.")


def _mend_models(store: Store) -> str:
    return (
        "Check the provider, its key and the model paths under memorySearch. If a fetched model is damaged, "
        f"delete its folder and run `memflush fetch {store.searcher.best_model_set()}`."
    )
